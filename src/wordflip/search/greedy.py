"""Probability weighted word saliency, PWWS (Ren et al., ACL 2019)."""

import numpy as np

from wordflip.search.points import best_substitutes, origin
from wordflip.search.protocol import Probe, Problem, Score, Scores, Search, Steps


class SaliencyGreedy(Search):
    """Applies each word's best substitute in the order of equation 7, softmax(saliency) * gain.

    Named entities are not swapped. Only editable words are probed: the others would change the
    softmax's denominator, which is the same for all, and not the order.
    """

    def run(self, problem: Problem) -> Steps:
        sizes = problem.space.sizes
        point = origin(sizes)
        probes: Scores = yield Probe([(slot.start, slot.end) for slot in problem.space.slots])
        moves = [(point, slot) for slot in range(len(sizes))]
        choices, fitness, found = yield from best_substitutes(sizes, moves)
        priority = np.exp(probes.fitness - problem.fitness) * (fitness - problem.fitness)
        for slot in np.argsort(-priority, kind="stable"):
            if found or np.count_nonzero(point) == problem.max_edits:
                return
            point[slot] = choices[slot]
            scores: Scores = yield Score(point[None])
            found = scores.found
            if scores.rejected[0]:
                point[slot] = 0
