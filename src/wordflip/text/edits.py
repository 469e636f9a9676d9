"""A text is its original string plus span edits, so whatever is not edited survives exactly."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

EditKind = Literal["replace", "insert", "delete", "agreement"]


@dataclass(frozen=True, slots=True)
class Edit:
    """`original[start:end]`, which is `old`, becomes `new`. Offsets are code points."""

    start: int
    end: int
    old: str
    new: str
    kind: EditKind = "replace"


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Rebuild the edited text. Insertions at one offset keep the order they are given in."""
    pieces = []
    cursor = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if edit.start < cursor or text[edit.start : edit.end] != edit.old:
            raise ValueError(f"{edit} overlaps another edit or does not match the text")
        pieces += [text[cursor : edit.start], edit.new]
        cursor = edit.end
    return "".join(pieces) + text[cursor:]


def count_changes(edits: Iterable[Edit]) -> int:
    """Changed words. An a/an repair follows from another edit and is not counted."""
    return sum(edit.kind != "agreement" for edit in edits)
