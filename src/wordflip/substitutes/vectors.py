"""Word vectors that ship with the package: all-MiniLM-L6-v2's, in 128 dimensions."""

import hashlib
from collections.abc import Sequence
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray


def word_vectors(words: Sequence[str]) -> NDArray[np.float32]:
    """A unit row per word, in any case. An inflected form gets its lemma's; an unknown, zeros."""
    return shipped_vectors().lookup(words)


class Vectors:
    """Row i belongs to the i-th key of `rows`. Later keys are further spellings of those rows."""

    def __init__(self, rows: dict[str, int], matrix: NDArray[np.int8] | NDArray[np.float32]):
        self._rows = rows
        self._matrix = matrix

    def lookup(self, words: Sequence[str]) -> NDArray[np.float32]:
        rows = np.array([self._rows.get(word.lower(), -1) for word in words], dtype=np.intp)
        return unit_rows(self._matrix[rows] * (rows >= 0)[:, None])

    def near(self, vector: NDArray[np.float32], min_cosine: float) -> list[tuple[str, float]]:
        """The words within a positive cosine of a unit vector, nearest first."""
        cosines = self._unit_matrix @ vector
        rows = np.flatnonzero(cosines >= min_cosine)
        rows = rows[np.argsort(-cosines[rows], kind="stable")]
        return [(self._words[row], float(cosines[row])) for row in rows]

    @property
    def fingerprint(self) -> str:
        digest = hashlib.sha256("\n".join(self._rows).encode())
        digest.update(self._matrix.tobytes())
        return digest.hexdigest()

    @cached_property
    def _words(self) -> list[str]:
        return list(self._rows)

    @cached_property
    def _unit_matrix(self) -> NDArray[np.float32]:
        return unit_rows(self._matrix)


@cache
def shipped_vectors() -> Vectors:
    with (files(__package__) / "data/vectors.npz").open("rb") as file, np.load(file) as stored:
        words = stored["words"].tobytes().decode().split("\n")
        return Vectors(dict(zip(words, stored["rows"].tolist(), strict=True)), stored["vectors"])


def unit_rows(matrix: NDArray[np.int8] | NDArray[np.float32]) -> NDArray[np.float32]:
    rows = matrix.astype(np.float32)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return rows
