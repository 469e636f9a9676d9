"""What a search is: a generator that yields requests and is sent the answers."""

from abc import abstractmethod
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from wordflip.substitutes.space import Space
from wordflip.text.edits import Edit

Points = NDArray[np.int64]
Floats = NDArray[np.float64]


class Request:
    """Something that only the engine can answer."""


@dataclass(frozen=True)
class Score(Request):
    """Score these points of the space, one per row. Answered with `Scores`.

    Repeats cost nothing. A point over the change cap is not scored and gets the lowest scores.
    """

    points: Points


@dataclass(frozen=True)
class ScoreEdits(Request):
    """Like `Score`, for candidates given as edits of the original text."""

    candidates: Sequence[Sequence[Edit]]
    probes: bool = False
    """Probes cost queries like any text, but are free of the cap and are never a finding."""


@dataclass(frozen=True)
class Probe(Request):
    """Score the original with each span in turn made unknown. Costs queries; is never a finding."""

    spans: Sequence[tuple[int, int]]


@dataclass(frozen=True)
class SwapTraits(Request):
    """What is known about the swaps without a query. Answered with `Traits`."""

    gradient: bool = False
    """Only for `Problem.white_box`."""


@dataclass(frozen=True)
class Traits:
    """Per swap, slot after slot, unless the name says per slot."""

    offsets: NDArray[np.float32]
    """The substitute's unit word vector minus the original word's."""

    valence: Floats
    slot_valence: Floats
    leaning: float
    """From -1 to 1: whether colder or warmer words are the likelier way to the goal."""

    gains: Floats | None
    """The gradient's first-order estimate of the margin that the swap gains."""

    sensitivity: Floats | None
    """Per slot, the gradient's length."""


@dataclass(frozen=True)
class Scores:
    """The victim's view of some candidates, in the order that they were asked for."""

    fitness: Floats
    """The target's probability, or else one minus the true label's."""

    margin: Floats
    """Log-odds of the goal against its strongest rival: positive exactly when the goal is met."""

    rejected: NDArray[np.bool_]
    """Met the goal, but failed the validity check."""

    found: int | None
    """Changed words in the row's best finding so far, re-checked and valid; None without one."""


@dataclass(frozen=True)
class Problem:
    """One row, as a search sees it."""

    space: Space
    words: int
    """D: the words of the text."""

    max_edits: int
    budget: int | None
    """The engine ends the search when this many distinct texts have been scored."""

    fitness: float
    margin: float
    """The original's scores."""

    rng: np.random.Generator
    white_box: bool = False
    label_only: bool = False
    keep: int | None = None
    """How many of a slot's substitutes a language model should let through, if any filters."""

    notes: dict[str, float] = field(default_factory=dict)
    """Figures that the search wants in the row's record. Keep them current: it may end any time."""


Steps = Generator[Request, Any, None]

Found = Generator[Request, Any, int | None]
"""Part of a search, which returns `Scores.found`."""


class Search(BaseModel):
    """An algorithm. Its fields are the settings that `--set` reaches; it holds no other state."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    default_budget: ClassVar[int | None] = None
    """For searches that would otherwise go on too long."""

    steerable: ClassVar[bool] = False
    """Whether approximate scores from a cheap copy of the victim will do by default."""

    @abstractmethod
    def run(self, problem: Problem) -> Steps:
        """Yield requests until done. The engine keeps the best flip, so nothing is returned."""
