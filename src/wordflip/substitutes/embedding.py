"""Substitutes by nearness in a space of word vectors (Alzantot et al. 2018, §3.1).

As in the authors' code, the threshold bounds the squared Euclidean distance of unit vectors.
Unlike there, only content words are offered, and never a word's opposite.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from wordflip import resources
from wordflip.errors import InputError
from wordflip.substitutes.admissible import is_admissible
from wordflip.substitutes.candidates import Candidate
from wordflip.substitutes.files import existing_path, file_digest, open_text
from wordflip.substitutes.polarity import are_opposed
from wordflip.substitutes.relations import Link, related_words
from wordflip.substitutes.settings import EmbeddingLimits
from wordflip.substitutes.sources import inflected, true_neighbours, weigh
from wordflip.substitutes.vectors import Vectors, shipped_vectors
from wordflip.substitutes.wordnet import load_wordnet
from wordflip.text.inflection import match_case
from wordflip.text.morphology import readings
from wordflip.text.words import Word

_NAMED_VECTORS = {"counter-fitted": "counter-fitted vectors", "glove": "GloVe 840B vectors"}
_SEARCHED = 200
# The paper's thresholds suit counter-fitted vectors, in which synonyms were pulled together.
# Unchanged, the strict one would leave most words without a neighbour in the shipped vectors.
_SHIPPED_EXTRA_DISTANCE = 0.45


class ShippedEmbedding:
    """The shipped vectors belong to lemmas, so neighbours keep the word's class and inflect."""

    description = "built-in all-MiniLM-L6-v2 vectors"

    def __init__(self, limits: EmbeddingLimits):
        distance = limits.max_squared_distance + _SHIPPED_EXTRA_DISTANCE
        self._limits = limits._replace(max_squared_distance=distance)

    def fingerprint(self) -> str:
        return shipped_vectors().fingerprint + load_wordnet().fingerprint

    def propose(self, word: Word) -> Iterator[Candidate]:
        lemma, pos = word.lemma, word.pos or ""
        links = related_words(load_wordnet(), lemma, pos)
        near = dict(_within(shipped_vectors(), lemma, self._limits))
        kept = {
            other: _as_neighbour(links, other)
            for other in true_neighbours(lemma, pos, list(near), links)
            if not are_opposed(lemma, other, pos)
        }
        candidates = [replace(c, score=min(1.0, near[c.lemma])) for c in weigh(lemma, pos, kept)]
        return islice(inflected(candidates, word), self._limits.neighbours)


class FileEmbedding:
    """Neighbours of the word as it is written, from a file of vectors or a JSON table.

    The paper takes them in any form; `same_tag` keeps those that can bear the word's own tag.
    A table has no distances, so its order alone counts.
    """

    def __init__(self, name: str, limits: EmbeddingLimits, same_tag: bool):
        self._name = name
        self._limits = limits
        self._same_tag = same_tag
        if name in _NAMED_VECTORS:
            self.description = _NAMED_VECTORS[name]
        else:
            self._path = existing_path(name, "--vectors", *_NAMED_VECTORS)
            self.description = f"vectors from {self._path.name}"

    def fingerprint(self) -> str:
        return file_digest(self._path) + load_wordnet().fingerprint

    def propose(self, word: Word) -> Iterator[Candidate]:
        return islice(self._candidates(word), self._limits.neighbours)

    def _candidates(self, word: Word) -> Iterator[Candidate]:
        written, pos = word.text.lower(), word.pos or ""
        links = related_words(load_wordnet(), word.lemma, pos)
        for form, score in self._near(written):
            lemmas = readings(form)
            if form == written or not lemmas or (self._same_tag and word.tag not in lemmas):
                continue
            lemma = lemmas.get(word.tag) or next(iter(lemmas.values()))
            if is_admissible(form) and not are_opposed(word.lemma, lemma, pos):
                (evidence,) = weigh(word.lemma, pos, {lemma: _as_neighbour(links, lemma)})
                yield replace(evidence, word=match_case(form, word.text), score=min(1.0, score))

    def _near(self, form: str) -> list[tuple[str, float]]:
        if isinstance(self._content, Vectors):
            return _within(self._content, form, self._limits)
        listed = dict.fromkeys(other.lower() for other in self._content.get(form, ()))
        return [(other, 1 / rank) for rank, other in enumerate(listed, 1)]

    @cached_property
    def _path(self) -> Path:
        return resources.fetch(self._name)

    @cached_property
    def _content(self) -> Vectors | dict[str, list[str]]:
        with open_text(self._path) as lines:
            if ".json" in self._path.suffixes:
                return _read_table(lines.read(), self._path)
            return _read_vectors(lines, self._path)


def _within(vectors: Vectors, word: str, limits: EmbeddingLimits) -> list[tuple[str, float]]:
    return vectors.near(vectors.lookup([word])[0], 1 - limits.max_squared_distance / 2)[:_SEARCHED]


def _as_neighbour(links: dict[str, Link], other: str) -> Link:
    link = links.get(other, Link())
    return replace(link, relations=link.relations | {"neighbour"})


def _read_table(text: str, path: Path) -> dict[str, list[str]]:
    table = json.loads(text)
    if not (isinstance(table, dict) and table) or not all(
        isinstance(words, list) and all(isinstance(word, str) for word in words)
        for words in table.values()
    ):
        raise InputError(f"'{path}' must be a JSON object that maps each word to a list of words.")
    return table


def _read_vectors(lines: Iterable[str], path: Path) -> Vectors:
    """Only content words are parsed, which keeps a file of millions of words within memory."""
    found = {}
    for line in lines:
        word, *numbers = line.split(maxsplit=1) or [""]
        # GloVe has a few entries with spaces in them, such as "contact name@domain.com".
        if numbers and not numbers[0][0].isalpha() and readings(word) and word not in found:
            found[word] = np.array(numbers[0].split(), dtype=np.float32)
    if len({len(vector) for vector in found.values()}) != 1:
        raise InputError(
            f"'{path}' is not a file of English word vectors: each line must hold a lower-case "
            f"word and the same count of numbers."
        )
    matrix = np.stack(list(found.values()))
    if not np.isfinite(matrix).all():
        raise InputError(f"'{path}' holds vectors that are not finite numbers.")
    return Vectors({word: row for row, word in enumerate(found)}, matrix)
