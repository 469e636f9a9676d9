"""Runs one search on one row, answering its requests and distrusting its claims."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wordflip.engine.language import LanguageAnswers
from wordflip.engine.ledger import BudgetSpentError, Entry, Ledger
from wordflip.engine.scheduler import Task
from wordflip.engine.traits import swap_traits
from wordflip.search.language import Cosines, Fluency, Suggest
from wordflip.search.points import all_points
from wordflip.search.protocol import (
    Points,
    Probe,
    Request,
    Score,
    ScoreEdits,
    Scores,
    Steps,
    SwapTraits,
)
from wordflip.text.edits import Edit, apply_edits, count_changes

Swaps = tuple[tuple[int, int], ...]
"""A point's (slot, choice) pairs where the choice is not zero."""

_IDLE_REQUESTS = 1000
"""A search that asks for nothing new this many times in a row is ended."""

_TINY_SPACE = 16
"""A space this small is finished for any search, so that the verdict is a proof."""


class Driver:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.space = ledger.space
        self.space_size = self.space.count_texts(ledger.max_edits)
        self.gradients = 0
        self._language = LanguageAnswers(ledger)
        self._points: dict[Swaps, Entry] = {(): ledger.original}

    def run(self, steps: Steps) -> Task[None]:
        ledger = self.ledger
        answer, idle = None, 0
        try:
            while idle < _IDLE_REQUESTS:
                try:
                    request = steps.send(answer)
                except StopIteration:
                    break
                # Only now, so that the search's notes take in its last answer.
                if self._nothing_left():
                    break
                queries = ledger.queries
                answer = yield from self._answer(request)
                idle = idle + 1 if ledger.queries == queries else 0
            if not ledger.best and self.space_size and self.space_size <= _TINY_SPACE:
                for points in all_points(self.space.sizes, ledger.max_edits):
                    yield from self._score_points(points)
            if not ledger.best and self._covered():
                yield from self._confirm_whole_space()
        except BudgetSpentError:
            pass

    def proves_robust(self) -> bool:
        entries = self._points.values()
        return self._covered() and all(entry.exact and entry.margin <= 0 for entry in entries)

    def proves_smallest(self, changes: int) -> bool:
        """Whether the real model scored every text with fewer changes, and none is a finding."""
        smaller = [entry for swaps, entry in self._points.items() if len(swaps) < changes]
        return len(smaller) == self.space.count_texts(changes - 1) and all(
            entry.exact and (entry.margin <= 0 or entry.rejected) for entry in smaller
        )

    def _covered(self) -> bool:
        return len(self._points) == self.space_size

    def _nothing_left(self) -> bool:
        best = self.ledger.best
        return self._covered() or (best is not None and best.changes == 1)

    def _confirm_whole_space(self) -> Task[None]:
        """A proof cannot rest on estimates, nor on a model that changes its mind."""
        unsure = {swaps: entry for swaps, entry in self._points.items() if not entry.exact}
        unsure[()] = self.ledger.original
        candidates = [self._edits(swaps) for swaps in unsure]
        texts = [apply_edits(self.space.text, edits) for edits in candidates]
        yield from self.ledger.recheck(list(unsure.values()), texts)
        flips = zip(candidates, unsure.values(), strict=True)
        yield from self.ledger.score([edits for edits, entry in flips if entry.margin > 0])

    def _answer(self, request: Request) -> Task[Any]:
        match request:
            case Score(points):
                return (yield from self._score_points(points))
            case ScoreEdits(candidates, probes=True):
                return self._scores((yield from self.ledger.score(candidates, probes=True)))
            case ScoreEdits(candidates):
                return (yield from self._score_edits(candidates))
            case Probe(spans):
                unknown, text = self.ledger.services.victim.unknown_token, self.space.text
                probes = [[Edit(start, end, text[start:end], unknown)] for start, end in spans]
                return (yield from self._answer(ScoreEdits(probes, probes=True)))
            case SwapTraits(gradient):
                self.gradients += gradient
                return (yield from swap_traits(self.ledger, self.space, gradient))
            case Fluency():
                return (yield from self._language.fluency(request))
            case Suggest():
                return (yield from self._language.suggest(request))
            case Cosines():
                self.gradients += 1
                return (yield from self._language.cosines(request))
        raise TypeError(f"The engine cannot answer {request!r}")

    def _score_points(self, points: Points) -> Task[Scores]:
        sizes = self.space.sizes
        if points.shape[1:] != sizes.shape or (points < 0).any() or (points > sizes).any():
            raise ValueError("The search asked for a point outside the space")
        rows, slots = np.nonzero(points)
        pairs = list(zip(slots.tolist(), points[rows, slots].tolist(), strict=True))
        bounds = rows.searchsorted(np.arange(len(points) + 1)).tolist()
        asked = [tuple(pairs[bounds[row] : bounds[row + 1]]) for row in range(len(points))]
        allowed = [swaps for swaps in asked if len(swaps) <= self.ledger.max_edits]
        new = list(dict.fromkeys(swaps for swaps in allowed if swaps not in self._points))
        self.ledger.cache_hits += len(allowed) - len(new)
        if new:
            entries = yield from self.ledger.score([self._edits(swaps) for swaps in new])
            self._points.update(zip(new, entries, strict=True))
        return self._scores([self._points.get(swaps) for swaps in asked])

    def _score_edits(self, candidates: Sequence[Sequence[Edit]]) -> Task[Scores]:
        fits = [count_changes(edits) <= self.ledger.max_edits for edits in candidates]
        allowed = [edits for edits, within in zip(candidates, fits, strict=True) if within]
        entries = iter((yield from self.ledger.score(allowed)))
        return self._scores([next(entries) if within else None for within in fits])

    def _edits(self, swaps: Swaps) -> list[Edit]:
        return [edit for slot, choice in swaps for edit in self.space.swap(slot, choice)]

    def _scores(self, entries: Sequence[Entry | None]) -> Scores:
        return Scores(
            fitness=np.array([entry.fitness if entry else 0.0 for entry in entries]),
            margin=np.array([entry.margin if entry else -np.inf for entry in entries]),
            rejected=np.array([bool(entry and entry.rejected) for entry in entries], dtype=bool),
            found=self.ledger.best.changes if self.ledger.best else None,
        )
