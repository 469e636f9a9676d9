"""The words that a new recurrent network knows, and the vectors that they start from."""

from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np
import torch

from wordflip import resources
from wordflip.errors import InputError
from wordflip.substitutes.files import existing_path, open_text
from wordflip.substitutes.vectors import shipped_vectors
from wordflip.victims.base import Vectors
from wordflip.victims.recurrent import UNKNOWN_WORD, find_tokens

_NAMED_VECTORS = ("glove", "counter-fitted")
_FURTHER_WORDS = 100_000
"""Words from the top of a file that are kept although no training text has them."""

_MOST_NEW_WORDS = 50_000
_SPREAD = 0.4
"""Vectors are scaled to this deviation, GloVe's, so that one learning rate suits every source."""


def build_vocabulary(
    texts: Iterable[str], source: str | None, max_tokens: int
) -> tuple[list[str], torch.Tensor]:
    """Words and their vectors. A recurring word that the source lacks gets zeros, to be learned."""
    counts = Counter(token[0].lower() for text in texts for token in find_tokens(text, max_tokens))
    given = _shipped() if source is None else _read(_locate(source), counts)
    given.pop(UNKNOWN_WORD, None)
    recurring = (word for word, count in counts.most_common() if count > 1)
    new = [word for word in recurring if word not in given and word != UNKNOWN_WORD]
    blank = [UNKNOWN_WORD, *new[:_MOST_NEW_WORDS]]
    matrix = np.stack(list(given.values()))
    matrix *= _SPREAD / matrix.std()
    return [*blank, *given], torch.from_numpy(np.pad(matrix, ((len(blank), 0), (0, 0))))


def _shipped() -> dict[str, Vectors]:
    vectors = shipped_vectors()
    words = vectors._words
    return dict(zip(words, vectors.lookup(words), strict=True))


def _locate(source: str) -> Path:
    if source in _NAMED_VECTORS:
        return resources.fetch(source)
    return existing_path(source, "--vectors", *_NAMED_VECTORS)


def _read(path: Path, needed: Collection[str]) -> dict[str, Vectors]:
    """GloVe's or word2vec's text format. Of several spellings, the lower-case one is taken."""
    found: dict[str, Vectors] = {}
    with open_text(path) as lines:
        for line in lines:
            word, _, numbers = line.partition(" ")
            key = word.lower()
            if (word == key or key not in found) and (key in needed or len(found) < _FURTHER_WORDS):
                try:
                    vector = np.array(numbers.split(), dtype=np.float32)
                except ValueError:  # GloVe has a few entries with spaces, such as ". . .".
                    continue
                if len(vector) > 1:  # Not a blank line, nor word2vec's header.
                    found[key] = vector
    vectors = list(found.values())
    if len({len(vector) for vector in vectors}) != 1 or not 0 < np.std(vectors) < np.inf:
        raise InputError(
            f"'{path}' is not a file of word vectors: each line must hold a word and the same "
            "count of finite numbers, with spaces between."
        )
    if not any(word in found for word in needed):
        raise InputError(f"'{path}' has a vector for no word of the data; leave --vectors out.")
    return found
