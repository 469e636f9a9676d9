"""Two thesauri, which put together what WordNet keeps apart, such as "say" and "claim".

One is broad: the closer pairs of Grady Ward's Moby Thesaurus (scripts/build_thesaurus.py). The
other is narrow: a model-written list of close synonyms among everyday words.
"""

import gzip
import hashlib
from collections import defaultdict
from functools import cache, lru_cache
from importlib.resources import files

_BROAD, _CLOSE = "thesaurus.tsv.gz", "close_synonyms.txt"


@lru_cache(maxsize=2**14)
def listed_with(lemma: str) -> dict[str, bool]:
    """Words of the lemma's Moby entry, or whose entry has the lemma; True where both hold."""
    cells = _entries().get(lemma, "").split()
    return {cell.rstrip("*"): cell.endswith("*") for cell in cells}


def close_synonyms(lemma: str, pos: str | None) -> set[str]:
    return _close_groups().get((lemma, pos), set()) - {lemma}


def thesauri_fingerprint() -> str:
    return hashlib.sha256(_read(_BROAD) + _read(_CLOSE)).hexdigest()


def _read(name: str) -> bytes:
    return (files(__package__) / "data" / name).read_bytes()


@cache
def _close_groups() -> dict[tuple[str, str | None], set[str]]:
    groups: dict[tuple[str, str | None], set[str]] = defaultdict(set)
    pos = None
    for line in _read(_CLOSE).decode().splitlines():
        if line.startswith("["):
            pos = line.strip("[]")
        elif not line.startswith("#"):
            for group in map(str.split, line.split(",")):
                for lemma in group:
                    groups[lemma, pos].update(group)
    return dict(groups)


@cache
def _entries() -> dict[str, str]:
    return dict(line.split("\t") for line in gzip.decompress(_read(_BROAD)).decode().splitlines())
