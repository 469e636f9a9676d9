"""The closer pairs of the Moby Thesaurus (Grady Ward, public domain): scripts/build_thesaurus.py.

It lists what WordNet keeps apart ("say" and "claim"), and mostly not what is merely of one kind.
"""

import gzip
from functools import cache, lru_cache
from importlib.resources import files


@lru_cache(maxsize=2**14)
def listed_with(lemma: str) -> dict[str, bool]:
    """Words of the lemma's entry, or whose entry has the lemma; True where both hold."""
    cells = _entries().get(lemma, "").split()
    return {cell.rstrip("*"): cell.endswith("*") for cell in cells}


@cache
def _entries() -> dict[str, str]:
    packed = (files(__package__) / "data/thesaurus.tsv.gz").read_bytes()
    return dict(line.split("\t") for line in gzip.decompress(packed).decode().splitlines())
