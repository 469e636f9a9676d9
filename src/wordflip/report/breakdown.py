"""Where a model is weak: by class, by swap, and against what the flips cost."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from wordflip.report.wording import FIGURES, Table, percent, span
from wordflip.runs.records import ATTACKED, Manifest, Record
from wordflip.runs.summary import wilson_interval

_MOST_CLASSES, _MOST_SWAPS = 30, 10

Swap = tuple[str, str]


def swaps_of(record: Record) -> set[Swap]:
    """In lower case, and without a/an repairs."""
    return {
        (edit.old.strip().lower(), edit.new.strip().lower())
        for edit in record.edits
        if edit.kind != "agreement"
    }


class Breakdown:
    """Counts alone, taken in one pass, so that no record stays in memory."""

    def __init__(self, records: Iterable[Record], manifest: Manifest) -> None:
        self.by_queries: Counter[int] = Counter()
        self.by_changes: Counter[int] = Counter()
        self._swaps: Counter[Swap] = Counter()
        self._swaps_alone: Counter[Swap] = Counter()
        self._classes: dict[str, Counter[str]] = defaultdict(Counter)
        self._becomes: dict[str, Counter[str]] = defaultdict(Counter)
        # A sample has no record of the rows that the model got wrong.
        self._knows_accuracy = not manifest.settings.get("sample")
        for record in records:
            if record.outcome in (*ATTACKED, "already_wrong"):
                self._classes[str(record.label)][record.outcome] += 1
            if record.outcome == "flipped":
                self._count_flip(record)

    @property
    def is_telling(self) -> bool:
        """Of a single finding, curves and tables would say nothing new."""
        return self.by_changes.total() > 1

    def top_swaps(self) -> list[Swap]:
        def rank(swap: Swap) -> tuple[int, int, Swap]:
            return -self._swaps[swap], -self._swaps_alone[swap], swap

        return sorted(self._swaps, key=rank)[:_MOST_SWAPS]

    def swaps(self) -> Table:
        rows = [
            [
                " → ".join(word or "(nothing)" for word in swap),
                f"{self._swaps[swap]:,}",
                f"{self._swaps_alone[swap]:,}",
            ]
            for swap in self.top_swaps()
        ]
        return Table("Swaps that flip it most often", ["Swap", "Findings", "On its own"], rows)

    def classes(self) -> Table:
        names = ["clean_accuracy", "accuracy_under_attack"] * self._knows_accuracy
        header = ["Class", "Rows", *(FIGURES[name][0] for name in (*names, "success_rate"))]
        header.append("Its 95% interval")
        many = len(self._classes) > 2
        largest = sorted(self._classes, key=lambda label: (-self._classes[label].total(), label))
        rows = []
        for label in largest[:_MOST_CLASSES]:
            outcomes = self._classes[label]
            judged, flipped = outcomes.total(), outcomes["flipped"]
            attacked = judged - outcomes["already_wrong"]
            accuracies = [percent(attacked / judged), percent((attacked - flipped) / judged)]
            becomes = [other for other, _ in self._becomes[label].most_common(1)] or [""]
            rates = [*accuracies[: len(names)], *_rate(flipped, attacked)]
            rows.append([label, f"{judged:,}", *rates, *becomes * many])
        cut = f" (the largest {_MOST_CLASSES})" if len(largest) > _MOST_CLASSES else ""
        return Table(f"Results by class{cut}", header + ["Most often becomes"] * many, rows)

    def _count_flip(self, record: Record) -> None:
        self.by_queries[record.queries_to_first_flip or record.queries] += 1
        self.by_changes[record.changed_words] += 1
        self._becomes[str(record.label)][str(record.adversarial_prediction)] += 1
        self._swaps.update(swaps := swaps_of(record))
        if record.changed_words == 1:
            self._swaps_alone.update(swaps)


def _rate(hits: int, trials: int) -> tuple[str, str]:
    if not trials:
        return "", ""
    return percent(hits / trials), span(wilson_interval(hits, trials), percent)
