"""How likely people are to accept a substitute, judged without its context."""

import math
from collections.abc import Mapping

from wordflip.substitutes.relations import Link
from wordflip.substitutes.wordnet import Entry

# A logistic regression on the ratings of Swords (Lee et al., 2021), by scripts/fit_prior.py.
_WEIGHTS = {
    "bias": -5.08,
    "verb": -1.25,
    "synonym": 0.2,
    "hypernym": 0.18,
    "linked": 0.13,
    "strength": 4.73,
    "shared_senses": 0.04,
    "similarity": 3.95,
    "excess_similarity": 0.24,
    "frequency": 0.31,
    "original_frequency": -0.21,
    "class_share": 0.97,
    "valence_gap": -0.16,
    "noun": -1.66,
    "adj": -0.78,
    "adv": -1.39,
}


def features(
    link: Link, similarity: float, original: Entry, own: Entry, pos: str
) -> dict[str, float]:
    return {
        "bias": 1.0,
        pos: 1.0,
        "synonym": "synonym" in link.relations,
        "hypernym": "hypernym" in link.relations,
        "linked": link.strength > 0,
        "strength": link.strength**0.25,
        "shared_senses": math.log1p(link.shared_senses),
        "similarity": similarity,
        # The very nearest vectors are often spellings or opposites, not synonyms.
        "excess_similarity": max(0.0, similarity - 0.6),
        "frequency": min(own.frequency, 5.0),
        "original_frequency": original.frequency,
        "class_share": own.class_shares.get(pos, 0.0) ** 0.5,
        "valence_gap": abs(original.valence - own.valence),
    }


def prior(evidence: Mapping[str, float]) -> float:
    logit = sum(_WEIGHTS[name] * value for name, value in evidence.items())
    return 1 / (1 + math.exp(-logit))
