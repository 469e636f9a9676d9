"""The default search's strategy for a victim that gives only a label."""

from collections.abc import Generator
from typing import Any

import numpy as np

from wordflip.search.bayes.prior import Prior, SwapSet
from wordflip.search.protocol import Found, Problem, Request, Score, ScoreEdits, Scores
from wordflip.text.edits import Edit
from wordflip.text.words import analyse

_ROUND = 8
_UNAIDED = 24
"""Queries before probing starts: enough for the rows that nearly any change flips."""

_REFINEMENT = 200
_PROBE_FLIP_RATE = 0.4
_LEARNING_RATE = 2.0
_SHRINK = 0.3
"""How fast a swap's variance falls as it takes part in probes."""


class LabelOnlyHunt:
    """Thompson sampling over swaps, taught by probes that lie near the decision boundary.

    Far from the boundary every answer is the same and teaches nothing. So a probe is a candidate
    with some of the other words deleted, as many as it takes for about two probes in five to flip.
    Swaps in probes that flip gain credit, and better candidates then need fewer deletions.
    """

    def __init__(self, problem: Problem, prior: Prior) -> None:
        self.problem = problem
        self.prior = prior
        self.rng = problem.rng
        self.cap = min(problem.max_edits, prior.slots)
        self.effect = prior.mean.copy()
        self.variance = prior.slot_variance[prior.slot].copy()
        self.deletion_rate = 0.5
        self.tried: set[SwapSet] = set()
        self.spent = 0
        self.flip: SwapSet = ()
        text = problem.space.text
        self.deletions = [
            Edit(word.start, end, text[word.start : end], "", "delete")
            for word in analyse(text)
            for end in [word.end + (text[word.end : word.end + 1] == " ")]
        ]

    def run(self, allowance: int) -> Found:
        while self.spent < allowance and self.cap and (texts := self._candidates()):
            if (yield from self._try(texts)):
                yield from self._prune()
                self.cap = len(self.flip) - 1
                allowance = self.spent + _REFINEMENT
            elif self.spent >= _UNAIDED:
                yield from self._probe()
        return len(self.flip) or None

    def _candidates(self) -> list[SwapSet]:
        """Untried texts at the cap, from the best guess outwards."""
        texts: dict[SwapSet, None] = {}
        for attempt in range(8 * _ROUND):
            if (text := self._draw(0.3 + attempt / _ROUND)) not in self.tried:
                texts[text] = None
            if len(texts) > min(self.spent // 4, _ROUND - 1):
                break
        return list(texts)

    def _draw(self, heat: float) -> SwapSet:
        noise = self.rng.standard_normal(len(self.effect))
        merit = self.effect + heat * np.sqrt(self.variance) * noise
        return tuple(sorted(self.prior.leaders(merit)[: self.cap]))

    def _try(self, texts: list[SwapSet]) -> Generator[Request, Any, bool]:
        """Whether one of these is the new best finding."""
        self.spent += len(texts)
        self.tried.update(texts)
        scores: Scores = yield Score(self.prior.points(texts))
        if scores.found in (None, len(self.flip)):
            for text, rejected in zip(texts, scores.rejected, strict=True):
                self.effect[list(text)] -= (0.5 if rejected else 0.02) / len(text) ** 0.5
            return False
        valid = (scores.margin > 0) & ~scores.rejected
        self.flip = min((text for text, good in zip(texts, valid, strict=True) if good), key=len)
        return True

    def _prune(self) -> Generator[Request, Any, None]:
        """Undo edits, weakest first, in chunks that halve until no single edit can go."""
        chunk = len(self.flip) // 2
        while chunk:
            order = sorted(self.flip, key=lambda swap: self.effect[swap])
            for first in range(0, len(order), chunk):
                text = tuple(sorted(set(self.flip) - set(order[first : first + chunk])))
                if text and text not in self.tried:
                    yield from self._try([text])
            chunk = min(chunk, len(self.flip)) // 2
        self.effect[list(self.flip)] += 0.5

    def _probe(self) -> Generator[Request, Any, None]:
        texts = [self._draw(1.0) for _ in range(_ROUND)]
        scores: Scores = yield ScoreEdits([self._thinned(text) for text in texts], probes=True)
        self.spent += len(texts)
        surprise = (scores.margin > 0) - _PROBE_FLIP_RATE
        self.deletion_rate = float(np.clip(self.deletion_rate - 0.2 * surprise.mean(), 0.05, 0.9))
        for text, credit in zip(texts, surprise - surprise.mean(), strict=True):
            swaps = list(text)
            share = self.variance[swaps] / (self.variance[swaps].sum() + 1)
            self.effect[swaps] += _LEARNING_RATE * share * credit
            self.variance[swaps] *= 1 - _SHRINK * share

    def _thinned(self, text: SwapSet) -> list[Edit]:
        edits = list(self.problem.space.edits(self.prior.points([text])[0].tolist()))
        edited = np.zeros(len(self.problem.space.text), dtype=bool)
        for edit in edits:
            edited[edit.start : edit.end] = True
        deleted = np.flatnonzero(self.rng.random(len(self.deletions)) < self.deletion_rate)
        drawn = (self.deletions[index] for index in deleted)
        return edits + [each for each in drawn if not edited[each.start : each.end].any()]
