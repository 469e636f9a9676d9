"""What a search may ask about language. The engine holds the models."""

from collections.abc import Sequence
from dataclasses import dataclass

from wordflip.search.protocol import Request

Reach = tuple[int, int]
"""How many words before an edit, and how many after it, a language model reads."""

SAMPLING_REACH = (24, 3)
"""Later words hardly depend on the edit."""

FILTER_REACH = (4, 1)
"""For ranking one word's neighbours. Alzantot et al.'s code reads the word before it alone."""


@dataclass(frozen=True)
class Fluency(Request):
    """For each group of texts that differ in one place, log LM(x) up to a constant of the group.

    Answered with an array per group. Only the words within `reach` of that place are read; with
    None, the whole text and its end.
    """

    groups: Sequence[Sequence[str]]
    reach: Reach | None


@dataclass(frozen=True)
class Suggest(Request):
    """The `count` permitted words that best fit between two contexts.

    Answered with a dict, best first, from lower-case word to log S^B (Zhang et al. 2019, §3.2).
    """

    left: str
    right: str
    count: int


@dataclass(frozen=True)
class Cosines(Request):
    """For each substitute of `word`, the cosine of S^W (Zhang et al. 2019, §3.3).

    It is positive where, to first order, the swap brings the goal nearer. Needs gradients.
    """

    left: str
    word: str
    right: str
    substitutes: Sequence[str]
