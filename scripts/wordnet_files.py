"""Readers of WordNet 3.0's database files and of a word-frequency list, for the build scripts."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

CLASSES = {"n": "noun", "v": "verb", "a": "adj", "s": "adj", "r": "adv"}
PLAIN_WORD = re.compile(r"[a-z]{2,}")
# The frequency list has many words in their British spelling alone.
AMERICAN_SPELLINGS = {
    r"(?<=...)our": "or",
    r"(?<=..[tb])re$": "er",
    r"(?<=...[iy])s(?=e|ing|ation)": "z",
    r"(?<=[ft]en)ce": "se",
    r"(?<=..e)ll(?=ed|ing|er|ous|or)": "l",
    r"^scep": "skep",
    r"(?<=..i)l(?=ful|ment|$)": "ll",
    r"^cos(?=y|i)": "coz",
    r"mould": "mold",
}

SynsetId = tuple[str, str]  # part of speech, offset


@dataclass(frozen=True)
class Pointer:
    """`source` and `target` number words from 1; both are 0 if the synsets are linked as wholes."""

    symbol: str
    synset: SynsetId
    source: int
    target: int


@dataclass(frozen=True)
class Synset:
    words: list[str]
    sense_keys: list[str]  # up to the lexical id, followed by a satellite's head word
    pointers: list[Pointer]
    gloss: str
    satellite: bool

    def linked(self, *symbols: str) -> list[SynsetId]:
        return [pointer.synset for pointer in self.pointers if pointer.symbol in symbols]


def _records(path: Path) -> list[str]:
    return [line for line in path.read_text().splitlines() if not line.startswith(" ")]


def read_synsets(folder: Path) -> dict[SynsetId, Synset]:
    synsets = {}
    for pos in ("noun", "verb", "adj", "adv"):
        for line in _records(folder / f"data.{pos}"):
            head, _, gloss = line.partition(" | ")
            offset, lexfile, kind, size, *fields = head.split()
            end = 2 * int(size, 16)
            words = [re.sub(r"\(\w+\)$", "", word) for word in fields[:end:2]]
            keys = [
                f"{word.lower()}%{'nvars'.index(kind) + 1}:{lexfile}:{int(number, 16):02}:"
                for word, number in zip(words, fields[1:end:2], strict=True)
            ]
            pointers = []
            for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4):
                symbol, other, other_kind, ends = fields[at : at + 4]
                other_id = (CLASSES[other_kind], other)
                pointers.append(Pointer(symbol, other_id, int(ends[:2], 16), int(ends[2:], 16)))
            synsets[pos, offset] = Synset(words, keys, pointers, gloss.strip(), kind == "s")
    for synset in synsets.values():
        if synset.satellite:
            head_word = synsets[synset.linked("&")[0]].words[0].lower()
            synset.sense_keys[:] = [key + head_word for key in synset.sense_keys]
    return synsets


def read_senses(folder: Path) -> dict[tuple[str, str], list[SynsetId]]:
    """(lower-case lemma, part of speech) to its synsets, commonest first."""
    senses = {}
    for pos in ("noun", "verb", "adj", "adv"):
        for line in _records(folder / f"index.{pos}"):
            lemma, _, count, *fields = line.split()
            senses[lemma, pos] = [(pos, offset) for offset in fields[-int(count) :]]
    return senses


def read_tag_counts(folder: Path) -> dict[str, int]:
    """How often each sense was tagged in SemCor, by the keys of `Synset.sense_keys`."""
    rows = (line.split() for line in _records(folder / "cntlist.rev"))
    return {re.sub(r"\(\w+\)", "", key.rpartition(":")[0]): int(count) for key, _, count in rows}


def read_frequencies(path: Path) -> dict[str, float]:
    """Lines of `word count` as Zipf values: the decimal logarithm of uses per billion words."""
    counts = {word: int(count) for word, count in map(str.split, _records(path))}
    billions = sum(counts.values()) / 1e9
    for british, american in AMERICAN_SPELLINGS.items():
        for word, count in list(counts.items()):
            counts.setdefault(re.sub(british, american, word), count)
    return {word: round(math.log10(count / billions), 2) for word, count in counts.items()}
