"""Ways to move about a substitution space."""

from collections.abc import Generator, Iterator, Sequence
from itertools import combinations, islice, product
from typing import Any

import numpy as np

from wordflip.search.protocol import Floats, Points, Request, Score, Scores


def origin(sizes: Points) -> Points:
    return np.zeros(len(sizes), dtype=np.int64)


def slot_variants(point: Points, slot: int, size: int) -> Points:
    """The point with each substitute of one slot in turn."""
    variants = np.tile(point, (size, 1))
    variants[:, slot] = np.arange(1, size + 1)
    return variants


def best_substitutes(
    sizes: Points, moves: Sequence[tuple[Points, int]]
) -> Generator[Request, Any, tuple[Points, Floats, int | None]]:
    """For each (point, slot), the fittest substitute and its fitness; and `Scores.found`.

    A substitute whose flip was rejected as invalid is never the fittest.
    """
    choices = np.zeros(len(moves), dtype=np.int64)
    best = np.zeros(len(moves))
    found = None
    # Requests stay small on long texts, where a whole neighbourhood would be slots squared.
    for first in range(0, len(moves), 64):
        chunk = moves[first : first + 64]
        blocks = [slot_variants(point, slot, sizes[slot]) for point, slot in chunk]
        scores: Scores = yield Score(np.concatenate(blocks))
        ends = np.cumsum([len(block) for block in blocks])
        for index, fitness in enumerate(np.split(valid_fitness(scores), ends[:-1]), first):
            choices[index], best[index] = fitness.argmax() + 1, fitness.max()
        found = scores.found
    return choices, best, found


def valid_fitness(scores: Scores) -> Floats:
    """Fitness, but zero for rejected flips, so that a search does not settle on one."""
    return np.where(scores.rejected, 0.0, scores.fitness)


def trim_to_cap(points: Points, max_edits: int, rng: np.random.Generator) -> None:
    """Undo random edits, in place, of each point that has too many."""
    for row in np.flatnonzero(np.count_nonzero(points, axis=1) > max_edits):
        points[row, rng.permutation(np.flatnonzero(points[row]))[max_edits:]] = 0


def all_points(sizes: Points, max_edits: int, chunk: int = 64) -> Iterator[Points]:
    """Every point with 1 to `max_edits` edits, fewest first. No chunk mixes numbers of edits."""
    for edits in range(1, min(max_edits, len(sizes)) + 1):
        swaps = (
            (slots, choices)
            for slots in combinations(range(len(sizes)), edits)
            for choices in product(*(range(1, sizes[slot] + 1) for slot in slots))
        )
        while block := list(islice(swaps, chunk)):
            slots, choices = np.array(block).transpose(1, 0, 2)
            points = np.zeros((len(block), len(sizes)), dtype=np.int64)
            np.put_along_axis(points, slots, choices, axis=1)
            yield points
