"""A quick attack for the inside of a training step: one gradient picks every swap at once."""

import random
from collections.abc import Sequence

import numpy as np

from wordflip.substitutes.space import Space, change_cap
from wordflip.text.words import count_words
from wordflip.training.examples import Example
from wordflip.victims.base import GradientQuery, Vectors, WhiteBoxVictim


def harmful_versions(
    victim: WhiteBoxVictim,
    examples: Sequence[Example],
    spaces: Sequence[Space],
    max_change: float,
    rng: random.Random,
) -> list[Example]:
    """Each example with the swaps that hurt most to first order, after Wang et al.'s FGPM (2021).

    Unlike there, there is only one pass.
    """
    if not any(space.slots for space in spaces):
        return list(examples)
    queries = [
        GradientQuery(
            example.input,
            example.row.field,
            [(slot.start, slot.end) for slot in space.slots],
            toward=(example.target + rng.randrange(1, len(victim.labels))) % len(victim.labels),
            away=example.target,
        )
        for example, space in zip(examples, spaces, strict=True)
    ]
    choices = [
        [word for slot in space.slots for word in (slot.word, *(s.word for s in slot.substitutes))]
        for space in spaces
    ]
    vectors = victim.embed([word for words in choices for word in words])
    by_space = np.split(vectors, np.cumsum([len(words) for words in choices])[:-1])
    return [
        example.edited(space.render(_worst_point(space, own, gradients, max_change)))
        for example, space, own, gradients in zip(
            examples, spaces, by_space, victim.gradients(queries), strict=True
        )
    ]


def _worst_point(
    space: Space, vectors: Vectors, gradients: Vectors, max_change: float
) -> list[int]:
    """`vectors` holds each slot's own word and then its substitutes."""
    if not space.slots:
        return []
    harm = (vectors * gradients.repeat(space.sizes + 1, axis=0)).sum(axis=1)
    by_slot = np.split(harm, np.cumsum(space.sizes + 1)[:-1])
    ranked = np.argsort([each[0] - each.max() for each in by_slot], kind="stable")
    chosen = set(ranked[: change_cap(count_words(space.text), max_change)].tolist())
    return [int(each.argmax()) if slot in chosen else 0 for slot, each in enumerate(by_slot)]
