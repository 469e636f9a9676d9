"""The built-in lexicon: WordNet 3.0's single words, with frequencies and valences.

scripts/build_lexicon.py writes its two files. A line of `words.tsv.gz` is a word, a tab, and
`[frequency, valence, {pos: [share, [[synset, rank, share], ...]]}]`. Line n of `synsets.jsonl.gz`
is synset n: `[words, {link: [synset, ...]}]`. A line is parsed only when it is first needed.
"""

import gzip
import hashlib
import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple


class Sense(NamedTuple):
    rank: int  # among the word's senses in that part of speech, commonest first
    share: float  # of its tagged uses in that part of speech, smoothed


class Entry(NamedTuple):
    frequency: float  # on the Zipf scale; 0 if unknown
    valence: float  # from -4 to 4; 0 if neutral or unknown
    class_shares: dict[str, float]  # of the word's tagged uses, by part of speech
    senses: dict[str, dict[int, Sense]]  # by part of speech, then synset


class Synset(NamedTuple):
    words: list[str]  # only those that may be offered as substitutes
    links: dict[str, list[int]]


_UNKNOWN = Entry(0.0, 0.0, {}, {})


class WordNet:
    def __init__(self) -> None:
        words, synsets = (
            gzip.decompress((files(__package__) / "data" / name).read_bytes())
            for name in ("words.tsv.gz", "synsets.jsonl.gz")
        )
        self.fingerprint = hashlib.sha256(words + synsets).hexdigest()
        self._word_lines = dict(line.split("\t") for line in words.decode().splitlines())
        self._synset_lines = synsets.decode().splitlines()
        self._entries: dict[str, Entry] = {}
        self._synsets: dict[int, Synset] = {}

    def entry(self, word: str) -> Entry:
        if word not in self._entries:
            if word not in self._word_lines:
                return _UNKNOWN
            frequency, valence, classes = json.loads(self._word_lines[word])
            shares = {pos: share for pos, (share, _) in classes.items()}
            senses = {
                pos: {synset: Sense(rank, share) for synset, rank, share in found}
                for pos, (_, found) in classes.items()
            }
            self._entries[word] = Entry(frequency, valence, shares, senses)
        return self._entries[word]

    def senses(self, word: str, pos: str) -> dict[int, Sense]:
        return self.entry(word).senses.get(pos, {})

    def synset(self, number: int) -> Synset:
        if number not in self._synsets:
            self._synsets[number] = Synset(*json.loads(self._synset_lines[number]))
        return self._synsets[number]

    def linked(self, number: int, *links: str) -> list[int]:
        found = self.synset(number).links
        return [other for link in links for other in found.get(link, ())]

    def offers(self, word: str, pos: str) -> bool:
        """Whether the word is a common base form of that class, fit to be a substitute."""
        return any(word in self.synset(number).words for number in self.senses(word, pos))


@cache
def load_wordnet() -> WordNet:
    return WordNet()
