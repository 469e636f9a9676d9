"""Findings and summaries for the terminal."""

import re
from collections.abc import Iterable
from itertools import islice

from rich.console import Console
from rich.table import Table
from rich.text import Text

from wordflip.runs.records import Record
from wordflip.runs.summary import Summary

_CONTEXT = 70
"""Characters shown on each side of a change in a long text."""

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Users' text on one line, unable to steer the terminal."""
    return _CONTROLS.sub(" ", text)


def print_findings(console: Console, records: Iterable[Record], most: int) -> None:
    for record in islice((record for record in records if record.outcome == "flipped"), most):
        heading = Text(f"Row {record.row}: ", style="bold")
        heading.append(f"{_answer(record.original_prediction, record.original_scores)} -> ")
        heading.append(_answer(record.adversarial_prediction, record.adversarial_scores))
        heading.append(f", {record.queries} queries", style="not bold dim")
        console.print(heading)
        if record.context is not None:
            console.print(Text(f"  ({printable(record.context)})", style="dim"))
        console.print(Text("  ") + _marked(record), end="\n\n")


def print_summary(console: Console, summary: Summary) -> None:
    table = Table(box=None, show_header=False, pad_edge=False)
    for title, name, form in (
        ("Clean accuracy", "clean_accuracy", ".1%"),
        ("Accuracy under attack", "accuracy_under_attack", ".1%"),
        ("Success rate", "success_rate", ".1%"),
        ("Words changed", "mean_change_rate", ".1%"),
        ("Queries per row", "mean_queries", ".1f"),
    ):
        if (value := summary[name]) is not None:
            low, high = summary.intervals.get(name, (None, None))
            interval = "" if low is None else f"95% interval {max(low, 0):{form}} to {high:{form}}"
            table.add_row(title, Text(f"{value:{form}}", style="bold", justify="right"), interval)
    for title, value, note in _measures(summary):
        table.add_row(title, Text(value, style="bold", justify="right"), Text(note))
    console.print(table)
    counts = ", ".join(f"{count} {outcome}" for outcome, count in summary.outcomes.items())
    budget = f", budget {summary.budget}" if summary.budget else ""
    console.print(Text(f"Rows: {counts or 'none'}"))
    console.print(
        Text(
            f"Substitutes: {printable(summary.lexicon)}; validity {summary.validity}; "
            f"search {summary.search}{budget}"
        )
    )


def _measures(summary: Summary) -> Iterable[tuple[str, str, str]]:
    measures, by = summary.measures, summary.measured_by
    if (rate := measures.get("acceptance_rate")) is not None:
        yield "Proposals accepted", f"{rate:.1%}", ""
    if (share := measures.get("valid")) is not None:
        yield "Findings that are valid", f"{share:.1%}", f"by the check at {by['valid']}"
    if (after := measures.get("perplexity")) is not None:
        before = measures["original_perplexity"]
        yield "Perplexity", f"{after:.0f}", f"originals {before:.0f}, by {by['perplexity']}"
    if "grammar_errors" in measures:
        rise = measures["grammar_error_increase"]
        value = "undefined" if rise is None else f"{rise:+.1%}"
        each = f"{measures['original_grammar_errors']:.2f} to {measures['grammar_errors']:.2f}"
        yield "Grammar errors", value, f"{each} a text, by {by['grammar_errors']}"


def _answer(label: str | None, scores: dict[str, float] | None) -> str:
    return f"{printable(label or '')} {(scores or {}).get(label or '', 0):.0%}"


def _marked(record: Record) -> Text:
    """The original with each change as [old -> new], which reads without colour too."""
    marked = Text()
    cursor = 0
    for number, edit in enumerate(record.edits):
        marked.append(_shortened(record.original[cursor : edit.start], head=number > 0, tail=True))
        marked.append("[", style="dim").append(printable(edit.old), style="red")
        marked.append(" -> ", style="dim").append(printable(edit.new), style="bold green")
        marked.append("]", style="dim")
        cursor = edit.end
    return marked.append(_shortened(record.original[cursor:], head=True, tail=False))


def _shortened(text: str, head: bool, tail: bool) -> str:
    if len(text) > 3 * _CONTEXT:
        text = f"{text[: _CONTEXT * head]}...{text[len(text) - _CONTEXT * tail :]}"
    return printable(text)
