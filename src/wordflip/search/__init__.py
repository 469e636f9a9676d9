"""One file per algorithm. NumPy only: no victim, file or torch in sight."""

from wordflip.search.bayes import Bayes
from wordflip.search.beam import Beam
from wordflip.search.exhaustive import Exhaustive
from wordflip.search.genetic import Genetic
from wordflip.search.greedy import SaliencyGreedy
from wordflip.search.mha import MetropolisHastings
from wordflip.search.protocol import Search
from wordflip.search.pso import ParticleSwarm

SEARCHES: dict[str, type[Search]] = {
    "bayes": Bayes,
    "pso": ParticleSwarm,
    "genetic": Genetic,
    "greedy": SaliencyGreedy,
    "beam": Beam,
    "exhaustive": Exhaustive,
    "mha": MetropolisHastings,
}
