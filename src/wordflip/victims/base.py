"""What the engine knows of a model under test."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordflip.errors import InputError

Input = str | tuple[str, str]
Probabilities = NDArray[np.float64]
Vectors = NDArray[np.float32]


class Victim(ABC):
    """A classifier: texts or (premise, hypothesis) pairs in, probabilities out."""

    name: str
    """Shown to users and written to runs, so it never holds a key or password."""

    labels: list[str]
    """Class names by column. May be empty before the first answer, and then only ever grows."""

    labels_complete: bool = True
    """False while later answers may name further classes, as with bare labels or top-k scores."""

    label_only: bool = False
    """True once the answers have turned out to be bare labels (scored as one-hot rows)."""

    unknown_token: str = "[UNK]"
    """What stands in for a word in a saliency probe."""

    batch_size: int = 256
    """The most inputs worth handing to one `score` call."""

    @abstractmethod
    def score(self, inputs: Sequence[Input]) -> Probabilities:
        """One row per input and one column per current label.

        Raise `ModelAnswerError` or `ModelUnavailableError` to end the run. On any other exception
        the engine splits the batch, until one input alone is to blame and its row is an `error`.
        """

    @property
    def has_gradients(self) -> bool:
        return False

    can_estimate: bool = False
    """Whether `estimate` is cheaper than `score`."""

    def estimate(self, inputs: Sequence[Input]) -> Probabilities:
        """Approximate scores, good for steering a search. Nothing reported rests on them."""
        return self.score(inputs)

    @abstractmethod
    def fingerprint(self) -> str:
        """Changes when the model does, and is the same in every process and on every machine."""

    def visible_length(self, item: Input, field: int) -> int | None:
        """Code points of `item[field]` (or of a single text) that the model reads; None for all."""
        return None

    def knows(self, word: str) -> bool:
        """Whether the word is in the model's vocabulary. Raises `InputError` if it has none."""
        raise InputError(f"The vocabulary of {self.name} is not known; give a word list instead.")


@dataclass(frozen=True)
class GradientQuery:
    """Asks how `logit[toward] - logit[away]` moves with the words at `spans` of `item[field]`."""

    item: Input
    field: int
    spans: Sequence[tuple[int, int]]
    toward: int
    away: int


class WhiteBoxVictim(Victim):
    """A local model whose input embeddings and gradients can be read."""

    @property
    def has_gradients(self) -> bool:
        return True

    @abstractmethod
    def embed(self, words: Sequence[str]) -> Vectors:
        """One input embedding per word: the mean over its pieces."""

    @abstractmethod
    def gradients(self, queries: Sequence[GradientQuery]) -> list[Vectors]:
        """Per query, one gradient per span: the sum over its pieces, or zeros if it is cut off."""
