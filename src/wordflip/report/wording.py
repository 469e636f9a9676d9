"""Every sentence and number format of a report, for the terminal, HTML and Markdown alike."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from wordflip.runs.records import Outcome, Record
from wordflip.runs.summary import Interval, Summary

# Control characters, and those that reorder a line or cannot be encoded.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_CONTEXT = 70
"""Characters shown on each side of a change in a long text."""

OUTCOMES: dict[Outcome, str] = {
    "flipped": "An allowed edit changed the answer, and a second query confirmed it.",
    "robust": (
        "Every text that these substitutes allow within the change cap was scored, and none "
        "flips. That is a proof for those texts alone: other words, more changes, typos or a "
        "rephrasing may still flip the model."
    ),
    "not_found": "The search ended without a valid flip. One may still exist.",
    "no_candidates": "No word could be edited, so the row was not put to the test.",
    "already_wrong": "The model was wrong before any edit.",
    "skipped": "Not attacked, and left out of the figures.",
    "error": "The row failed, and is left out of the figures. The same command tries it again.",
}


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


class Digest(NamedTuple):
    """What a short report says, whatever it is written in. The first line is the verdict."""

    lines: list[str]
    warnings: list[str]
    tables: list[Table]
    findings: list[Record]


class Figure(NamedTuple):
    title: str
    value: str
    note: str = ""


def printable(text: str) -> str:
    """Users' text on one line, unable to steer a terminal."""
    return _UNPRINTABLE.sub(" ", text)


def percent(rate: float) -> str:
    """Rounding never turns some into none, or most into all."""
    if 0 < rate < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= rate < 1 else f"{rate:.1%}"


def number(value: float) -> str:
    return f"{value:,.1f}"


def signed(value: float) -> str:
    return f"{value:+z,.1f}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def span(interval: Interval, form: Callable[[float], str]) -> str:
    return f"{form(interval[0])} to {form(interval[1])}"


FIGURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "clean_accuracy": ("Clean accuracy", percent),
    "accuracy_under_attack": ("Accuracy under attack", percent),
    "success_rate": ("Success rate", percent),
    "mean_change_rate": ("Words changed", percent),
    "mean_queries": ("Queries per row", number),
}


def verdict(summary: Summary) -> str:
    texts = counted(summary.attacked, "attacked text")
    if summary.flipped:
        share = "the text" if summary.attacked == 1 else f"{summary.flipped:,} of {texts}"
        so_far = "" if summary.complete else " so far"
        return f"Word changes flipped the model on {share}{so_far}."
    if not summary.conclusive:
        return "This run does not show whether the model is robust."
    return f"No flip was found in {texts}, which does not prove that there is none."


def figures(summary: Summary) -> Iterator[Figure]:
    for name, (title, form) in FIGURES.items():
        if (value := summary[name]) is not None:
            note = ""
            if name in summary.intervals:
                low, high = summary.intervals[name]
                high = min(high, 1) if form is percent else high
                note = f"95% interval {span((max(low, 0), high), form)}"
            if name == "clean_accuracy" and not summary.labelled:
                note = "no labels were found, so the model's own answers count as right"
            yield Figure(title, form(value), note)
    yield from _measures(summary)


def figures_table(summary: Summary) -> Table:
    return Table("", ["Figure", "Value", ""], [list(figure) for figure in figures(summary)])


def conditions(summary: Summary) -> dict[str, str]:
    """What the figures hold for."""
    budget = counted(summary.budget, "query", "queries") + " a row" if summary.budget else "none"
    return {
        "Substitutes": summary.lexicon,
        "Validity": "off (meaning not checked)" if summary.validity == "off" else summary.validity,
        "Search": summary.search,
        "Budget": budget,
    }


def conditions_line(summary: Summary) -> str:
    return "; ".join(f"{name}: {value}" for name, value in conditions(summary).items())


def outcomes_line(summary: Summary) -> str:
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in summary.outcomes.items())
    return f"Rows: {counts or 'none'}"


def confidence(label: str | None, scores: dict[str, float] | None) -> float:
    return (scores or {}).get(label or "", 0.0)


def answers(record: Record) -> list[str]:
    """The model's answer with its confidence: before, and after if the row flipped."""
    pairs = (
        (record.original_prediction, record.original_scores),
        (record.adversarial_prediction, record.adversarial_scores),
    )
    return [
        f"{label} {percent(confidence(label, scores))}"
        for label, scores in pairs
        if label is not None
    ]


def heading(record: Record) -> str:
    queries = counted(record.queries, "query", "queries")
    return printable(f"Row {record.row}: {' -> '.join(answers(record))}, {queries}")


def facts(record: Record) -> Iterator[str]:
    if record.outcome == "already_wrong":
        yield f"true class {record.label}"
    if record.outcome == "flipped":
        yield f"{record.changed_words} of {counted(record.words, 'word')} changed"
    if record.proven_smallest and record.changed_words > 1:
        yield "proven to be the fewest"
    if record.outcome == "robust" and record.space_size:
        yield f"none of {counted(record.space_size, 'text')} flips"
    if record.queries > 1:
        yield counted(record.queries, "query", "queries")
    if record.reason:
        yield record.reason


def pieces(record: Record) -> list[str]:
    """The text as kept, old, new, kept, old, new, ..., kept. No reader then needs an offset."""
    parts, cursor = [], 0
    for edit in sorted(record.edits, key=lambda edit: (edit.start, edit.end)):
        parts += [record.original[cursor : edit.start], edit.old, edit.new]
        cursor = edit.end
    return [*parts, record.original[cursor:]]


def excerpt(record: Record) -> Iterator[tuple[str, str]]:
    """(role, text) on one line, each change as [old -> new], which reads without colour too."""
    parts = [printable(part) for part in pieces(record)]
    for place in range(0, len(parts), 3):
        kept, is_last = parts[place], place == len(parts) - 1
        if len(kept) > 3 * _CONTEXT:
            kept = f"{kept[:_CONTEXT] if place else ''}...{'' if is_last else kept[-_CONTEXT:]}"
        yield "kept", kept
        if not is_last:
            yield from (("mark", "["), ("old", parts[place + 1]), ("mark", " -> "))
            yield from (("new", parts[place + 2]), ("mark", "]"))


def _measures(summary: Summary) -> Iterator[Figure]:
    measures, by = summary.measures, summary.measured_by
    if (rate := measures.get("acceptance_rate")) is not None:
        yield Figure("Proposals accepted", percent(rate))
    if (share := measures.get("valid")) is not None:
        yield Figure("Findings that are valid", percent(share), f"by the check at {by['valid']}")
    if (after := measures.get("perplexity")) is not None:
        note = f"originals {measures['original_perplexity']:.0f}, by {by['perplexity']}"
        yield Figure("Perplexity", f"{after:.0f}", note)
    if "grammar_errors" in measures:
        rise = measures["grammar_error_increase"]
        value = "undefined" if rise is None else f"{rise:+.1%}"
        each = f"{measures['original_grammar_errors']:.2f} to {measures['grammar_errors']:.2f}"
        yield Figure("Grammar errors", value, f"{each} a text, by {by['grammar_errors']}")
