"""Which rows harden a model, which choose among its versions, and which judge it."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from wordflip.errors import InputError
from wordflip.training.examples import Example, hold_out, keys_of, shuffle_distinct, without

_HELD_OUT_SHARE = 0.15


class Splits(NamedTuple):
    """No text is in two of them, not even as a duplicate."""

    training: list[Example]
    validation: list[Example]
    evaluation: list[Example]


def split_rows(
    data: Sequence[Example],
    evaluation: Sequence[Example] | None,
    trained_on: set[str],
    rng: random.Random,
) -> Splits:
    """`trained_on` are the keys of texts that the model has learned, or is about to learn."""
    if evaluation is not None:
        evaluation = shuffle_distinct(without(evaluation, trained_on), rng)
        data = without(data, keys_of(evaluation))
        validation = _unseen_part(data, trained_on, _HELD_OUT_SHARE, rng)
    else:
        unseen = _unseen_part(data, trained_on, 2 * _HELD_OUT_SHARE, rng)
        validation, evaluation = unseen[: len(unseen) // 2], unseen[len(unseen) // 2 :]
    if not evaluation:
        raise InputError(
            "No row is left to judge the model on, since it was trained on them all or they are "
            "too few; give rows that are new to it with --eval-data."
        )
    training = without(data, keys_of([*validation, *evaluation]))
    if not validation or len({example.target for example in training}) < 2:
        raise InputError(
            "Apart from the rows that judge the model, --data needs several rows of two classes "
            "or more, some of which the model was not trained on."
        )
    return Splits(training, validation, evaluation)


def _unseen_part(
    data: Sequence[Example], trained_on: set[str], share: float, rng: random.Random
) -> list[Example]:
    """That share of the data, as far as the rows that are new to the model reach."""
    unseen = without(data, trained_on)
    if len(unseen) <= share * len(data):
        return shuffle_distinct(unseen, rng)
    return hold_out(unseen, share * len(data) / len(unseen), rng)
