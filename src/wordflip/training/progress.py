"""What training tells the user while it runs."""

from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

T = TypeVar("T")


class Progress:
    """Lines on standard error, and bars too if that is a terminal."""

    def __init__(self, shown: bool) -> None:
        self._console = Console(
            stderr=True, quiet=not shown, markup=False, highlight=False, soft_wrap=True
        )

    def say(self, line: str) -> None:
        self._console.print(line)

    def bar(self, items: Iterable[T], title: str, total: int | None = None) -> Iterable[T]:
        if self._console.quiet or not self._console.is_terminal:
            return items
        return track(items, title, total, console=self._console, transient=True)
