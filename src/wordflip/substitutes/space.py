"""The texts that one text may become, addressed by integer vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wordflip.text.articles import repair_article
from wordflip.text.edits import Edit, apply_edits


@dataclass(frozen=True, slots=True)
class Substitute:
    """`word` is inflected and cased for its place. `score`, from 0 to 1, is how well it fits."""

    word: str
    lemma: str
    score: float = 1.0


@dataclass(frozen=True, slots=True)
class Slot:
    """One editable word. Its substitutes are distinct, never the word itself, and best first."""

    start: int
    end: int
    word: str
    pos: str | None
    substitutes: tuple[Substitute, ...]


@dataclass(frozen=True)
class Space:
    """A point has one integer per slot: 0 keeps the word, k takes its k-th substitute."""

    text: str
    slots: tuple[Slot, ...]
    repair_articles: bool = True

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        """Substitutes per slot."""
        return np.array([len(slot.substitutes) for slot in self.slots], dtype=np.int64)

    def count_texts(self, max_edits: int) -> int | None:
        """Texts with at most `max_edits` changed words, the original included. None past 10^15."""
        by_edits = [1]
        for size in self.sizes.tolist():
            pairs = zip([*by_edits, 0], [0, *by_edits], strict=True)
            by_edits = [kept + changed * size for kept, changed in pairs][: max_edits + 1]
            if sum(by_edits) > 10**15:
                return None
        return sum(by_edits)

    def scores_of(self, edits: Sequence[Edit]) -> list[float]:
        """The score of each substitute that these edits put in."""
        made = {(edit.start, edit.new) for edit in edits}
        return [
            each.score
            for slot in self.slots
            for each in slot.substitutes
            if (slot.start, each.word) in made
        ]

    def edits(self, point: Sequence[int]) -> tuple[Edit, ...]:
        """The point's replacements and the a/an repairs that they need, in text order."""
        return tuple(
            edit for slot, choice in enumerate(point) if choice for edit in self.swap(slot, choice)
        )

    def render(self, point: Sequence[int]) -> str:
        return apply_edits(self.text, self.edits(point))

    def swap(self, index: int, choice: int) -> tuple[Edit, ...]:
        """The edits that put substitute `choice` (from 1) in slot `index`."""
        if (index, choice) not in self._swaps:
            slot = self.slots[index]
            swap = Edit(slot.start, slot.end, slot.word, slot.substitutes[choice - 1].word)
            repair = repair_article(self.text, swap) if self.repair_articles else None
            self._swaps[index, choice] = (repair, swap) if repair else (swap,)
        return self._swaps[index, choice]

    @cached_property
    def _swaps(self) -> dict[tuple[int, int], tuple[Edit, ...]]:
        return {}


def change_cap(words: int, rate: float) -> int:
    """The most words that may change. Even a short text may change one."""
    # Without the nudge, 0.29 * 100 would be rounded down to 28.
    return max(1, int(rate * words + 1e-9))
