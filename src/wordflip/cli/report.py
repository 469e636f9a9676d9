"""`wordflip report`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import wordflip
from wordflip.cli.output import console, warn
from wordflip.errors import InputError


def _export(what: str) -> Any:
    return typer.Option(metavar="FILE", help=what, rich_help_panel="Exports, each to a new file")


def report(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="Run folders. The first is the baseline.")
    ],
    csv: Annotated[Path | None, _export("The findings, for a spreadsheet.")] = None,
    jsonl: Annotated[Path | None, _export("The findings, as training data.")] = None,
    markdown: Annotated[Path | None, _export("A summary, for a pull request.")] = None,
    html: Annotated[Path | None, _export("The page of one run, finished or not.")] = None,
    show: Annotated[int, typer.Option(metavar="N", min=0, help="Findings to print.")] = 10,
) -> None:
    """Show one run, or compare several; export the findings."""
    from wordflip.report.terminal import print_findings, print_summary, print_table, printable

    if html and len(runs) > 1:
        raise InputError("--html takes one run; for several, use --markdown.")
    terminal = console()
    subject = wordflip.compare(runs) if len(runs) > 1 else wordflip.Run.open(runs[0])
    exports: list[tuple[Path | None, Any]] = [
        (csv, subject.to_csv),
        (jsonl, subject.to_jsonl),
        (markdown, subject.to_markdown),
    ]
    digest = subject.digest()
    if isinstance(subject, wordflip.Run):
        print_findings(terminal, subject.records(), show)
        exports.append((html, subject.to_html))
    for table in digest.tables:
        if table.title:  # The figures have none, and follow with the verdict.
            print_table(terminal, table)
    if isinstance(subject, wordflip.Run):
        print_summary(terminal, subject.summary)
    for warning in digest.warnings:
        warn(printable(warning))
    for path, write in exports:
        if path:
            write(path)
            terminal.print(f"Wrote {path}")
