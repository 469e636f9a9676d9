"""The words that WordNet relates to a lemma, and how likely each link is to be the meant one."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from wordflip.substitutes.candidates import Relation
from wordflip.substitutes.vectors import unit_rows, word_vectors
from wordflip.substitutes.wordnet import Sense, WordNet

# How much of a sense's meaning survives each kind of step, when it leads to only one synset.
_CLOSENESS: dict[Relation, float] = {
    "synonym": 1.0,
    "similar": 0.6,
    "group": 0.5,
    "hypernym": 0.5,
    "derived": 0.5,
    "hyponym": 0.4,
    "cluster": 0.4,
    "also": 0.3,
    "sister": 0.2,
}
# Under a broader parent, sisters have little in common: a movie and a newspaper.
_MAX_SISTERS = 25
_NO_SENSE = Sense(0, 0.0)


@dataclass(slots=True)
class Link:
    """All paths from one lemma to another. The senses are the ends of the strongest."""

    relations: set[Relation] = field(default_factory=set)
    strength: float = 0.0
    sense: Sense = _NO_SENSE
    own_sense: Sense = _NO_SENSE
    shared_senses: int = 0
    strongest: float = 0.0


def related_words(wordnet: WordNet, lemma: str, pos: str) -> dict[str, Link]:
    """A path weighs its closeness times the shares of the two senses that it joins."""
    links: dict[str, Link] = {}
    for number, sense in wordnet.senses(lemma, pos).items():
        for relation, targets in _steps(wordnet, number):
            for target in targets:
                closeness = _CLOSENESS[relation] / len(targets) ** 0.5
                for word in wordnet.synset(target).words:
                    own_sense = wordnet.senses(word, pos)[target]
                    weight = closeness * sense.share * own_sense.share**0.5
                    link = links.get(word) or links.setdefault(word, Link())
                    link.relations.add(relation)
                    link.strength += weight
                    link.shared_senses += relation == "synonym"
                    if weight > link.strongest:
                        link.strongest, link.sense, link.own_sense = weight, sense, own_sense
    links.pop(lemma, None)
    return links


def field_vector(lemma: str, links: dict[str, Link]) -> NDArray[np.float32]:
    """The lemma's vector moved halfway to those of its WordNet relatives, as in retrofitting.

    Near it lie the synonyms of synonyms, and fewer words that merely share a topic or spelling.
    """
    strengths = np.array([link.strength for link in links.values()], dtype=np.float32)
    relatives = unit_rows((strengths @ word_vectors(list(links)))[None])
    return unit_rows(word_vectors([lemma]) + relatives).ravel()


def _steps(wordnet: WordNet, number: int) -> Iterator[tuple[Relation, list[int]]]:
    yield "synonym", [number]
    yield "similar", wordnet.linked(number, "similar", "head")
    for relation in ("group", "hypernym", "derived", "hyponym", "also"):
        yield relation, wordnet.linked(number, relation)
    for head in wordnet.linked(number, "head"):
        yield "cluster", [other for other in wordnet.linked(head, "similar") if other != number]
    for parent in wordnet.linked(number, "hypernym"):
        sisters = [other for other in wordnet.linked(parent, "hyponym") if other != number]
        if len(sisters) <= _MAX_SISTERS:
            yield "sister", sisters
