"""What counts as fooling the model on one row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordflip.search.protocol import Floats
from wordflip.victims.base import Probabilities

_ROUNDED_TO_ZERO = 1e-8
_JUST_UNDER = 0.999


def label_key(label: str) -> str:
    return label.strip().casefold()


@dataclass(frozen=True)
class Goal:
    """Any class but `label`, or else `target`. By name, as a model may yet name new classes."""

    label: str
    target: str | None = None

    def measure(self, scores: Probabilities, labels: Sequence[str]) -> tuple[Floats, Floats]:
        """Fitness and margin per row of scores. A tie does not meet the goal."""
        own = self._column(scores.shape[1], labels)
        chosen = scores[:, own].sum(axis=1)
        rival = scores[:, ~own].max(axis=1, initial=0.0)
        # A model may list only its top classes. What is left over could all be one rival's.
        unlisted = 1 - scores.sum(axis=1)
        unlisted[unlisted < 1e-6] = 0
        chosen = np.where(chosen > 0, chosen, np.minimum(unlisted, _JUST_UNDER * rival))
        rival = np.where(rival > 0, rival, np.minimum(unlisted, _JUST_UNDER * chosen))
        lead = _log(chosen) - _log(rival)
        if self.target:
            return chosen, lead
        # Adding up the others keeps the digits that one minus a near-certain class would lose.
        return scores[:, ~own].sum(axis=1) + unlisted, -lead

    def direction(self, scores: Probabilities, labels: Sequence[str]) -> tuple[int, int]:
        """The columns whose difference is one text's margin: (to raise, to lower)."""
        own = self._column(len(scores), labels)
        chosen, rival = int(own.argmax()), int(np.where(own, -1, scores).argmax())
        return (chosen, rival) if self.target else (rival, chosen)

    def _column(self, width: int, labels: Sequence[str]) -> NDArray[np.bool_]:
        wanted = label_key(self.target or self.label)
        return np.array([label_key(label) == wanted for label in labels[:width]])


def _log(probabilities: Floats) -> Floats:
    return np.log(np.where(probabilities > 0, probabilities, _ROUNDED_TO_ZERO))


def stack_scores(rows: Sequence[Probabilities]) -> Probabilities:
    """Rows from before the model named a further class are shorter; it had no score there."""
    width = max(map(len, rows))
    return np.array(
        [row if len(row) == width else np.pad(row, (0, width - len(row))) for row in rows]
    )
