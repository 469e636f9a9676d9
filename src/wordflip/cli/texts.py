"""`wordflip substitutes`, `check` and `augment`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import wordflip
from wordflip.cli import options as groups
from wordflip.cli.output import console, warn
from wordflip.errors import InputError

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object for each row.")]


@groups.with_options(groups.DATA, groups.VALIDITY, groups.SPACE, groups.DEVICE)
def substitutes(as_json: AsJson = False, **options: Any) -> None:
    """Show what each word may become."""
    from wordflip.report.terminal import printable

    listing = wordflip.list_substitutes(**options)
    for row in listing:
        if as_json:
            print(json.dumps(row))
            continue
        print(f"Row {row['row']}")
        for word in row["words"]:
            choices = ", ".join(each["word"] for each in word["substitutes"])
            print(printable(f"  {word['word']} ({word['pos'] or 'given'}): {choices}"))
    if not any(row["words"] for row in listing):
        warn("Nothing could be edited. Are the texts in English?")


@groups.with_options(groups.DATA.without("text"), groups.VALIDITY, groups.JUDGES, groups.DEVICE)
def check(as_json: AsJson = False, **options: Any) -> None:
    """Judge whether each row's `edited` means what its `text` or `hypothesis` does."""
    if options["data"] is None:
        raise InputError("Give --data FILE, with the columns text and edited.")
    verdicts = wordflip.check(**options)
    for verdict in verdicts:
        word = "valid" if verdict["valid"] else "NOT VALID"
        plain = f"Row {verdict['row']}: {word} ({verdict['score']:.2f})"
        print(json.dumps(verdict) if as_json else plain)
    if not as_json:
        print(f"{sum(verdict['valid'] for verdict in verdicts)} of {len(verdicts)} are valid.")


@groups.with_options(groups.DATA, groups.VALIDITY, groups.SPACE, groups.JUDGES, groups.DEVICE)
def augment(
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new .jsonl or .csv file. Default: print.")
    ] = None,
    variants: Annotated[int, typer.Option(metavar="N", help="The most for each row.")] = 2,
    max_change: Annotated[float, typer.Option(metavar="RATE", help="Of a text's words.")] = 0.1,
    seed: Annotated[int, typer.Option(metavar="N")] = 0,
    **options: Any,
) -> None:
    """Write meaning-preserving variants of a data set, with no model under test."""
    from wordflip.tables import write_csv

    if out and out.suffix.lower() not in (".jsonl", ".csv"):
        raise InputError(f"--out must end in .jsonl or .csv, unlike {out}.")
    if out and out.exists():
        raise InputError(f"{out} exists already; choose a new file.")
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
    rows = wordflip.augment(variants=variants, max_change=max_change, seed=seed, **options)
    lines = "".join(json.dumps(row, default=str) + "\n" for row in rows)
    if out is None:
        print(lines, end="")
    elif out.suffix.lower() == ".csv":
        write_csv(out, rows)
    else:
        out.write_text(lines, encoding="utf-8")
    if not rows:
        warn("No row has a valid variant. Are the texts in English?")
    elif out:
        console().print(f"Wrote {len(rows)} variants to {out}")
