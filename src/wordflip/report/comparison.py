"""Runs side by side, with differences that are paired row by row."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from hashlib import blake2b
from statistics import NormalDist, fmean

from wordflip.engine.settings import JudgeSettings
from wordflip.report import wording
from wordflip.runs.records import ATTACKED, Manifest, Record
from wordflip.runs.summary import Interval, Summary, mean_interval
from wordflip.substitutes.settings import SpaceSettings

_RULES = sorted(
    {*SpaceSettings.model_fields, *JudgeSettings.model_fields} - {"device"}
    | {"budget", "max_change", "cap_afterwards", "max_checks", "target", "target_map", "edit"}
)
"""Settings that make a flip easier or harder, whatever the model and the search."""

_RATES = ("clean_accuracy", "accuracy_under_attack", "success_rate")

Scorecard = dict[tuple[bytes, int], dict[str, float]]
"""Per row, found by its content, its part in each figure that counts it."""


@dataclass(frozen=True)
class Difference:
    """A run's figure minus the first run's, over the rows that the figure counts in both."""

    mean: float
    interval: Interval | None
    rows: int


def scorecard(records: Iterable[Record], manifest: Manifest) -> Scorecard:
    card: Scorecard = {}
    repeats: Counter[bytes] = Counter()
    for record in records:
        content = ascii((record.original, record.premise, record.hypothesis)).encode()
        key = blake2b(content, digest_size=16).digest()
        repeats[key] += 1
        parts = card[key, repeats[key]] = {}
        attacked, flipped = record.outcome in ATTACKED, record.outcome == "flipped"
        # A sample has no record of the rows that the model got wrong.
        if (attacked or record.outcome == "already_wrong") and not manifest.settings.get("sample"):
            parts |= {"clean_accuracy": attacked, "accuracy_under_attack": attacked and not flipped}
        if attacked:
            parts |= {"success_rate": flipped, "mean_queries": record.queries}
        if flipped:
            parts["mean_change_rate"] = record.change_rate or 0.0
    return card


def paired_differences(first: Scorecard, other: Scorecard) -> dict[str, Difference]:
    differences = {}
    for name in wording.FIGURES:
        gaps = [
            other[row][name] - parts[name]
            for row, parts in first.items()
            if name in parts and name in other.get(row, ())
        ]
        if name in _RATES and gaps:
            interval = paired_rate_interval(gaps.count(1), gaps.count(-1), len(gaps))
            differences[name] = Difference(fmean(gaps), interval, len(gaps))
        elif gaps:
            spread = mean_interval(gaps) if len(gaps) > 1 else None
            differences[name] = Difference(fmean(gaps), spread, len(gaps))
    return differences


def paired_rate_interval(gained: int, lost: int, rows: int) -> Interval:
    """95%, by Agresti and Min (2005): Wald's, after adding a half to each of the four cells."""
    total = rows + 2
    centre = (gained - lost) / total
    error = math.sqrt(gained + lost + 1 - (gained - lost) ** 2 / total) / total
    spread = NormalDist().inv_cdf(0.975) * error
    return max(centre - spread, -1.0), min(centre + spread, 1.0)


def mismatches(first: Manifest, other: Manifest, cards: tuple[Scorecard, Scorecard]) -> list[str]:
    """Why a difference between two runs cannot be put down to the model, or to the search."""
    found = []
    shared, sizes = len(cards[0].keys() & cards[1].keys()), [len(card) for card in cards]
    if shared < max(sizes):
        found.append(f"of their {sizes[0]:,} and {sizes[1]:,} rows they share {shared:,}")
    elif first.fingerprints.get("data") != other.fingerprints.get("data"):
        found.append("their data is not the same (order, labels, substitutes or further rows)")
    rules = [
        f"{name} is {old} in one and {new} in the other"
        for name in _RULES
        if (old := first.settings.get(name)) != (new := other.settings.get(name))
    ]
    if not rules and first.fingerprints.get("lexicon") != other.fingerprints.get("lexicon"):
        rules = ["the lexicon is not the same"]
    searches = [(run.settings["search"], run.settings.get("set")) for run in (first, other)]
    if first.fingerprints["model"] != other.fingerprints["model"] and searches[0] != searches[1]:
        rules.append("both the model and the search differ")
    return found + rules


def side_by_side(summaries: Mapping[str, Summary]) -> wording.Table:
    columns = [
        {"Model": summary.model, **wording.conditions(summary), "Rows": f"{summary.rows:,}"}
        | {figure.title: figure.value for figure in wording.figures(summary)}
        for summary in summaries.values()
    ]
    titles = dict.fromkeys(title for column in columns for title in column)
    rows = [[title, *(column.get(title, "") for column in columns)] for title in titles]
    return wording.Table("Side by side", ["", *summaries], rows)


def differences_table(title: str, differences: Mapping[str, Difference]) -> wording.Table:
    header = ["", "Difference", "95% interval", "Rows", "Reading"]
    return wording.Table(title, header, list(_described(differences)))


def _described(differences: Mapping[str, Difference]) -> Iterator[list[str]]:
    for name, difference in differences.items():
        title, form = wording.FIGURES[name]
        scale, unit = (100, " points") if form is wording.percent else (1, "")
        interval, reading = "", "too few rows"
        if difference.interval:
            low, high = difference.interval
            interval = wording.span((low * scale, high * scale), wording.signed)
            reading = "higher" if low > 0 else "lower" if high < 0 else "unclear"
        mean = wording.signed(difference.mean * scale) + unit
        yield [title, mean, interval, f"{difference.rows:,}", reading]
