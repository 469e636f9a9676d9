"""Thesauri, which put together what WordNet keeps apart, such as "say" and "claim".

One is broad: the closer pairs of Grady Ward's Moby Thesaurus (scripts/build_thesaurus.py). Two are
narrow and model-written: groups of close synonyms, and the usual substitutes of common words.
"""

import gzip
import hashlib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files

_BROAD, _CLOSE, _USUAL = "thesaurus.tsv.gz", "close_synonyms.txt", "usual_substitutes.txt"


@lru_cache(maxsize=2**14)
def listed_with(lemma: str) -> dict[str, bool]:
    """Words of the lemma's Moby entry, or whose entry has the lemma; True where both hold."""
    cells = _entries().get(lemma, "").split()
    return {cell.rstrip("*"): cell.endswith("*") for cell in cells}


def close_synonyms(lemma: str, pos: str | None) -> set[str]:
    return _close_groups().get((lemma, pos), set()) - {lemma}


def usual_substitutes(lemma: str, pos: str | None) -> set[str] | None:
    """None if the lemma has no entry."""
    return _usual_entries().get((lemma, pos))


def vouched_for(lemma: str, pos: str | None) -> set[str]:
    """The lemma's words in either narrow thesaurus."""
    return close_synonyms(lemma, pos).union(usual_substitutes(lemma, pos) or ())


def thesauri_fingerprint() -> str:
    return hashlib.sha256(_read(_BROAD) + _read(_CLOSE) + _read(_USUAL)).hexdigest()


def _read(name: str) -> bytes:
    return (files(__package__) / "data" / name).read_bytes()


def _groups(name: str) -> Iterator[tuple[str | None, list[str]]]:
    pos = None
    for line in _read(name).decode().splitlines():
        if line.startswith("["):
            pos = line.strip("[]")
        elif line and not line.startswith("#"):
            yield from ((pos, group.split()) for group in line.split(","))


@cache
def _close_groups() -> dict[tuple[str, str | None], set[str]]:
    groups: dict[tuple[str, str | None], set[str]] = defaultdict(set)
    for pos, group in _groups(_CLOSE):
        for lemma in group:
            groups[lemma, pos].update(group)
    return dict(groups)


@cache
def _usual_entries() -> dict[tuple[str, str | None], set[str]]:
    return {(lemma, pos): set(others) for pos, (lemma, *others) in _groups(_USUAL)}


@cache
def _entries() -> dict[str, str]:
    return dict(line.split("\t") for line in gzip.decompress(_read(_BROAD)).decode().splitlines())
