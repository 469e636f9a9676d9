"""How likely people are to accept a substitute, judged without its context."""

import math
from collections.abc import Iterator, Mapping

from wordflip.substitutes.relations import Link, field_vector
from wordflip.substitutes.vectors import word_vectors
from wordflip.substitutes.wordnet import load_wordnet

# A logistic regression on the ratings of Swords (Lee et al., 2021), by scripts/fit_prior.py.
_WEIGHTS = {
    "bias": -5.0,
    "verb": -1.16,
    "synonym": 0.18,
    "hypernym": 0.16,
    "strength": 4.32,
    "similarity": 2.13,
    "field_similarity": 2.08,
    "frequency": 0.26,
    "original_frequency": -0.17,
    "class_share": 0.86,
    "valence_gap": -0.05,
    "noun": -1.61,
    "adj": -0.82,
    "adv": -1.4,
}


def features(lemma: str, pos: str, links: dict[str, Link]) -> Iterator[dict[str, float]]:
    """The evidence for each linked lemma, in order."""
    wordnet = load_wordnet()
    original = wordnet.entry(lemma)
    vectors = word_vectors(list(links))
    to_lemma = (vectors @ word_vectors([lemma])[0]).tolist()
    to_field = (vectors @ field_vector(lemma, links)).tolist()
    for (other, link), similarity, nearness in zip(links.items(), to_lemma, to_field, strict=True):
        own = wordnet.entry(other)
        yield {
            "bias": 1.0,
            pos: 1.0,
            "synonym": "synonym" in link.relations,
            "hypernym": "hypernym" in link.relations,
            "strength": link.strength**0.25,
            "similarity": similarity,
            "field_similarity": nearness,
            "frequency": min(own.frequency, 5.0),
            "original_frequency": original.frequency,
            "class_share": own.class_shares.get(pos, 0.0) ** 0.5,
            "valence_gap": abs(original.valence - own.valence),
        }


def prior(evidence: Mapping[str, float]) -> float:
    logit = sum(_WEIGHTS[name] * value for name, value in evidence.items())
    return 1 / (1 + math.exp(-logit))
