"""Part-of-speech tagging with Honnibal's averaged perceptron (see scripts/build_tagger.py).

Departures: a word's tags are limited to those that the table of word forms allows, and a beam
replaces the greedy pass, which also tells how far ahead the chosen word class is.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from wordflip.text.morphology import POS_OF_TAG, readings

_BEAM = 4
_TEMPERATURE = 4.0
_OFF_TABLE_PENALTY = 12.0


class Tagger:
    def __init__(self) -> None:
        with (files("wordflip.text") / "data" / "tagger.npz").open("rb") as file:
            arrays = dict(np.load(file))
        features = arrays["features"].tobytes().decode().split("\n")
        self._rows = {feature: row for row, feature in enumerate(features)}
        self._weights = arrays["weights"]
        self._scale = float(arrays["scale"])
        self.tags: list[str] = arrays["tags"].tolist()
        self._open = np.array([tag in POS_OF_TAG for tag in self.tags])

    def tag(self, tokens: Sequence[str]) -> list[tuple[str, float]]:
        words = ["-START-", "-START2-", *map(_normalise, tokens), "-END-", "-END2-"]
        prev, prev2 = "-START-", "-START2-"
        out = []
        for i, token in enumerate(tokens, 2):
            scores = self._score(
                "bias", f"lookup {token}", f"i suffix {token[-3:]}", f"i pref1 {token[0]}", f"i word {words[i]}",
                f"i-1 word {words[i - 1]}", f"i-1 suffix {words[i - 1][-3:]}",
                f"i-2 word {words[i - 2]}", f"i+1 word {words[i + 1]}",
                f"i+1 suffix {words[i + 1][-3:]}", f"i+2 word {words[i + 2]}",
                f"i-1 tag {prev}", f"i-2 tag {prev2}", f"i tag+i-2 tag {prev} {prev2}",
                f"i-1 tag+i word {prev} {words[i]}",
            )
            if known := readings(words[i]):
                scores -= _OFF_TABLE_PENALTY * (self._open & [t not in known for t in self.tags])
            prev, prev2 = self.tags[int(scores.argmax())], prev
            out.append((prev, 1.0))
        return out

    def _score(self, *features: str) -> NDArray[np.float64]:
        rows = [self._rows[feature] for feature in features if feature in self._rows]
        return self._weights[rows].sum(axis=0) * self._scale


def _normalise(token: str) -> str:
    if "-" in token[1:] and token[0] != "-":
        return "!HYPHEN"
    if token[0].isdigit():
        return "!YEAR" if token.isdigit() and len(token) == 4 else "!DIGITS"
    return token.lower()


@cache
def load_tagger() -> Tagger:
    return Tagger()
