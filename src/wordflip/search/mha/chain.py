"""One Metropolis-Hastings step: equations 1 and 3, with the reverse proposals spelt out."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np

from wordflip.search.language import Cosines, Fluency, Reach, Suggest
from wordflip.search.mha.drafts import Drafts, Place, State
from wordflip.search.points import valid_fitness
from wordflip.search.protocol import Floats, Request, ScoreEdits, Scores
from wordflip.text.inflection import match_case

T = TypeVar("T")
Asks = Generator[Request, Any, T]
Operation = Literal["replace", "insert", "delete"]

_REVERSE: dict[Operation, Operation] = {
    "replace": "replace",
    "insert": "delete",
    "delete": "insert",
}
_SHORTLIST = 10
"""w-MHA takes cosines for this many times K words. Past them, S^B is too small to matter."""

_LEAST_FITNESS = 1e-300
"""Keeps π positive, so that on bare labels the chain follows the language model."""


@dataclass(frozen=True)
class Proposal:
    """The states that an operation may lead to, each with log π(x') - log π(x)."""

    states: list[State]
    gains: Floats

    @property
    def log_chances(self) -> Floats:
        """Equation 3."""
        chances: Floats = self.gains - np.logaddexp.reduce(self.gains)
        return chances


@dataclass
class Chain:
    drafts: Drafts
    size: int
    """K: how many words are pre-selected."""

    white_box: bool
    exact: bool
    reach: Reach | None
    found: bool = False
    """Whether the engine holds a finding."""

    @property
    def operations(self) -> dict[Operation, float]:
        """Their chances, as in the authors' code. One that is forbidden is a step on the spot."""
        if self.white_box or not self.drafts.resizable:
            return {"replace": 1.0}
        return {"replace": 0.5, "insert": 0.25, "delete": 0.25}

    def step(self, state: State, place: Place, rng: np.random.Generator) -> Asks[State | None]:
        """The next state, or None if there was nothing to propose."""
        operation = list(self.operations)[_draw(np.array(list(self.operations.values())), rng)]
        proposal = yield from self.propose(state, place, operation)
        if not proposal.states:
            return None
        choice = _draw(np.exp(proposal.log_chances), rng)
        bar = math.log(1 - rng.random())
        ratio = yield from self.log_ratio(state, place, operation, proposal, choice, bar)
        return proposal.states[choice] if ratio >= bar else state

    def propose(self, state: State, place: Place, operation: Operation) -> Asks[Proposal]:
        return (yield from self._weigh(state, (yield from self._reach(state, place, operation))))

    def log_ratio(
        self,
        state: State,
        place: Place,
        operation: Operation,
        proposal: Proposal,
        choice: int,
        bar: float = -math.inf,
    ) -> Asks[float]:
        """The ratio of equation 1, or an upper bound once that is below `bar` or the search won.

        The way back has a chance of at most 1, so most deletions are refused without its K queries.
        """
        odds = self.operations[_REVERSE[operation]] / self.operations[operation]
        bound = float(proposal.gains[choice] - proposal.log_chances[choice] + math.log(odds))
        if bound < bar or self.found:
            return bound
        return bound + (yield from self._log_chance_back(state, place, operation, proposal, choice))

    def _log_chance_back(
        self, state: State, place: Place, operation: Operation, proposal: Proposal, choice: int
    ) -> Asks[float]:
        chosen = proposal.states[choice]
        if operation == "replace" and not self.exact:
            ways = [other for other in proposal.states if other != chosen]
        else:
            ways = yield from self._reach(chosen, place, _REVERSE[operation])
        if state not in ways:
            if self.exact:
                return -math.inf
            ways.append(state)
        back = yield from self._weigh(chosen, ways)
        return float(back.log_chances[ways.index(state)])

    def _reach(self, state: State, place: Place, operation: Operation) -> Asks[list[State]]:
        """The permitted states that the operation proposes. The victim scores nothing here."""
        drafts, removed = self.drafts, int(operation != "insert")
        if not drafts.has_room(state, place, removed, added=int(operation != "delete")):
            return []
        if operation == "delete":
            states = [drafts.splice(state, place, 1)]
        else:
            filled = state if removed else drafts.splice(state, place, 0, "word")
            words = yield from self._preselect(filled, place)
            states = [drafts.splice(state, place, removed, word) for word in words]
        return [other for other in states if other != state and drafts.allows(other)]

    def _preselect(self, state: State, place: Place) -> Asks[list[str]]:
        """Q: the K best words by S^B, or by S^W. A lexicon's own scores stand in for S^B."""
        left, word, right = self.drafts.split(state, place)
        fits = self.drafts.stretches[place.stretch].choices
        if fits is None:
            count = self.size * (_SHORTLIST if self.white_box else 1)
            suggested: dict[str, float] = yield Suggest(left, right, count)
            best = max(suggested.values(), default=0.0)
            model = self.drafts.stretches[place.stretch].case_model
            fits = {match_case(new, model): math.exp(s - best) for new, s in suggested.items()}
        words = [other for other in fits if not (self.white_box and other == word)]
        scores = np.array([fits[other] for other in words])
        if self.white_box and len(words) > self.size:
            cosines: Floats = yield Cosines(left, word, right, words)
            scores = scores * cosines if cosines.any() else scores
        return [words[index] for index in np.argsort(-scores, kind="stable")[: self.size]]

    def _weigh(self, state: State, others: list[State]) -> Asks[Proposal]:
        if not others:
            return Proposal([], np.empty(0))
        states = [state, *others]
        scores: Scores = yield ScoreEdits([self.drafts.edits(each) for each in states])
        self.found = scores.found is not None
        target = np.log(np.maximum(valid_fitness(scores), _LEAST_FITNESS))
        if not self.found:
            texts = [self.drafts.render(each) for each in states]
            target += (yield Fluency([texts], self.reach))[0]
        return Proposal(others, target[1:] - target[0])


def _draw(weights: Floats, rng: np.random.Generator) -> int:
    total = weights.cumsum()
    return int(total.searchsorted(rng.random() * total[-1], side="right"))
