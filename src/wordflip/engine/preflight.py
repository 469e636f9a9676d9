"""What is settled before the attack: that the model answers, steadily, and that labels match."""

import heapq
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from wordflip.engine.attacker import Attacker
from wordflip.engine.ledger import NOISE_TOLERANCE, disagree
from wordflip.errors import InputError
from wordflip.pretrained import first_line
from wordflip.runs.records import Record
from wordflip.runs.row import Row
from wordflip.victims.base import Probabilities

_TRIAL_ROWS = 48
_REPEATED_ROWS = 6
_ENOUGH_TO_SEEM_CONSTANT = 4


def preflight(attacker: Attacker, rows: Sequence[Row], all_may_fail: bool = False) -> None:
    """Score some originals from all over the data. The attack reuses their scores."""
    attacker.labels.verify_targets()
    cap = attacker.settings.max_queries
    size = _TRIAL_ROWS if cap is None else min(_TRIAL_ROWS, cap // 20 + 1)
    eligible = [row for row in rows if not attacker.reason_to_skip(row)]
    trial = random.Random(0).sample(eligible, min(size, len(eligible)))
    answers = _score(attacker, trial)
    scored = [
        (row, a) for row, a in zip(trial, answers, strict=True) if not isinstance(a, Exception)
    ]
    if not scored:
        if answers and isinstance(error := answers[0], Exception) and not all_may_fail:
            raise InputError(
                f"{attacker.victim.name} failed on every text that it was given: "
                f"{type(error).__name__}: {first_line(error)}"
            ) from error
        return
    _refuse_noise(attacker, scored[:_REPEATED_ROWS])
    attacker.known |= {row.index: scores for row, scores in scored}
    attacker.seems_constant = (
        len({row.text for row, _ in scored}) >= _ENOUGH_TO_SEEM_CONSTANT
        and len({scores.tobytes() for _, scores in scored}) == 1
        and len({row.label for row, _ in scored}) > 1
    )
    attacker.labels.verify(
        (row.label for row in rows if row.label is not None),
        [
            (row.label, attacker.prediction(scores))
            for row, scores in scored
            if row.label is not None and not attacker.labels.is_missing(row.label)
        ],
    )


def draw_sample(attacker: Attacker, rows: Sequence[Row], size: int) -> tuple[list[Row], int]:
    """`size` random rows that the model gets right, and how many wrong ones were passed over."""
    order = [row for row in rows if not attacker.reason_to_skip(row)]
    random.Random(attacker.settings.seed).shuffle(order)
    preflight(attacker, order)
    sample: list[Row] = []
    drawn = wrong = 0
    while len(sample) < size and drawn < len(order):
        batch = order[drawn : drawn + size - len(sample)]
        drawn += len(batch)
        for row, scores in zip(batch, _score(attacker, batch), strict=True):
            # A row that fails is kept, to show as an error and be tried again.
            if isinstance(scores, Exception):
                sample.append(row)
            elif attacker.is_wrong(row, scores):
                wrong += 1
            else:
                sample.append(row)
                attacker.known[row.index] = scores
    if len(sample) < size:
        raise InputError(
            f"--sample {size} asks for more rows than there are: the model gets {len(sample)} "
            f"right, of {len(order)} that are labelled and within the length bounds."
        )
    return sorted(sample, key=lambda row: row.index), wrong


def refuse_changed_model(attacker: Attacker, records: Iterable[Record], folder: Path) -> None:
    """No fingerprint covers the weights behind a function or URL, so some answers are compared.

    Findings come first: near the boundary, the least change of the model shows.
    """
    answered = (record for record in records if record.original_scores)
    chosen = heapq.nsmallest(_REPEATED_ROWS, answered, key=lambda record: not record.adversarial)
    rows = [
        replace(record.as_row(), text=record.adversarial or record.original) for record in chosen
    ]
    for record, scores in zip(chosen, _score(attacker, rows), strict=True):
        if isinstance(scores, Exception):
            continue
        stored = record.adversarial_scores or record.original_scores or {}
        now = dict(zip(attacker.victim.labels, scores.tolist(), strict=False))
        if any(abs(now.get(label, 0) - score) > NOISE_TOLERANCE for label, score in stored.items()):
            raise InputError(
                f"{folder} holds another run (the model is not the same: it now answers row "
                f"{record.row} differently). Choose another --out."
            )


def _score(attacker: Attacker, rows: Sequence[Row]) -> list[Probabilities | Exception]:
    answers = attacker.services.score.serve([[row.model_input(row.text)] for row in rows])
    return [answer if isinstance(answer, Exception) else answer[0] for answer in answers]


def _refuse_noise(attacker: Attacker, scored: list[tuple[Row, Probabilities]]) -> None:
    repeats = _score(attacker, [row for row, _ in scored])
    for (row, first), second in zip(scored, repeats, strict=True):
        if not isinstance(second, Exception) and disagree(first, second):
            raise InputError(
                f"{attacker.victim.name} is noisy: it gave two different answers for row "
                f"{row.index}, so flips would be luck. Turn off dropout (model.eval()) or sampling."
            )
