"""Brute force."""

from wordflip.search.points import all_points
from wordflip.search.protocol import Problem, Score, Scores, Search, Steps


class Exhaustive(Search):
    """Every text, by rising number of edits, so that the first flip is a smallest one."""

    default_budget = 10_000

    def run(self, problem: Problem) -> Steps:
        for points in all_points(problem.space.sizes, problem.max_edits):
            scores: Scores = yield Score(points)
            if scores.found:
                return
