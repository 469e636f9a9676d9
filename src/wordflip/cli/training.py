"""`wordflip train`, `harden` and `transfer`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import wordflip
from wordflip.cli import options as groups
from wordflip.cli.options import Group, Option
from wordflip.cli.output import console, warn

if TYPE_CHECKING:
    from wordflip.api.harden import Hardening
    from wordflip.api.transfer import Transfer

_Out = Annotated[str, typer.Option(metavar="DIR", help="A new folder for the model.")]
_Data = Annotated[str, typer.Option(metavar="FILE", help="Labelled texts or pairs.")]
_DATA = groups.DATA.without("data", "text")
_LABEL_MAP = groups.SELECTION.without("sample", "min_words", "max_words")
_LEARNING_RATE = Option(float, "RATE", "Default 0.002; 0.00002 for a transformer.")

_TRAINING = Group(
    "Training",
    {
        "epochs": Option(int, "N", "At most this many. Default 20; 4 for a transformer."),
        "learning_rate": _LEARNING_RATE,
        "seed": groups.SEARCH.options["seed"],
    },
)

_RECURRENT = Group(
    "bilstm and bidaf",
    {
        "vectors": Option(str, "FILE", "Word vectors as text, or 'glove'. Default: built-in ones."),
        "freeze_vectors": Option(
            bool, None, "Leave the given vectors as they are, as in the papers."
        ),
        "pooling": Option(str, "KIND", "max (default) or mean."),
        "max_tokens": Option(int, "N", "Read this much of each text. Default 400."),
    },
)

_HARDENING = Group(
    "Hardening",
    {
        "method": Option(str, "NAME", "rounds (default), or paper: attack once and retrain."),
        "eval_data": Option(str, "FILE", "Rows to judge on. Default: held out from --data."),
        "eval_rows": Option(int, "N", "How many of those are attacked. Default 300."),
        "attack_rows": Option(int, "N", "Rows attacked in a round. Default 100; paper: 10%."),
        "examples": Option(str, "PATH", "Approved edits: a rated study, or a table with 'edited'."),
        "epochs": Option(int, "N", "Rounds, of an epoch each. Default 5; 3 for a transformer."),
        "learning_rate": _LEARNING_RATE,
        "base": Option(str, "MODEL", "For paper: the encoder that a transformer started from."),
    },
)


@groups.with_options(_DATA.without("edit"), _TRAINING, _RECURRENT, groups.DEVICE)
def train(
    arch: Annotated[
        str, typer.Option(metavar="NAME", help="bilstm, bidaf, or an encoder's Hub id or folder.")
    ],
    data: _Data,
    out: _Out,
    **options: Any,
) -> None:
    """Train a classifier. Its folder serves as --model elsewhere."""
    result = wordflip.train(arch, data, out=out, progress=True, **options)
    terminal = console()
    terminal.print(
        f"Trained on {result.training_rows} rows. Accuracy on {result.validation_rows} "
        f"validation rows: {result.validation_accuracy:.1%}"
    )
    terminal.print(f"Model: {out}")
    if result.unlabelled_rows:
        warn(f"{result.unlabelled_rows} rows have no label and were left out.")


@groups.with_options(
    _DATA,
    _LABEL_MAP,
    _HARDENING,
    groups.SEARCH,
    groups.VALIDITY,
    groups.SPACE,
    groups.JUDGES,
    groups.DEVICE,
)
def harden(
    model: Annotated[
        str,
        typer.Option(metavar="SPEC", help="A folder from `train`, or a Hugging Face classifier."),
    ],
    data: _Data,
    out: _Out,
    **options: Any,
) -> None:
    """Train a copy of a model against attacks, and attack it afresh."""
    result = wordflip.harden(model, data, out=out, progress=True, **options)
    _print_hardening(result)
    console().print(f"Model: {out}")
    for warning in result.warnings:
        warn(warning)


@groups.with_options(_LABEL_MAP, groups.MODEL, groups.DEVICE)
def transfer(
    run: Annotated[Path, typer.Argument(help="The folder of an attack.")],
    model: Annotated[str, typer.Option(metavar="SPEC", help="The model to put its findings to.")],
    fail_under: Annotated[
        float | None,
        typer.Option(
            metavar="RATE", min=0, max=1, help="Exit 1 if accuracy on the findings is lower."
        ),
    ] = None,
    show: Annotated[int, typer.Option(metavar="N", min=0, help="Wrong answers to print.")] = 10,
    as_json: Annotated[bool, typer.Option("--json", help="Print everything as JSON.")] = False,
    **options: Any,
) -> None:
    """Does another model fall for a run's findings?"""
    result = wordflip.transfer(run, model, **options)
    if as_json:
        typer.echo(result.model_dump_json())
    else:
        _print_transfer(result, show)
    if fail_under is not None and result.adversarial_accuracy < fail_under:
        console(stderr=True).print(
            f"Failed: accuracy on the findings is under {fail_under:.1%}.", style="red"
        )
        raise typer.Exit(1)


def _print_hardening(result: "Hardening") -> None:
    before, after = result.before.attack, result.after.attack
    clean = (f"{each.clean_accuracy:.1%}" for each in (result.before, result.after))
    lines = [
        ("", "Before", "After"),
        (f"Clean accuracy, {result.evaluation_rows} held-out rows", *clean),
        *(
            (
                title,
                *(_rate(summary[name], summary.intervals.get(name)) for summary in (before, after)),
            )
            for title, name in (
                (f"Accuracy under attack, {before.rows} of them", "accuracy_under_attack"),
                ("Success rate", "success_rate"),
            )
        ),
    ]
    terminal = console()
    for title, old, new in lines:
        terminal.print(f"{title:<38} {old:<23} {new}")
    terminal.print(
        f"Trained on {result.training_rows} rows and {result.findings} findings. "
        "In brackets: 95% intervals."
    )
    terminal.print(
        f"Substitutes: {before.lexicon}; validity {before.validity}; search {before.search}"
    )


def _print_transfer(result: "Transfer", show: int) -> None:
    from wordflip.report.terminal import printable

    terminal = console()
    for each in [each for each in result.results if not each.adversarial_right][:show]:
        answers = f"{each.adversarial_prediction}, not {each.label}"
        terminal.print(printable(f"Row {each.row}: {answers}: {each.adversarial[:300]}"))
    terminal.print(
        printable(f"{result.findings} findings on {result.source_model}, put to {result.model}")
    )
    for title, name in (
        ("Accuracy on the findings", "adversarial_accuracy"),
        ("Accuracy on their originals", "original_accuracy"),
        ("Flipped by the same edits", "transfer_rate"),
    ):
        terminal.print(f"{title:<28} {_rate(result[name], result.intervals.get(name))}")
    terminal.print(
        printable(
            f"In brackets: 95% intervals. Substitutes: {result.lexicon}; validity {result.validity}"
        )
    )


def _rate(rate: float | None, interval: tuple[float, float] | None) -> str:
    return f"{rate:.1%} ({interval[0]:.1%} to {interval[1]:.1%})" if interval else "undefined"
