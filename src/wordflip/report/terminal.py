"""Findings, summaries and tables for the terminal."""

from collections.abc import Iterable
from itertools import islice

from rich.console import Console
from rich.table import Table
from rich.text import Text

from wordflip.report import wording
from wordflip.report.wording import printable
from wordflip.runs.records import Record
from wordflip.runs.summary import Summary

__all__ = ["print_findings", "print_summary", "print_table", "printable"]

_STYLES = {"kept": "", "mark": "dim", "old": "red", "new": "bold green"}


def print_findings(console: Console, records: Iterable[Record], most: int) -> None:
    for record in islice((record for record in records if record.outcome == "flipped"), most):
        console.print(Text(wording.heading(record), style="bold"))
        if record.context is not None:
            console.print(Text(f"  ({printable(record.context)})", style="dim"))
        marked = ((text, _STYLES[role]) for role, text in wording.excerpt(record))
        console.print(Text.assemble("  ", *marked), end="\n\n")


def print_summary(console: Console, summary: Summary) -> None:
    console.print(Text(wording.verdict(summary), style="bold"))
    table = Table(box=None, show_header=False, pad_edge=False)
    for title, value, note in wording.figures(summary):
        table.add_row(title, Text(value, style="bold", justify="right"), Text(printable(note)))
    console.print(table)
    console.print(Text(wording.outcomes_line(summary)))
    console.print(Text(printable(wording.conditions_line(summary))))


def print_table(console: Console, content: wording.Table) -> None:
    table = Table(box=None, pad_edge=False)
    for title in content.header:
        table.add_column(Text(printable(title)), overflow="fold")
    for row in content.rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console.print(Text(content.title, style="bold"))
    console.print(table)
    console.print()
