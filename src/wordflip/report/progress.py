"""The progress bar."""

from collections.abc import Iterator

from wordflip.runs.records import Record


def watch(records: Iterator[Record], total: int, done: int) -> Iterator[Record]:
    """Pass records on, showing progress and time left on standard error if that is a terminal."""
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
        disable=not console.is_terminal,
        speed_estimate_period=600,
    ) as bar:
        task = bar.add_task("", total=total, completed=done, flipped=0)
        flipped = 0
        for record in records:
            yield record
            flipped += record.outcome == "flipped"
            bar.update(task, advance=1, flipped=flipped)
