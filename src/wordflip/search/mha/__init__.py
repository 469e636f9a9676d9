"""The Metropolis-Hastings attack (Zhang et al., ACL 2019)."""

from itertools import cycle
from typing import ClassVar

from pydantic import PositiveInt

from wordflip.search.language import SAMPLING_REACH
from wordflip.search.mha.chain import Chain
from wordflip.search.mha.drafts import Drafts
from wordflip.search.protocol import Problem, Search, Steps


class MetropolisHastings(Search):
    """Samples from π(x) ∝ LM(x) · C(goal | x), equation 2, until a text that it scores flips."""

    default_budget: ClassVar[int | None] = 6000

    white_box: bool = False
    """w-MHA: gradients guide the pre-selection, and words are only replaced."""

    proposals: PositiveInt = 200
    candidates: PositiveInt = 30
    exact: bool = False
    """Keep detailed balance. A word outside its context's best candidates then never leaves."""

    guard: str = "builtin"
    """Whose sentiment words stay put: `builtin`, `sentiwordnet`, a path to it, or `off`."""

    def chain(self, problem: Problem) -> Chain:
        reach = None if self.exact else SAMPLING_REACH
        drafts = Drafts(problem.space, problem.max_edits)
        return Chain(drafts, self.candidates, self.white_box, self.exact, reach)

    def run(self, problem: Problem) -> Steps:
        chain = self.chain(problem)
        state, places = chain.drafts.original, chain.drafts.places
        proposals = accepted = 0
        problem.notes.update(proposals=0, acceptance_rate=0.0)
        # Most sweeps make many proposals; the bound ends a chain that has nowhere to go.
        for _, place in zip(range(len(places) * self.proposals), cycle(places)):
            following = yield from chain.step(state, place, problem.rng)
            if following is None:
                continue
            proposals += 1
            accepted += following != state or chain.found
            problem.notes.update(proposals=proposals, acceptance_rate=accepted / proposals)
            if chain.found or proposals == self.proposals:
                return
            state = following
