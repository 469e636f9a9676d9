"""Labelled rows, and how they are split and batched."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b

from wordflip.runs.row import Row
from wordflip.victims.base import Input

_BATCH_ROWS = 32
_FEWEST_STEPS = 16
"""Little data gets smaller batches, so that an epoch still moves the weights."""

_SORTED_BATCHES = 50


@dataclass(frozen=True)
class Example:
    row: Row
    target: int
    """The column of the true class."""

    @property
    def input(self) -> Input:
        return self.row.model_input(self.row.text)

    @cached_property
    def key(self) -> str:
        return content_key(self.input)

    def edited(self, text: str) -> "Example":
        return Example(replace(self.row, text=text, substitutes={}), self.target)


def content_key(item: Input) -> str:
    """Shared by copies of a text that differ in case, spacing or punctuation alone."""
    fields = (item,) if isinstance(item, str) else item
    letters = "\n".join(re.sub(r"\W+", "", text.casefold()) or text for text in fields)
    return blake2b(letters.encode(), digest_size=6).hexdigest()


def keys_of(examples: Iterable[Example]) -> set[str]:
    return {example.key for example in examples}


def without(examples: Iterable[Example], keys: set[str]) -> list[Example]:
    return [example for example in examples if example.key not in keys]


def shuffle_distinct(examples: Iterable[Example], rng: random.Random) -> list[Example]:
    distinct = list({example.key: example for example in examples}.values())
    rng.shuffle(distinct)
    return distinct


def hold_out(examples: Sequence[Example], share: float, rng: random.Random) -> list[Example]:
    """That share of each class's distinct texts, in random order. No class is used up."""
    classes: dict[int, list[Example]] = defaultdict(list)
    for example in shuffle_distinct(examples, rng):
        classes[example.target].append(example)
    chosen = [
        example
        for members in classes.values()
        for example in members[: min(max(1, round(share * len(members))), len(members) - 1)]
    ]
    return rng.sample(chosen, len(chosen))


def draw_batches(examples: Sequence[Example], rng: random.Random) -> list[list[Example]]:
    """One epoch, in batches of like length that differ from epoch to epoch."""
    size = max(2, min(_BATCH_ROWS, len(examples) // _FEWEST_STEPS))
    shuffled = rng.sample(examples, len(examples))
    batches = []
    for start in range(0, len(shuffled), size * _SORTED_BATCHES):
        pool = sorted(shuffled[start : start + size * _SORTED_BATCHES], key=_length)
        batches += [pool[first : first + size] for first in range(0, len(pool), size)]
    return rng.sample(batches, len(batches))


def _length(example: Example) -> int:
    return example.row.text.count(" ") + (example.row.context or "").count(" ")
