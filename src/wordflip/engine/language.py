"""Answers one row's requests of `search.language`."""

import numpy as np

from wordflip.engine.ledger import Ledger
from wordflip.engine.scheduler import Job, Task
from wordflip.language.base import Branches, branches_of
from wordflip.search.language import Cosines, Fluency, Suggest
from wordflip.search.protocol import Floats
from wordflip.victims.base import GradientQuery, WhiteBoxVictim


class LanguageAnswers:
    """Remembers what the language models said, as a chain keeps returning to the same places."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._fluency: dict[tuple[str, bool], dict[str, float]] = {}
        self._suggested: dict[Suggest, dict[str, float]] = {}

    def fluency(self, request: Fluency) -> Task[list[Floats]]:
        asked = [branches_of(texts, request.reach) for texts in request.groups]
        new = list(dict.fromkeys(filter(None, map(self._unknown, asked))))
        if new:
            answers = yield Job(self._ledger.services.fluency, new)
            for branches, scores in zip(new, answers, strict=True):
                self._known(branches).update(zip(branches.continuations, scores, strict=True))
        return [np.array([self._known(b)[text] for text in b.continuations]) for b in asked]

    def suggest(self, request: Suggest) -> Task[dict[str, float]]:
        if request not in self._suggested:
            (self._suggested[request],) = yield Job(self._ledger.services.suggestions, [request])
        return self._suggested[request]

    def cosines(self, request: Cosines) -> Task[Floats]:
        """The gradient is the margin's, which for two classes is parallel to that of -L."""
        ledger, start = self._ledger, len(request.left)
        victim = ledger.services.victim
        assert isinstance(victim, WhiteBoxVictim)
        query = GradientQuery(
            ledger.row.model_input(request.left + request.word + request.right),
            ledger.row.field,
            [(start, start + len(request.word))],
            *ledger.goal.direction(ledger.original.scores, victim.labels),
        )
        ((gradient,),) = yield Job(ledger.services.gradients, [query])
        vectors = victim.embed([request.word, *request.substitutes]).astype(np.float64)
        steps = vectors[1:] - vectors[0]
        lengths = np.linalg.norm(steps, axis=1) * np.linalg.norm(gradient)
        cosines: Floats = steps @ gradient / np.where(lengths > 0, lengths, 1)
        return cosines

    def _known(self, branches: Branches) -> dict[str, float]:
        return self._fluency.setdefault((branches.left, branches.ends), {})

    def _unknown(self, branches: Branches) -> Branches | None:
        known = self._known(branches)
        unknown = tuple(dict.fromkeys(t for t in branches.continuations if t not in known))
        return branches._replace(continuations=unknown) if unknown else None
