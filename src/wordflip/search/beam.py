"""Beam search over single swaps."""

import numpy as np
from pydantic import PositiveInt

from wordflip.search.points import origin, slot_variants
from wordflip.search.protocol import Points, Problem, Score, Scores, Search, Steps


class Beam(Search):
    """Each step scores every further swap of the best `width` texts; 1 is best-swap greedy."""

    width: PositiveInt = 1

    default_budget = 20_000

    def run(self, problem: Problem) -> Steps:
        sizes = problem.space.sizes
        beam = [origin(sizes)]
        for _ in range(min(problem.max_edits, len(sizes))):
            best: dict[bytes, tuple[float, Points]] = {}
            for point in beam:
                for slot in np.flatnonzero(point == 0).tolist():
                    variants = slot_variants(point, slot, sizes[slot])
                    scores: Scores = yield Score(variants)
                    if scores.found:
                        return
                    for index in np.flatnonzero(~scores.rejected):
                        best[variants[index].tobytes()] = scores.margin[index], variants[index]
                    best = dict(sorted(best.items(), key=lambda item: -item[1][0])[: self.width])
            beam = [point for _, point in best.values()]
