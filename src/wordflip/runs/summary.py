"""The figures of a run, with their intervals and what they do not show."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean, stdev

from wordflip.runs.records import ATTACKED, Document, Manifest, Outcome, Record

Interval = tuple[float, float]
_Z = 1.959964


class Summary(Document):
    """`summary.json`. Rates run from 0 to 1, and are None where nothing is counted."""

    model: str
    lexicon: str
    validity: str
    search: str
    budget: int | None
    labelled: bool
    rows: int
    complete: bool
    outcomes: dict[Outcome, int]
    attacked: int
    flipped: int
    success_rate: float | None
    clean_accuracy: float | None
    accuracy_under_attack: float | None
    mean_queries: float | None
    mean_queries_when_flipped: float | None
    mean_change_rate: float | None
    intervals: dict[str, Interval]
    """95%: Wilson's for rates, the normal approximation for means."""

    measures: dict[str, float | None]
    measured_by: dict[str, str]
    conclusive: bool
    """False if the figures say nothing about robustness; `warnings` then says why."""

    warnings: list[str]

    def passes(self, min_accuracy: float) -> bool:
        """The `--fail-under` gate. Rows with errors count as flipped; a hollow run never passes."""
        if not self.conclusive or not self.accuracy_under_attack:
            return self.conclusive and min_accuracy <= 0
        standing = self.attacked - self.flipped
        judged = round(standing / self.accuracy_under_attack)
        return standing / (judged + self.outcomes.get("error", 0)) >= min_accuracy


def wilson_interval(hits: int, trials: int) -> Interval:
    centre = (hits + _Z**2 / 2) / (trials + _Z**2)
    spread = _Z * math.sqrt(hits * (trials - hits) / trials + _Z**2 / 4) / (trials + _Z**2)
    return max(centre - spread, 0.0), min(centre + spread, 1.0)


def mean_interval(values: list[float]) -> Interval:
    mean, spread = fmean(values), _Z * stdev(values) / math.sqrt(len(values))
    return mean - spread, mean + spread


def summarise(records: Iterable[Record], manifest: Manifest) -> Summary:
    outcomes: Counter[Outcome] = Counter()
    samples: dict[str, list[float]] = defaultdict(list)
    measured: dict[str, list[float]] = defaultdict(list)
    answers: set[str] = set()
    varied = False
    for record in records:
        outcomes[record.outcome] += 1
        varied |= record.scores_varied
        if record.original_scores and len(answers) < 2:
            answers.add(repr({name: p for name, p in record.original_scores.items() if p}))
        if record.outcome in ATTACKED:
            samples["mean_queries"].append(record.queries)
        if record.outcome == "flipped":
            samples["mean_queries_when_flipped"].append(record.queries)
            samples["mean_change_rate"].append(record.change_rate or 0.0)
        for name, value in (record.search | record.measures).items():
            if value is not None:
                measured[name].append(value)

    attacked, flipped = sum(outcomes[outcome] for outcome in ATTACKED), outcomes["flipped"]
    judged = attacked + outcomes["already_wrong"] + manifest.screened_out
    rates = {
        "success_rate": (flipped, attacked),
        "clean_accuracy": (attacked, judged),
        "accuracy_under_attack": (attacked - flipped, judged),
    }
    means = ("mean_queries", "mean_queries_when_flipped", "mean_change_rate")
    doubts = _doubts(outcomes, manifest, constant=not varied and len(answers) == 1)
    errors = [
        f"{outcomes['error']} rows ended in an error and are left out of the figures; "
        "the same command tries them again."
    ]
    return Summary(
        model=manifest.model,
        lexicon=manifest.lexicon,
        validity=manifest.settings["validity"],
        search=manifest.settings["search"],
        budget=manifest.settings["budget"],
        labelled=manifest.labelled,
        rows=outcomes.total(),
        complete=outcomes.total() == manifest.rows,
        outcomes=dict(outcomes.most_common()),
        attacked=attacked,
        flipped=flipped,
        **{name: hits / trials if trials else None for name, (hits, trials) in rates.items()},
        **{name: fmean(samples[name]) if samples[name] else None for name in means},
        intervals={name: wilson_interval(*rate) for name, rate in rates.items() if rate[1]}
        | {name: mean_interval(values) for name, values in samples.items() if len(values) > 1},
        measures=_mean_measures(measured),
        measured_by=manifest.measured_by,
        conclusive=not doubts,
        warnings=doubts + (errors if outcomes["error"] else []),
    )


def _mean_measures(measured: dict[str, list[float]]) -> dict[str, float | None]:
    means: dict[str, float | None] = {name: fmean(values) for name, values in measured.items()}
    if "grammar_errors" in measured:
        before, after = sum(measured["original_grammar_errors"]), sum(measured["grammar_errors"])
        means["grammar_error_increase"] = (after - before) / before if before else None
    return means


def _doubts(outcomes: Counter[Outcome], manifest: Manifest, constant: bool) -> list[str]:
    """Reasons why a high accuracy under attack would not mean a robust model."""
    attacked = sum(outcomes[outcome] for outcome in ATTACKED)
    doubts = []
    if outcomes.total() < manifest.rows:
        doubts.append(
            f"Only {outcomes.total()} of {manifest.rows} rows are done; "
            "the same command continues the run."
        )
    elif not attacked:
        doubts.append("No row could be attacked, so this run says nothing about robustness.")
    if outcomes["no_candidates"] * 2 > attacked:
        doubts.append(
            f"Nothing could be edited in {outcomes['no_candidates']} of {attacked} rows "
            f"({manifest.lexicon}), so this run does not show that the model is robust. "
            "Are the texts in English?"
        )
    elif constant and attacked:
        doubts.append(
            "The model is constant: it gave the same answer to every text, edited or not, "
            "so this run does not show that it is robust."
        )
    return doubts
