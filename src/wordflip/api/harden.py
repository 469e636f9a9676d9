"""`wordflip.harden`: adversarial training, and what it changed."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, PositiveInt

from wordflip.engine.attacker import Attacker
from wordflip.engine.preflight import preflight
from wordflip.engine.settings import Settings, validate
from wordflip.errors import InputError
from wordflip.runs.data import load_rows
from wordflip.runs.records import Document
from wordflip.runs.row import Row
from wordflip.runs.summary import Summary
from wordflip.training.adversary import Adversary, Found
from wordflip.training.approved import load_approved
from wordflip.training.examples import Example, keys_of, shuffle_distinct
from wordflip.training.fitting import assess, fit, seeded
from wordflip.training.learners import copy_to_train
from wordflip.training.output import free_folder, save_model
from wordflip.training.progress import Progress
from wordflip.training.rounds import Round, Rounds
from wordflip.training.splits import Splits, split_rows
from wordflip.victims.base import Victim
from wordflip.victims.loading import load_victim

_PAPER_SHARE = 0.1
_ROWS_PER_ROUND = 100
_NOT_FOR_HARDENING = (
    *("sample", "min_words", "max_words", "measure", "perplexity_model", "grammar"),
    *("workers", "ray_address", "max_queries"),
)


class _Plan(BaseModel):
    method: Literal["rounds", "paper"] = "rounds"
    epochs: PositiveInt | None = None
    attack_rows: PositiveInt | None = None
    eval_rows: PositiveInt = 300
    learning_rate: float | None = Field(None, gt=0, le=1)
    base: str | None = None


class Standing(Document):
    """How one model does on the held-out rows."""

    clean_accuracy: float
    """On all of them."""

    attack: Summary
    """Of a fresh attack on the first `eval_rows`."""


class Hardening(Document):
    """`hardening.json`. It holds no text of the data."""

    folder: Path = Field(exclude=True)
    method: str
    seed: int
    training_rows: int
    validation_rows: int
    evaluation_rows: int
    findings: int
    """The edited texts that were trained on with their labels."""

    rounds: list[Round]
    before: Standing
    after: Standing
    warnings: list[str]


def harden(
    model: Any,
    data: Any,
    *,
    out: str | Path,
    eval_data: Any = None,
    examples: Any = None,
    progress: bool = False,
    **options: Any,
) -> Hardening:
    """Train a copy of `model` against attacks on `data`, and save it in the new folder `out`.

    `options` are those of `wordflip harden`, with underscores. Bad input raises `InputError`.
    """
    plan, settings = _resolve(options)
    folder = free_folder(out)
    rows = load_rows(data, settings, settings.limit)
    eval_rows = None if eval_data is None else load_rows(eval_data, settings)
    edits = [] if examples is None else load_approved(examples, settings)
    victim = load_victim(model, settings, settings.device)
    report = Progress(progress)
    with seeded(settings.seed) as rng:
        learner = copy_to_train(victim, pairs=rows[0].context is not None)
        attacker = Attacker(victim, settings)
        approved = _approved(attacker, edits)
        splits = split_rows(
            _labelled(attacker, rows, "--data"),
            None if eval_rows is None else _labelled(attacker, eval_rows, "--eval-data"),
            {*learner.card.trained_on, *keys_of(each for pair in approved for each in pair)},
            rng,
        )
        warnings = [] if learner.card.history_known else [_UNKNOWN_HISTORY]
        if plan.method == "paper":
            learner = learner.untrained(plan.base)
        adversary = Adversary(attacker, report)
        before = _standing(victim, adversary, splits, plan, "before")
        if not before.attack.conclusive:
            raise InputError(f"There is nothing to harden against. {before.attack.warnings[0]}")
        if plan.method == "paper":
            rounds: list[Round] = []
            found = approved or _attack_once(victim, adversary, splits, plan, rng)
            fit(
                learner,
                [*splits.training, *(edited for _, edited in found)],
                splits.validation,
                epochs=plan.epochs,
                learning_rate=plan.learning_rate,
                rng=rng,
                progress=report,
            )
        else:
            run = Rounds(learner, adversary, splits, approved, plan.learning_rate, rng, report)
            rounds = run.run(plan.epochs or learner.rounds, plan.attack_rows or _ROWS_PER_ROUND)
            found = run.found
            warnings += [_NO_GAIN] if rounds[0].kept else []
        after = _standing(learner.victim(), adversary, splits, plan, "after")
    after.attack.model = folder.name
    result = Hardening(
        folder=folder,
        method=plan.method,
        seed=settings.seed,
        training_rows=len(splits.training),
        validation_rows=len(splits.validation),
        evaluation_rows=len(splits.evaluation),
        findings=len(found),
        rounds=rounds,
        before=before,
        after=after,
        warnings=warnings + _doubts(before, after),
    )
    trained_on = [*splits.training, *(each for pair in found for each in pair)]
    save_model(learner, trained_on, folder, "hardening.json", result)
    return result


_NO_GAIN = (
    "No round did better on the validation rows, so the saved weights are the old ones. More data, "
    "more --epochs or a lower --learning-rate may help."
)
_UNKNOWN_HISTORY = (
    "What this model was first trained on is not known. If that included the held-out rows, both "
    "sets of figures are too high; --eval-data takes rows that are new to it."
)


def _resolve(options: dict[str, Any]) -> tuple[_Plan, Settings]:
    given = {name: value for name, value in options.items() if value is not None}
    for name in sorted(given.keys() & _NOT_FOR_HARDENING):
        raise InputError(f"--{name.replace('_', '-')} is an option of attack, not of harden.")
    plan = validate(_Plan, {name: given.pop(name, None) for name in _Plan.model_fields})
    if plan.base is not None and plan.method != "paper":
        raise InputError("--base is for --method paper, which trains from scratch.")
    return plan, Settings.resolve(given)


def _labelled(attacker: Attacker, rows: Sequence[Row], option: str) -> list[Example]:
    """The rows that have a label, with the model's class for it."""
    labels, classes = attacker.labels, attacker.victim.labels
    kept = [(row, row.label) for row in rows if row.label and not labels.is_missing(row.label)]
    if not kept:
        raise InputError(f"{option} has no labels; name their column with --label-column.")
    preflight(attacker, [row for row, _ in kept])
    return [Example(row, classes.index(labels.name(label))) for row, label in kept]


