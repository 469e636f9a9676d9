"""The genetic attack (Alzantot et al., EMNLP 2018, algorithm 1)."""

from collections.abc import Generator
from typing import Any

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from wordflip.search.language import FILTER_REACH, Fluency
from wordflip.search.points import origin, slot_variants, trim_to_cap, valid_fitness
from wordflip.search.protocol import Floats, Points, Problem, Request, Score, Scores, Search, Steps


class Genetic(Search):
    """Keeps the fittest, and breeds the rest by uniform crossover and one mutation each.

    Unlike in the authors' code, the language model sees both sides of a word and filters before
    the victim is asked, the last generation is checked, and a child over the change cap has random
    edits undone.
    """

    population: int = Field(60, ge=2)
    generations: PositiveInt = 20
    temperature: PositiveFloat = 0.3

    def run(self, problem: Problem) -> Steps:
        rng = problem.rng
        points = np.tile(origin(problem.space.sizes), (self.population, 1))
        fitness = np.full(self.population, problem.fitness)
        found = yield from _mutate(problem, points, fitness)
        for _ in range(self.generations - 1):
            if found:
                return
            mothers, fathers = points[self.draw_parents(fitness, rng)]
            children = np.where(rng.random(mothers.shape) < 0.5, mothers, fathers)
            trim_to_cap(children, problem.max_edits, rng)
            scores: Scores = yield Score(children)
            own = valid_fitness(scores)
            found = scores.found or (yield from _mutate(problem, children, own))
            elite = fitness.argmax()
            points, fitness = np.vstack([points[elite], children]), np.append(fitness[elite], own)

    def draw_parents(self, fitness: Floats, rng: np.random.Generator) -> Points:
        """Two rows of indices, a column for each child, drawn from softmax(f / temperature)."""
        weights = np.exp((fitness - fitness.max()) / self.temperature)
        return rng.choice(len(fitness), (2, self.population - 1), p=weights / weights.sum())


def _mutate(
    problem: Problem, points: Points, fitness: Floats
) -> Generator[Request, Any, int | None]:
    """The paper's Perturb, in place: one word takes its fittest substitute, if fitness rises."""
    sizes = problem.space.sizes
    slots = [_draw_slot(point, problem) for point in points]
    blocks = [slot_variants(p, slot, sizes[slot]) for p, slot in zip(points, slots, strict=True)]
    if problem.keep:
        blocks = yield from _most_fluent(problem, blocks, problem.keep)
    scores: Scores = yield Score(np.concatenate(blocks))
    ends = np.cumsum([len(block) for block in blocks])
    for index, scored in enumerate(np.split(valid_fitness(scores), ends[:-1])):
        if scored.max() > fitness[index]:
            points[index], fitness[index] = blocks[index][scored.argmax()], scored.max()
    return scores.found


def _most_fluent(
    problem: Problem, blocks: list[Points], keep: int
) -> Generator[Request, Any, list[Points]]:
    crowded = [index for index, block in enumerate(blocks) if len(block) > keep]
    texts = [[problem.space.render(point) for point in blocks[i].tolist()] for i in crowded]
    scores: list[Floats] = yield Fluency(texts, FILTER_REACH)
    fluency = dict(zip(crowded, scores, strict=True))
    return [
        block[np.argsort(-fluency[index], kind="stable")[:keep]] if index in fluency else block
        for index, block in enumerate(blocks)
    ]


def _draw_slot(point: Points, problem: Problem) -> int:
    """An unchanged slot, in proportion to its substitutes; a changed one if no more may change."""
    full = np.count_nonzero(point) >= min(problem.max_edits, len(point))
    weights = problem.space.sizes * ((point != 0) == full)
    return int(problem.rng.choice(len(point), p=weights / weights.sum()))
