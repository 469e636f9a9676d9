"""What the engine knows of a language model, and how little of a text it needs to read."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

LogProbabilities = NDArray[np.float64]

_NEAR_WORDS = 24
_NEAR_CHARACTERS = 300
_SPACED_WORD = re.compile(r"\s*\S+|\s+")


class Gap(NamedTuple):
    """The texts on either side of one word, with their spaces."""

    left: str
    right: str


class Branches(NamedTuple):
    """Several ways for one text to go on. Each brings its own leading space."""

    left: str
    continuations: tuple[str, ...]
    ends: bool
    """Whether the text is over after them."""


class LanguageModel(Protocol):
    @property
    def words(self) -> Sequence[str]:
        """The lower-case words that `suggest` scores."""

    def fingerprint(self, suggesting: bool) -> str:
        """Of the weights that `score` uses, and if `suggesting` those of `suggest` too."""

    def suggest(self, gaps: Sequence[Gap]) -> list[LogProbabilities]:
        """log LM(w | left) + log LM_b(w | right) for each of `words`, up to a constant."""

    def score(self, batch: Sequence[Branches]) -> list[LogProbabilities]:
        """log LM(continuation | left), with the end of the text if it `ends`."""


def branches_of(texts: Sequence[str], reach: tuple[int, int] | None) -> Branches:
    """Cut texts at the word where they part. A `reach` keeps that many words on each side."""
    split = [_SPACED_WORD.findall(text) for text in texts]
    shared = _shared_length(split)
    left, rests = "".join(split[0][:shared]), [words[shared:] for words in split]
    if reach is None:
        return Branches(left, tuple(map("".join, rests)), ends=True)
    before, after = reach
    dropped = max(_shared_length([rest[::-1] for rest in rests]) - after, 0)
    continuations = tuple("".join(rest[: len(rest) - dropped]) for rest in rests)
    return Branches(near(left, "", before).left, continuations, ends=not dropped)


def near(left: str, right: str, words: int = _NEAR_WORDS) -> Gap:
    """A gap's surroundings, so that a step costs no more in a long text."""
    before = _SPACED_WORD.findall(left[-_NEAR_CHARACTERS:])[-words:]
    after = _SPACED_WORD.findall(right[:_NEAR_CHARACTERS])[:words]
    return Gap("".join(before), "".join(after))


def _shared_length(lists: list[list[str]]) -> int:
    columns = enumerate(zip(*lists, strict=False))
    return next((i for i, words in columns if len(set(words)) > 1), min(map(len, lists)))
