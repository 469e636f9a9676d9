"""A chain's states, and each as the fewest word edits of the original."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from wordflip.search.mha.stretches import OpenSpace, Stretch
from wordflip.substitutes.space import Slot, Space
from wordflip.text.articles import indefinite_article, repair_article
from wordflip.text.edits import Edit, apply_edits, count_changes

Words = tuple[str, ...]
State = tuple[Words, ...]
"""The words of each stretch. The way that led to a text leaves no trace."""

_ARTICLE_AND_WORD = re.compile(r"\b(an?)(?=\W+(\w+))", re.IGNORECASE)


class Place(NamedTuple):
    """A word to replace or delete, or the gap before it."""

    stretch: int
    offset: int


class Drafts:
    """Over an open space, any word may come or go; over a lexicon's, only its substitutes."""

    def __init__(self, space: Space, max_edits: int) -> None:
        self._space = space
        self._max_edits = max_edits
        self.stretches = (
            space.stretches if isinstance(space, OpenSpace) else tuple(map(_confined, space.slots))
        )
        self.original: State = tuple(stretch.words for stretch in self.stretches)
        self.resizable = any(stretch.longest > stretch.shortest for stretch in self.stretches)
        self.places = [
            Place(index, offset)
            for index, stretch in enumerate(self.stretches)
            for offset in range(stretch.longest)
        ]
        """Left to right, at each stretch's greatest length."""

        self._own_mistakes = _wrong_articles(space.text) if isinstance(space, OpenSpace) else None
        self._edits_of = lru_cache(maxsize=1024)(self._stretch_edits)

    def has_room(self, state: State, place: Place, removed: int, added: int) -> bool:
        stretch, length = self.stretches[place.stretch], len(state[place.stretch])
        return (
            place.offset + removed <= length
            and stretch.shortest <= length - removed + added <= stretch.longest
        )

    def splice(self, state: State, place: Place, removed: int, *added: str) -> State:
        index, offset = place
        words = (*state[index][:offset], *added, *state[index][offset + removed :])
        return (*state[:index], words, *state[index + 1 :])

    def allows(self, state: State) -> bool:
        """Within the change cap and, where a/an is not repaired, with no new mistake in it."""
        return count_changes(self.edits(state)) <= self._max_edits and (
            self._own_mistakes is None or _wrong_articles(self.render(state)) <= self._own_mistakes
        )

    def edits(self, state: State) -> list[Edit]:
        return [
            edit
            for index, words in enumerate(state)
            if words != self.original[index]
            for edit in self._edits_of(index, words)
        ]

    def render(self, state: State) -> str:
        return apply_edits(self._space.text, self.edits(state))

    def split(self, state: State, place: Place) -> tuple[str, str, str]:
        """The state's text before the word at `place`, that word, and the text after it."""
        index, offset = place
        words = state[index]
        earlier = self.edits((*state[:index], *self.original[index:]))
        earlier += [edit for edit in self._edits_of(index, words) if edit.kind == "agreement"]
        start = self.stretches[index].start + sum(len(e.new) - len(e.old) for e in earlier)
        start += sum(len(word) + 1 for word in words[:offset])
        text = self.render(state)
        return text[:start], words[offset], text[start + len(words[offset]) :]

    def _stretch_edits(self, index: int, words: Words) -> list[Edit]:
        edits = list(_spaced_edits(self.stretches[index], words))
        if edits and self._space.repair_articles:
            repair = repair_article(self._space.text, edits[0])
            return [repair, *edits] if repair else edits
        return edits


def _confined(slot: Slot) -> Stretch:
    choices = {slot.word: 1.0} | {each.word: each.score for each in slot.substitutes}
    return Stretch(slot.start, (slot.word,), choices=choices)


def _wrong_articles(text: str) -> set[tuple[str, str]]:
    pairs = _ARTICLE_AND_WORD.findall(text)
    return {(article, w) for article, w in pairs if article.lower() != indefinite_article(w)}


def _spaced_edits(stretch: Stretch, words: Words) -> Iterator[Edit]:
    """A word comes or goes with the space on its left, unless it opens its phrase."""
    starts = list(accumulate((len(word) + 1 for word in stretch.words), initial=stretch.start))
    index, follows = 0, stretch.follows_word
    for old, new in _align(stretch.words, words):
        start = starts[index] - follows
        if not old:
            yield Edit(start, start, "", f" {new}" if follows else f"{new} ", "insert")
        elif not new:
            spaced = f" {old}" if follows else f"{old} "
            yield Edit(start, start + len(spaced), spaced, "", "delete")
        elif old != new:
            yield Edit(starts[index], starts[index] + len(old), old, new)
        index += bool(old)
        follows |= bool(old and new)


def _align(old: Words, new: Words) -> list[tuple[str, str]]:
    """Levenshtein's alignment, as far as the last change. "" faces a word that came or went."""
    i, j = len(old), len(new)
    while i and j and old[i - 1] == new[j - 1]:
        i, j = i - 1, j - 1
    differs = np.array(old[:i], dtype=object)[:, None] != np.array(new[:j], dtype=object)
    steps = np.arange(j + 1)
    cost = np.add.outer(np.arange(i + 1), steps)
    for row in range(1, i + 1):
        cost[row, 1:] = np.minimum(cost[row - 1, :-1] + differs[row - 1], cost[row - 1, 1:] + 1)
        cost[row] = np.minimum.accumulate(cost[row] - steps) + steps
    pairs = []
    while i or j:
        paired = i > 0 and j > 0 and cost[i, j] == cost[i - 1, j - 1] + differs[i - 1, j - 1]
        deleted = not paired and i > 0 and cost[i, j] == cost[i - 1, j] + 1
        pairs.append((old[i - 1] if paired or deleted else "", "" if deleted else new[j - 1]))
        i, j = i - bool(pairs[-1][0]), j - bool(pairs[-1][1])
    return pairs[::-1]