def _approved(attacker: Attacker, edits: Sequence[tuple[Row, str]]) -> list[Found]:
    if not edits:
        return []
    texts = {id(row): text for row, text in edits}
    originals = _labelled(attacker, [row for row, _ in edits], "--examples")
    return [(original, original.edited(texts[id(original.row)])) for original in originals]


def _attack_once(
    victim: Victim, adversary: Adversary, splits: Splits, plan: _Plan, rng: random.Random
) -> list[Found]:
    size = plan.attack_rows or max(1, round(_PAPER_SHARE * len(splits.training)))
    return adversary.find(victim, shuffle_distinct(splits.training, rng)[:size], "Attacking")


def _standing(
    victim: Victim, adversary: Adversary, splits: Splits, plan: _Plan, when: str
) -> Standing:
    attacked = splits.evaluation[: plan.eval_rows]
    return Standing(
        clean_accuracy=assess(victim, splits.evaluation).accuracy,
        attack=adversary.evaluate(victim, attacked, f"Attacking held-out rows, {when}"),
    )


def _doubts(before: Standing, after: Standing) -> list[str]:
    doubts = list(after.attack.warnings)
    if (after.attack.accuracy_under_attack or 0) <= (before.attack.accuracy_under_attack or 0):
        doubts.append(
            "On these rows, the new model stands up to the attack no better than the old."
        )
    return doubts
