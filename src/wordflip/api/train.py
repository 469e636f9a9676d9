"""`wordflip.train`: from labelled data to a model's folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, PositiveInt

from wordflip.engine.goal import label_key
from wordflip.engine.settings import validate
from wordflip.errors import InputError
from wordflip.runs.data import DataSettings, load_rows
from wordflip.runs.records import Document
from wordflip.runs.row import Row
from wordflip.training.examples import Example, hold_out, keys_of, without
from wordflip.training.fitting import best_of, fit, seeded
from wordflip.training.learners import Learner, RecurrentLearner, TransformerLearner
from wordflip.training.output import free_folder, save_model
from wordflip.training.progress import Progress
from wordflip.training.vocabulary import build_vocabulary
from wordflip.victims.card import RECURRENT, Card
from wordflip.victims.recurrent import fields_of

_VALIDATION_SHARE = 0.1
_UNLABELLED = ("", "-")
_RECURRENT_ONLY = ("vectors", "freeze_vectors", "pooling", "max_tokens")


class _Settings(DataSettings):
    vectors: str | None = None
    freeze_vectors: bool = False
    pooling: Literal["max", "mean"] = "max"
    max_tokens: PositiveInt = 400
    epochs: PositiveInt | None = None
    learning_rate: float | None = Field(None, gt=0, le=1)
    seed: int = 0
    limit: PositiveInt | None = None
    device: str | None = None


class Training(Document):
    """`training.json`."""

    folder: Path = Field(exclude=True)
    labels: list[str]
    seed: int
    training_rows: int
    validation_rows: int
    unlabelled_rows: int
    validation_accuracy: float
    """Of the epoch that was kept. It chose that epoch, so it is a little high."""

    accuracy_by_epoch: list[float]


def train(
    arch: str | Path, data: Any, *, out: str | Path, progress: bool = False, **options: Any
) -> Training:
    """Train a `bilstm`, a `bidaf` or a Hugging Face encoder, and save it in the new folder `out`.

    `options` are those of `wordflip train`, with underscores. Bad input raises `InputError`.
    """
    settings = validate(_Settings, options)
    folder = free_folder(out)
    rows = load_rows(data, settings, settings.limit)
    labels = _class_names(rows)
    columns = {label_key(label): column for column, label in enumerate(labels)}
    examples = [
        Example(row, columns[key]) for row in rows if (key := label_key(row.label or "")) in columns
    ]
    with seeded(settings.seed) as rng:
        validation = hold_out(examples, _VALIDATION_SHARE, rng)
        if len(validation) * 2 < len(labels) + 1:
            raise InputError(
                f"The data has {len(labels)} classes in {len(examples)} rows, too few rows of each "
                "to train on; is --label-column right?"
            )
        training = without(examples, keys_of(validation))
        learner = _new_learner(str(arch), labels, training, settings)
        history = fit(
            learner,
            training,
            validation,
            epochs=settings.epochs,
            learning_rate=settings.learning_rate,
            rng=rng,
            progress=Progress(progress),
        )
    result = Training(
        folder=folder,
        labels=labels,
        seed=settings.seed,
        training_rows=len(training),
        validation_rows=len(validation),
        unlabelled_rows=len(rows) - len(examples),
        validation_accuracy=best_of(history).accuracy,
        accuracy_by_epoch=[epoch.accuracy for epoch in history],
    )
    save_model(learner, training, folder, "training.json", result)
    return result


def _class_names(rows: Sequence[Row]) -> list[str]:
    """Sorted, numbers by value. Spellings that differ in case or spacing are one class."""
    names = {label_key(row.label): row.label.strip() for row in reversed(rows) if row.label}
    names = {key: name for key, name in names.items() if key not in _UNLABELLED}
    # -1 marks a row without a label, unless it is the lower of the two classes -1 and 1.
    if names.keys() not in ({"-1", "1"}, {"-1", "+1"}):
        names.pop("-1", None)
    if len(names) < 2:
        raise InputError(
            f"Training needs labels of at least two classes, and the data has {len(names)}; "
            "name their column with --label-column."
        )
    return [names[key] for key in sorted(names, key=lambda k: (len(k) * k.isdecimal(), k))]


def _new_learner(
    arch: str, labels: list[str], training: Sequence[Example], settings: _Settings
) -> Learner:
    card = Card(
        arch=arch.lower() if arch.lower() in RECURRENT else arch,
        labels=labels,
        pairs=training[0].row.context is not None,
        pooling=settings.pooling,
        max_tokens=settings.max_tokens,
        freeze_vectors=settings.freeze_vectors,
    )
    if card.arch not in RECURRENT:
        for name in sorted(settings.model_fields_set.intersection(_RECURRENT_ONLY)):
            raise InputError(f"--{name.replace('_', '-')} is for --arch bilstm and bidaf only.")
        if earlier := Card.read(Path(arch)):
            card.trained_on, card.history_known = earlier.trained_on, earlier.history_known
        return TransformerLearner.new(card, settings.device)
    if card.arch == "bidaf" and not card.pairs:
        raise InputError(
            "bidaf compares a premise with a hypothesis; for texts, use --arch bilstm."
        )
    texts = (text for example in training for text in fields_of(example.input))
    words, vectors = build_vocabulary(texts, settings.vectors, card.max_tokens)
    return RecurrentLearner.new(card, words, vectors, settings.device)
