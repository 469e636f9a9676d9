"""What the lexical sources propose for a word, before its context has been consulted."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

from wordflip.text.words import Word

Relation = Literal[
    "synonym",  # in one WordNet synset with the word
    "similar",  # an adjective cluster's head and one of its satellites
    "cluster",  # two satellites of one adjective head
    "also",  # WordNet's "see also"
    "group",  # WordNet's verb groups
    "hypernym",
    "hyponym",
    "sister",  # two senses under one parent
    "derived",  # through another part of speech, as adverbs through their adjectives
    "thesaurus",  # listed together in one of the shipped thesauri
    "neighbour",  # near in a space of word vectors
    "sememe",  # senses with one set of sememes, in a lexicon of HowNet's kind
]


@dataclass(frozen=True, slots=True)
class Candidate:
    """A possible substitute, with the lexical evidence for it.

    Ranks and shares describe the likeliest pair of senses that links the two lemmas. A source
    without senses leaves them at their defaults.
    """

    word: str  # inflected and cased for its place
    lemma: str
    score: float  # from 0 to 1: a lexical prior, until a fit model replaces it
    relations: frozenset[Relation] = frozenset()
    sense_rank: int = 0  # of the linking sense among the original's senses, commonest first
    sense_share: float = 0.0  # that sense's smoothed share of the original's tagged uses
    own_sense_rank: int = 0  # the same two for the candidate's side of the link
    own_sense_share: float = 0.0
    shared_senses: int = 0  # synsets that hold both lemmas
    frequency: float = 0.0  # of the lemma, on the Zipf scale (3 is once per million); 0 if unknown
    similarity: float = 0.0  # cosine of the two lemmas' vectors; 0 if either has none


@dataclass(frozen=True, slots=True)
class Proposal:
    """One editable word and its candidates: distinct, never the word itself, and best first."""

    word: Word
    candidates: list[Candidate]


@runtime_checkable
class Source(Protocol):
    @property
    def description(self) -> str:
        """Shown beside every figure."""

    def fingerprint(self) -> str:
        """Changes when the proposals do, so that a run is not continued with others."""

    def propose(self, word: Word) -> Iterator[Candidate]:
        """Candidates in the word's form and case, best first."""
