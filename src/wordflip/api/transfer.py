"""`wordflip.transfer`: do one run's findings fool another model?"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wordflip.api.run import Run
from wordflip.engine.attacker import Attacker
from wordflip.engine.preflight import preflight
from wordflip.engine.settings import Settings
from wordflip.errors import InputError
from wordflip.pretrained import first_line
from wordflip.runs.records import ATTACKED, Document, Record
from wordflip.runs.summary import Interval, wilson_interval
from wordflip.victims.base import Probabilities
from wordflip.victims.loading import load_victim
from wordflip.victims.settings import ModelSettings

_OPTIONS = (*ModelSettings.model_fields, "label_map", "device", "batch_size")


class Replay(Document):
    """The second model's answers to one finding."""

    row: int
    label: str
    adversarial: str
    original_prediction: str
    adversarial_prediction: str
    original_right: bool
    adversarial_right: bool


class Transfer(Document):
    """Rates run from 0 to 1."""

    source_model: str
    model: str
    lexicon: str
    validity: str
    findings: int
    adversarial_accuracy: float
    """The measure of Zang et al. (2020, Table 8): the lower, the better the findings transfer."""

    original_accuracy: float
    transfer_rate: float | None
    """Of the findings whose original this model gets right, the share that fool it."""

    intervals: dict[str, Interval]
    results: list[Replay]


def transfer(run: Run | str | Path, model: Any, **options: Any) -> Transfer:
    """Put the findings of `run`, and their originals, to `model`. The run is left as it is.

    `options` are those of `wordflip transfer`, with underscores.
    """
    for name in sorted(options.keys() - _OPTIONS):
        raise InputError(f"transfer has no option '{name}'; there are: {', '.join(_OPTIONS)}.")
    settings = Settings.resolve(options)
    source = run if isinstance(run, Run) else Run.open(run)
    if not (findings := source.findings):
        raise InputError("That run flipped no row, so there is nothing to put to another model.")
    attacker = Attacker(load_victim(model, settings, settings.device), settings)
    preflight(attacker, [each.as_row() for each in source.results if each.outcome in ATTACKED])
    results = _replay(attacker, findings)
    standing = [each for each in results if each.original_right]
    counts = {
        "adversarial_accuracy": (sum(each.adversarial_right for each in results), len(results)),
        "original_accuracy": (len(standing), len(results)),
        "transfer_rate": (sum(not each.adversarial_right for each in standing), len(standing)),
    }
    rates: dict[str, Any] = {
        name: hits / trials if trials else None for name, (hits, trials) in counts.items()
    }
    return Transfer(
        source_model=source.summary.model,
        model=attacker.victim.name,
        lexicon=source.summary.lexicon,
        validity=source.summary.validity,
        findings=len(results),
        **rates,
        intervals={name: wilson_interval(*count) for name, count in counts.items() if count[1]},
        results=results,
    )


def _replay(attacker: Attacker, findings: Sequence[Record]) -> list[Replay]:
    rows = [record.as_row() for record in findings]
    answers: list[list[Probabilities] | Exception] = attacker.services.score.serve(
        [
            [row.model_input(row.text), row.model_input(record.adversarial or "")]
            for row, record in zip(rows, findings, strict=True)
        ]
    )
    results = []
    for row, record, answer in zip(rows, findings, answers, strict=True):
        # A finding that is left out could be the one that a regression test exists to catch.
        if isinstance(answer, Exception):
            raise InputError(
                f"{attacker.victim.name} failed on row {row.index}: "
                f"{type(answer).__name__}: {first_line(answer)}"
            ) from answer
        before, after = answer
        results.append(
            Replay(
                row=row.index,
                label=attacker.true_label(row, before),
                adversarial=record.adversarial or "",
                original_prediction=attacker.prediction(before),
                adversarial_prediction=attacker.prediction(after),
                original_right=not attacker.is_wrong(row, before),
                adversarial_right=not attacker.is_wrong(row, after),
            )
        )
    return results
