"""`wordflip attack`."""

from typing import Annotated, Any

import typer

import wordflip
from wordflip.cli import options as groups
from wordflip.cli.output import console, warn


@groups.with_options(
    groups.DATA,
    groups.SELECTION,
    groups.SEARCH,
    groups.VALIDITY,
    groups.SPACE,
    groups.JUDGES,
    groups.MODEL,
    groups.MEASURES,
    groups.DEVICE,
    groups.SCALE,
)
def attack(
    model: Annotated[
        str,
        typer.Option(
            metavar="SPEC",
            help="A Hub id, folder, file.py:name, module:name, scikit-learn file or URL.",
        ),
    ],
    out: Annotated[
        str, typer.Option(metavar="DIR", help="The run folder. The same command continues it.")
    ] = "wordflip-runs/{id}",
    fail_under: Annotated[
        float | None,
        typer.Option(
            metavar="RATE", min=0, max=1, help="Exit 1 if accuracy under attack is lower."
        ),
    ] = None,
    show: Annotated[int, typer.Option(metavar="N", min=0, help="Findings to print.")] = 10,
    **options: Any,
) -> None:
    """Find the smallest word changes that flip a model."""
    from wordflip.report.terminal import print_findings, print_summary, printable
    from wordflip.runs.folder import REPORT, RunFolder

    run = wordflip.attack(model, out=out, progress=True, **options)
    assert run.folder is not None
    folder, terminal = RunFolder(run.folder), console()
    print_findings(terminal, folder.records(), show)
    print_summary(terminal, run.summary)
    terminal.print(f"Report: {run.folder / REPORT}")
    for warning in run.summary.warnings:
        warn(warning)
    if "error" in run.summary.outcomes:
        failed = next(record for record in folder.records() if record.outcome == "error")
        warn(f"The first error, in row {failed.row}: {printable(failed.reason or '')}")
    if fail_under is not None and not run.summary.passes(fail_under):
        console(stderr=True).print(
            f"Failed: this run does not show {fail_under:.1%} accuracy under attack.", style="red"
        )
        raise typer.Exit(1)
