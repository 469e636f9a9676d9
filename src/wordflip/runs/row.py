"""One row of users' data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Row:
    """A text, or a pair of which one field is edited."""

    index: int
    """Position among the data's rows, from 0."""

    text: str
    """The field that is edited."""

    label: str | None = None
    """As written in the data ("" for an empty cell). None if there is no label column."""

    context: str | None = None
    """The other field of a pair."""

    field: int = 0
    """Where `text` stands in a pair: 1 for the hypothesis, 0 for the premise or a single text."""

    substitutes: Mapping[int, Sequence[str]] | None = None
    """The row's own space: position in `text.split()` to words."""

    def model_input(self, text: str) -> str | tuple[str, str]:
        """What the model sees when the edited field reads `text`."""
        if self.context is None:
            return text
        return (self.context, text) if self.field else (text, self.context)
