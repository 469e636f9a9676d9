"""The command line: argument parsing only, over the Python API."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from wordflip.cli.attack import attack
from wordflip.cli.language import train_lm
from wordflip.cli.output import console
from wordflip.cli.report import report
from wordflip.cli.resources import resources_app
from wordflip.cli.study import study_app
from wordflip.cli.texts import augment, check, substitutes
from wordflip.cli.training import harden, train, transfer
from wordflip.errors import InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (attack, report, substitutes, check, augment, transfer, train, harden, train_lm):
    app.command()(command)
app.add_typer(study_app, name="study")
app.add_typer(resources_app, name="resources")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"wordflip {version('wordflip')}")
        raise typer.Exit


@app.callback()
def wordflip(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find the smallest meaning-preserving word changes that flip a text classifier."""


def main() -> None:
    # torch and transformers make many lasting objects, which are not worth walking again and
    # again while they are imported, nor at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        app()
    except (InputError, OSError) as error:
        console(stderr=True).print(f"Error: {error}", style="red")
        sys.exit(2)
