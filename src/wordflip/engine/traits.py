"""Answers a search's request for what is known about its swaps without a query."""

import math
from functools import lru_cache

import numpy as np

from wordflip.engine.ledger import Ledger
from wordflip.engine.scheduler import Job, Task
from wordflip.search.protocol import Traits
from wordflip.substitutes.polarity import valence
from wordflip.substitutes.space import Space
from wordflip.substitutes.vectors import word_vectors
from wordflip.text.morphology import readings
from wordflip.victims.base import GradientQuery, WhiteBoxVictim


def swap_traits(ledger: Ledger, space: Space, gradient: bool) -> Task[Traits]:
    victim, row = ledger.services.victim, ledger.row
    words = [slot.word for slot in space.slots]
    substitutes = [each.word for slot in space.slots for each in slot.substitutes]
    slot = np.repeat(np.arange(len(words)), space.sizes)
    gains = sensitivity = None
    if gradient:
        assert isinstance(victim, WhiteBoxVictim)
        query = GradientQuery(
            row.model_input(row.text),
            row.field,
            [(each.start, each.end) for each in space.slots],
            *ledger.goal.direction(ledger.original.scores, victim.labels),
        )
        (gradients,) = yield Job(ledger.services.gradients, [query])
        steps = victim.embed(substitutes) - victim.embed(words)[slot]
        gains = (steps * gradients[slot]).sum(axis=1, dtype=np.float64)
        sensitivity = np.linalg.norm(gradients.astype(np.float64), axis=1)
    slot_valence = np.array([_valence(word) for word in words])
    goal = ledger.goal
    # Classes with names such as "positive" or "toxic" tell which way to go. Failing that, a text
    # that reads warm is likelier to be flipped by colder words.
    by_name = _valence(goal.target or "") - _valence(goal.label)
    return Traits(
        offsets=word_vectors(substitutes) - word_vectors(words)[slot],
        valence=np.array([_valence(word) for word in substitutes]),
        slot_valence=slot_valence,
        leaning=math.tanh(2 * by_name) if by_name else -0.5 * math.tanh(slot_valence.sum() / 2),
        gains=gains,
        sensitivity=sensitivity,
    )


@lru_cache(maxsize=65536)
def _valence(word: str) -> float:
    lemmas = readings(word.lower()).values()
    return valence(word) or max(map(valence, lemmas), key=abs, default=0.0)
