"""Discrete particle swarm optimisation (Zang et al., ACL 2020, section 3.2)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from wordflip.search.points import best_substitutes, origin, valid_fitness
from wordflip.search.protocol import Floats, Found, Points, Problem, Score, Scores, Search, Steps


@dataclass
class Swarm:
    """One row per particle."""

    points: Points
    velocity: Floats
    fitness: Floats
    best_points: Points
    best_fitness: Floats

    @property
    def leader(self) -> Points:
        leader: Points = self.best_points[self.best_fitness.argmax()]
        return leader

    def record(self, fitness: Floats) -> None:
        """Take the particles' new fitness, and update their bests on strict improvement."""
        self.fitness = fitness
        improved = fitness > self.best_fitness
        self.best_points[improved] = self.points[improved]
        self.best_fitness[improved] = fitness[improved]


class ParticleSwarm(Search):
    """The authors' released algorithm by default; `literal` gives the equations as printed.

    Equation 3 as printed raises the velocity where a particle already agrees with a best, and so
    copies words only where that changes nothing. The authors' code has the opposite sign and
    scales by V = 3. Unlike that code, velocities start independently per dimension, bests are
    recorded after every evaluation, an iteration ends at the first mutation that succeeds, and a
    particle over the change cap has no fitness.
    """

    particles: PositiveInt = 60
    iterations: PositiveInt = 20
    mutation: Literal["greedy", "gain", "random"] = "greedy"
    """`random` is the paper's, `gain` the code's at publication, `greedy` the code's today."""

    literal: bool = False
    max_velocity: PositiveFloat | None = None
    """V: 3, or 1 if `literal`."""

    high: float = Field(0.8, ge=0, le=1)
    low: float = Field(0.2, ge=0, le=1)
    """The ends of the schedules for inertia and for the two chances to move (equations 4, 5)."""

    mutation_decay: NonNegativeFloat = 2.0
    """k of equation 6."""

    @property
    def velocity_scale(self) -> float:
        return self.max_velocity or (1.0 if self.literal else 3.0)

    def run(self, problem: Problem) -> Steps:
        rng, count = problem.rng, self.particles
        points = np.tile(origin(problem.space.sizes), (count, 1))
        velocity = rng.uniform(-self.velocity_scale, self.velocity_scale, points.shape)
        fitness = np.full(count, problem.fitness)
        swarm = Swarm(points, velocity, fitness, points.copy(), np.full(count, -np.inf))
        for particle in range(count):
            yield from self._mutate(problem, swarm, particle)
        if (yield from _evaluate(swarm)):
            return
        for step in range(self.iterations):
            self.move(swarm, step, rng)
            if (yield from _evaluate(swarm)):
                return
            changed = np.count_nonzero(swarm.points, axis=1) / max(problem.words, 1)
            mutating = rng.random(count) < 1 - self.mutation_decay * changed
            for particle in np.flatnonzero(mutating).tolist():
                if (yield from self._mutate(problem, swarm, particle)):
                    return
            if (yield from _evaluate(swarm)):
                return

    def move(self, swarm: Swarm, step: int, rng: np.random.Generator) -> None:
        """Equations 3 to 5: update velocities, then copy words from the bests."""
        shift = (self.high - self.low) * step / self.iterations
        inertia = to_own_best = self.high - shift
        to_leader = self.low + shift
        guides = (swarm.best_points, swarm.leader)
        pull = sum(np.where(guide != swarm.points, 1.0, -1.0) for guide in guides)
        scale = -1.0 if self.literal else self.velocity_scale
        swarm.velocity = inertia * swarm.velocity + (1 - inertia) * scale * pull
        chance_to_copy = 1 / (1 + np.exp(-swarm.velocity))
        for guide, chance_to_move in zip(guides, (to_own_best, to_leader), strict=True):
            moves = rng.random((len(swarm.points), 1)) < chance_to_move
            copies = moves & (rng.random(swarm.points.shape) < chance_to_copy)
            swarm.points = np.where(copies, guide, swarm.points)

    def _mutate(self, problem: Problem, swarm: Swarm, particle: int) -> Found:
        sizes, rng, point = problem.space.sizes, problem.rng, swarm.points[particle]
        if self.mutation == "random":
            slot = rng.integers(len(sizes))
            point[slot] = rng.integers(sizes[slot]) + 1
            return None
        greedy = self.mutation == "greedy"
        slots = [_draw_slot(point, sizes, rng)] if greedy else range(len(sizes))
        choices, fitness, found = yield from best_substitutes(sizes, [(point, s) for s in slots])
        gains = np.maximum(fitness - swarm.fitness[particle], 0)
        if not greedy:
            chosen = rng.choice(len(slots), p=gains / gains.sum() if gains.any() else None)
            point[chosen] = choices[chosen]
        elif gains[0]:
            point[slots[0]] = choices[0]
        return found


def _evaluate(swarm: Swarm) -> Found:
    scores: Scores = yield Score(swarm.points)
    swarm.record(valid_fitness(scores))
    return scores.found


def _draw_slot(point: Points, sizes: Points, rng: np.random.Generator) -> int:
    """An unchanged slot if any is left, in proportion to its substitutes, counting up to ten."""
    weights = (np.minimum(sizes, 10) * (point.all() | (point == 0))).cumsum()
    return int(weights.searchsorted(rng.random() * weights[-1], side="right"))
