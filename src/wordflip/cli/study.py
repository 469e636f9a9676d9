"""`wordflip study`: rating sheets for people, and their scores."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

study_app = typer.Typer(help="Have people rate findings, blind.", no_args_is_help=True)


@study_app.command()
def export(
    runs: Annotated[list[Path], typer.Argument(help="Run folders, one for each system.")],
    out: Annotated[Path, typer.Option(help="A new folder for the sheets and their key.")],
    size: Annotated[int, typer.Option(help="At most this many examples.")] = 200,
    raters: Annotated[int, typer.Option(help="Each gets a folder of sheets.")] = 3,
    seed: Annotated[int, typer.Option(help="Fixes the draw and the order.")] = 0,
) -> None:
    """Write blinded, shuffled sheets for validity, naturality and fluency."""
    from wordflip import Run
    from wordflip.quality.study import Finding, export_study

    results = {str(folder): Run.open(folder).results for folder in runs}
    findings = {
        system: [
            Finding(
                row.row, str(row.label), row.original, row.adversarial, row.premise, row.hypothesis
            )
            for row in rows
            if row.outcome == "flipped" and row.adversarial is not None
        ]
        for system, rows in results.items()
    }
    labels = {
        str(row.label)
        for rows in results.values()
        for row in rows
        if row.outcome not in ("skipped", "error")
    }
    examples = export_study(findings, out, size=size, raters=raters, seed=seed, labels=labels)
    typer.echo(f"Wrote {examples} examples to {out}. Give each rater one folder; keep key.json.")


@study_app.command()
def score(
    folder: Annotated[Path, typer.Argument(help="The study's folder, with the filled sheets.")],
    one_sided: Annotated[
        bool, typer.Option("--one-sided", help="Test if the first of two systems is better.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Print majority votes, mean ratings, agreement and t-tests."""
    from wordflip.quality.study import describe_scores, score_study

    scores = score_study(folder, one_sided=one_sided)
    plain = {task: asdict(task_scores) for task, task_scores in scores.items()}
    typer.echo(json.dumps(plain) if as_json else describe_scores(scores))
