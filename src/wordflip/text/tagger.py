"""Part-of-speech tagging with Honnibal's averaged perceptron (see scripts/build_tagger.py).

Two departures. Tags that the table of word forms does not allow are penalised. And instead of one
greedy pass, scores are read as a maximum-entropy Markov model and summed over all likely tag
sequences (forward-backward), which tells how sure each tag is.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from wordflip.text.closed_class import FUNCTION_WORDS
from wordflip.text.morphology import POS_OF_TAG, readings

_TEMPERATURE = 3.0
_OFF_TABLE_PENALTY = 12.0
_USUAL_TAG_BONUS = 16.0
_MIN_CHANCE = 0.02
_BEFORE, _AFTER = ("-START-", "-START2-"), ("-END-", "-END2-")


class Tagger:
    def __init__(self) -> None:
        with (files("wordflip.text") / "data" / "tagger.npz").open("rb") as file:
            arrays = dict(np.load(file))
        features = arrays["features"].tobytes().decode().split("\n")
        self._rows = dict(zip(features, range(len(features)), strict=True))
        self._weights = arrays["weights"]
        self._scale = float(arrays["scale"])
        self._tags: list[str] = arrays["tags"].tolist()
        # Frequent words that only ever take one tag are looked up, and have no weights.
        self._fixed: dict[str, int] = dict(
            zip(arrays["fixed_words"].tolist(), arrays["fixed_tags"].tolist(), strict=True)
        )

    def tag(self, tokens: Sequence[str]) -> list[dict[str, float]]:
        """For each Treebank-style token of one sentence, the chance of each likely tag."""
        words = [*_BEFORE, *map(_normalise, tokens), *_AFTER]
        options = [[_BEFORE[1]], [_BEFORE[0]]]
        forward = np.ones((1, 1))  # over the last two tags
        steps = []
        for index, token in enumerate(tokens):
            moves = self._next_tag_chances(token, words[index : index + 5], *options[-2:])
            reached = np.einsum("ab,abc->bc", forward, moves)
            chances = reached.sum(axis=0)
            likely = np.flatnonzero(chances >= _MIN_CHANCE * chances.max())
            forward = reached[:, likely] / chances[likely].sum()
            options.append([self._tags[tag] for tag in likely])
            steps.append((forward, moves[:, :, likely]))
        backward = np.ones_like(forward)
        tagged = []
        for (forward, moves), tags in zip(reversed(steps), reversed(options), strict=False):
            chances = (forward * backward).sum(axis=0)
            tagged.append(dict(zip(tags, (chances / chances.sum()).tolist(), strict=True)))
            backward = np.einsum("abc,bc->ab", moves, backward)
            backward /= backward.max()
        return tagged[::-1]

    def _next_tag_chances(
        self, token: str, window: list[str], two_back: list[str], one_back: list[str]
    ) -> NDArray[np.float64]:
        """Indexed by the tag two back, the tag one back and this token's tag."""
        known = {} if token in FUNCTION_WORDS else readings(token)
        if token in self._fixed and len({POS_OF_TAG[tag] for tag in known}) < 2:
            certain = np.zeros((len(two_back), len(one_back), len(self._tags)))
            certain[:, :, self._fixed[token]] = 1
            return certain
        before2, before, word, after, after2 = window
        scores = self._score(
            "bias", f"i suffix {token[-3:]}", f"i pref1 {token[0]}", f"i word {word}",
            f"i-1 word {before}", f"i-1 suffix {before[-3:]}", f"i-2 word {before2}",
            f"i+1 word {after}", f"i+1 suffix {after[-3:]}", f"i+2 word {after2}",
        )  # fmt: skip
        if known:
            off_table = [tag not in known and tag != "IN" for tag in self._tags]
            scores -= _OFF_TABLE_PENALTY * np.array(off_table)
        if token in self._fixed:  # newspapers never "book" a room, but other people do
            scores[self._fixed[token]] += _USUAL_TAG_BONUS
        history = [
            [
                self._score(
                    f"i-1 tag {one}", f"i-2 tag {two}", f"i tag+i-2 tag {one} {two}",
                    f"i-1 tag+i word {one} {word}",
                )
                for one in one_back
            ]
            for two in two_back
        ]  # fmt: skip
        odds = np.exp((scores + np.array(history)) / _TEMPERATURE)
        chances: NDArray[np.float64] = odds / odds.sum(axis=2, keepdims=True)
        return chances

    def _score(self, *features: str) -> NDArray[np.float64]:
        rows = [self._rows[feature] for feature in features if feature in self._rows]
        scores: NDArray[np.float64] = self._weights[rows].sum(axis=0) * self._scale
        return scores


def _normalise(token: str) -> str:
    if "-" in token and token[0] != "-":
        return "!HYPHEN"
    if token[0].isdigit():
        return "!YEAR" if token.isdigit() and len(token) == 4 else "!DIGITS"
    return token.lower()


@cache
def load_tagger() -> Tagger:
    return Tagger()
