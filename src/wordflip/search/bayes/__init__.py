"""The default search: Bayesian optimisation for a flip, and then for a smaller one."""

from pydantic import NonNegativeFloat, PositiveInt

from wordflip.search.bayes.label_only import LabelOnlyHunt
from wordflip.search.bayes.optimiser import Optimiser
from wordflip.search.bayes.prior import make_prior
from wordflip.search.points import all_points
from wordflip.search.protocol import Problem, Score, Scores, Search, Steps, SwapTraits

_LABEL_ONLY_BUDGET = 1000
_SMALL_SPACE = 64


class Bayes(Search):
    """A Gaussian process, primed with what is known for free, picks each next text.

    It stops by itself: a budget is only a cap. The exception is a space that is small or that the
    budget can finish, which is worth a proof.
    """

    exploration: NonNegativeFloat = 1.5
    """Standard deviations of optimism in the upper confidence bound."""

    patience: PositiveInt | None = None
    """Queries without progress before a row is given up. By default it grows with the space."""

    refinement: PositiveInt | None = None
    """The same, once there is a flip and a smaller one is sought."""

    gradient: bool = True
    """Take one gradient per row for the prior, if the victim is local."""

    steerable = True

    def run(self, problem: Problem) -> Steps:
        traits = yield SwapTraits(gradient=self.gradient and problem.white_box)
        prior = make_prior(problem.space, traits)
        size = problem.space.count_texts(problem.max_edits)
        if problem.label_only:
            budget = problem.budget or _LABEL_ONLY_BUDGET
            # Bare labels teach so little that a space which fits the budget is best gone through.
            spare = size if size and size < budget else 0
            found = yield from LabelOnlyHunt(problem, prior).run(
                min(budget - spare, spare or budget)
            )
            finish = bool(spare)
        else:
            optimiser = Optimiser(problem, prior, self.exploration)
            while optimiser.is_hopeful(self.patience, self.refinement) and (
                texts := optimiser.propose()
            ):
                optimiser.learn(texts, (yield Score(prior.points(texts))))
            found = optimiser.found
            affordable = max(_SMALL_SPACE, 1.5 * optimiser.queries, problem.budget or 0)
            finish = size is not None and size <= affordable
        if finish and not found:
            for points in all_points(problem.space.sizes, problem.max_edits, chunk=16):
                scores: Scores = yield Score(points)
                if scores.found:
                    return
