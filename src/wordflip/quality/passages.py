"""Find what differs between any two texts, as short passages that a model can read whole."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from wordflip.quality.detokenise import detokenise
from wordflip.text.sentences import split_sentences

CONTEXT = 16
"""Tokens kept on each side of a change, within its sentence."""
LONGEST_CHANGE = 32
"""A longer run of changed tokens is cut into several changes."""
LONGEST_PASSAGE = 64
_ANCHOR = 2
"""Two texts are in step again when this many tokens agree."""
# Each token keeps the space before it. The bound cuts endless strings down to what a model reads.
_TOKEN = re.compile(r"\s*(?:(?:(?<!\w)-(?=\d))?\w{1,24}(?:'\w{1,3})?|\S)")
_PLAIN_PUNCTUATION = frozenset(".,;-`'\"")
"""Tools drop or redraw these marks, which says nothing about their edits."""


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence, or part of a long one, before and after it was edited."""

    before: str
    after: str
    removed: tuple[str, ...]
    added: tuple[str, ...]
    """The tokens that differ, in lower case."""


class _Change(NamedTuple):
    start: int
    end: int
    new: Sequence[str]


def changed_passages(original: str, edited: str) -> list[Passage]:
    """Passages that cover every difference but case, spacing and plain punctuation. Linear."""
    text = detokenise(original)
    matches = list(_TOKEN.finditer(text))
    tokens = [match.group() for match in matches]
    ends = [match.end() for match in matches]
    bounds = [0, *(bisect_right(ends, end) for _, end in split_sentences(text)), len(tokens)]

    def window(change: _Change) -> tuple[int, int]:
        first = bisect_right(bounds, min(change.start, len(tokens) - 1)) - 1
        last = bisect_right(bounds, max(change.start, change.end - 1))
        return (
            max(bounds[max(first, 0)], change.start - CONTEXT),
            min(bounds[min(last, len(bounds) - 1)], change.end + CONTEXT),
        )

    groups: list[tuple[int, int, list[_Change]]] = []
    for change in _changes(tokens, _TOKEN.findall(detokenise(edited))):
        if _wording(tokens[change.start : change.end]) == _wording(change.new):
            continue
        start, end = window(change)
        if groups and start < groups[-1][1]:
            first, _, earlier = groups[-1]
            joined = [*earlier, change]
            growth = sum(len(each.new) - (each.end - each.start) for each in joined)
            if end - first + max(0, growth) <= LONGEST_PASSAGE:
                groups[-1] = (first, end, joined)
                continue
        groups.append((start, end, [change]))
    return [_passage(tokens, *group) for group in groups]


def _passage(tokens: Sequence[str], start: int, end: int, changes: Sequence[_Change]) -> Passage:
    """Unchanged tokens are the original's on both sides, so that only real changes are judged."""
    after: list[str] = []
    cursor = start
    for change in changes:
        after += [*tokens[cursor : change.start], *change.new]
        cursor = change.end
    after += tokens[cursor:end]
    return Passage(
        before=_join(tokens[start:end]),
        after=_join(after),
        removed=tuple(
            key for change in changes for key in _keys(tokens[change.start : change.end])
        ),
        added=tuple(key for change in changes for key in _keys(change.new)),
    )


def _join(tokens: Sequence[str]) -> str:
    """A word that brings no space, as the first of a text, must not fuse with another."""
    return "".join(
        f" {token}" if previous[-1].isalnum() and token[0].isalnum() else token
        for previous, token in pairwise([" ", *tokens])
    ).strip()


def _keys(tokens: Sequence[str]) -> list[str]:
    return [token.strip().lower() for token in tokens]


def _wording(tokens: Sequence[str]) -> list[str]:
    return [key for key in _keys(tokens) if key not in _PLAIN_PUNCTUATION]


def _changes(old_tokens: Sequence[str], new_tokens: Sequence[str]) -> Iterator[_Change]:
    """A greedy diff with bounded look-ahead. (difflib is quadratic on repetitive text.)"""
    old, new = _keys(old_tokens), _keys(new_tokens)
    i = j = 0
    while i < len(old) or j < len(new):
        if old[i : i + 1] == new[j : j + 1]:
            i, j = i + 1, j + 1
            continue
        a, b = next(
            (
                (a, b)
                for a, b in _skips()
                if old[i + a : i + a + _ANCHOR] == new[j + b : j + b + _ANCHOR]
            ),
            (LONGEST_CHANGE, LONGEST_CHANGE),
        )
        yield _Change(i, min(i + a, len(old)), new_tokens[j : j + b])
        i, j = min(i + a, len(old)), min(j + b, len(new))


def _skips() -> Iterator[tuple[int, int]]:
    """How many tokens to pass over in each text: the fewest first, and a swap before a shift."""
    for far in range(1, LONGEST_CHANGE + 1):
        for near in range(far, -1, -1):
            yield from ((far, near), (near, far))
