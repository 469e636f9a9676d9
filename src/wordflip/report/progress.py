"""What is shown while a run lasts."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from wordflip.runs.records import Record


def say_interrupted(folder: Path) -> None:
    print(
        f"Interrupted. Finished rows are kept in {folder}; the same command continues the run.",
        file=sys.stderr,
    )


@contextmanager
def watch(total: int, done: int, shown: bool) -> Iterator[Callable[[Record], None]]:
    """A function that counts a record on a progress bar, if standard error is a terminal."""
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        MofNCompleteColumn,
        Progress,
        TextColumn,
        TimeRemainingColumn,
    )

    console = Console(stderr=True)
    columns = (
        TextColumn("Attacking"),
        BarColumn(),
        MofNCompleteColumn(),
        TextColumn("rows, {task.fields[flipped]} flipped,"),
        TimeRemainingColumn(),
        TextColumn("left"),
    )
    with Progress(
        *columns,
        console=console,
        transient=True,
        disable=not (shown and console.is_terminal),
        speed_estimate_period=600,
    ) as bar:
        task = bar.add_task("", total=total, completed=done, flipped=0)
        flipped = 0

        def count(record: Record) -> None:
            nonlocal flipped
            flipped += record.outcome == "flipped"
            bar.update(task, advance=1, flipped=flipped)

        yield count
