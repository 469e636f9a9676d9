"""What training needs of a model, for recurrent networks and Hugging Face classifiers alike."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from wordflip.errors import InputError
from wordflip.pretrained import first_line, first_token_only, load_pretrained
from wordflip.victims.base import Input, Victim, WhiteBoxVictim
from wordflip.victims.card import Card
from wordflip.victims.huggingface import HuggingFaceVictim
from wordflip.victims.recurrent import RecurrentVictim


class Learner(ABC):
    """A model whose weights may change. Between training steps it is in evaluation mode."""

    card: Card
    model: nn.Module

    epochs: ClassVar[int]
    patience: ClassVar[int]
    rounds: ClassVar[int]
    learning_rate: ClassVar[float]
    """What suits this kind of model unless the user says otherwise."""

    @abstractmethod
    def logits(self, inputs: Sequence[Input]) -> Tensor:
        """Differentiable, a row for each input."""

    @abstractmethod
    def victim(self) -> WhiteBoxVictim:
        """The model as an attack sees it. Ask again after the weights have changed."""

    @abstractmethod
    def optimisers(self, learning_rate: float) -> list[Optimizer]: ...

    @abstractmethod
    def untrained(self, base: str | None) -> "Learner":
        """The same design as it was before any training on this task."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """All but the card."""


class RecurrentLearner(Learner):
    epochs, patience, rounds, learning_rate = 20, 3, 5, 2e-3

    def __init__(self, victim: RecurrentVictim) -> None:
        self._victim = victim
        self.card, self.model = victim.card, victim.model

    @classmethod
    def new(cls, card: Card, words: list[str], vectors: Tensor, device: str | None) -> Self:
        victim = RecurrentVictim(card, words, vectors, str(card.arch), device)
        victim.table.frozen = card.freeze_vectors
        return cls(victim)

    def logits(self, inputs: Sequence[Input]) -> Tensor:
        return self._victim.logits(inputs)

    def victim(self) -> WhiteBoxVictim:
        return self._victim

    def optimisers(self, learning_rate: float) -> list[Optimizer]:
        return [
            torch.optim.Adam(self._victim.network.parameters(), learning_rate, fused=True),
            torch.optim.SparseAdam(self._victim.table.parameters(), learning_rate),
        ]

    def untrained(self, base: str | None) -> Learner:
        if base is not None:
            raise InputError(f"--base is for Hugging Face models, and this is a {self.card.arch}.")
        old = self._victim
        return self.new(_blank(self.card), old.words, old.table.vectors, old.device)

    def save(self, folder: Path) -> None:
        self._victim.save(folder)


class _TrainableVictim(HuggingFaceVictim):
    def logits(self, inputs: Sequence[Input]) -> Tensor:
        order, parts = [], []
        with first_token_only(self.model):
            for batch, tensors in self._batches(self._encode(inputs)):
                order += batch
                parts.append(self._logits(self.model, tensors))
        return torch.cat(parts)[np.argsort(order)]


class TransformerLearner(Learner):
    epochs, patience, rounds, learning_rate = 4, 1, 3, 2e-5

    def __init__(self, card: Card, model: Any, tokenizer: Any, name: str) -> None:
        self.card, self.model = card, model.float().eval().requires_grad_(True)
        self._trainable = _TrainableVictim(model, tokenizer, name)

    @classmethod
    def new(cls, card: Card, device: str | None) -> Self:
        """The encoder `card.arch` under a new head, whatever head it had."""
        from transformers import AutoModelForSequenceClassification

        tokenizer, encoder = load_pretrained("AutoModel", str(card.arch), device)
        config = copy.deepcopy(encoder.config)
        _name_classes(config, card.labels)
        config.problem_type = "single_label_classification"
        try:
            model = AutoModelForSequenceClassification.from_config(config)
        except ValueError as error:
            raise InputError(f"'{card.arch}' cannot classify: {first_line(error)}") from error
        # Not strict, since some classifiers do without their encoder's pooler.
        model.base_model.load_state_dict(encoder.state_dict(), strict=False)
        return cls(card, model.to(encoder.device), tokenizer, str(card.arch))

    def logits(self, inputs: Sequence[Input]) -> Tensor:
        return self._trainable.logits(inputs)

    def victim(self) -> WhiteBoxVictim:
        source = self._trainable
        victim = HuggingFaceVictim(source.model, source.tokenizer, source.name)
        victim.labels = self.card.labels
        return victim

    def optimisers(self, learning_rate: float) -> list[Optimizer]:
        return [torch.optim.AdamW(self.model.parameters(), learning_rate, fused=True)]

    def untrained(self, base: str | None) -> Learner:
        arch = base or self.card.arch
        if arch is None:
            raise InputError(
                "--method paper trains from scratch: name the encoder that this model was "
                "fine-tuned from with --base, such as distilbert/distilbert-base-uncased."
            )
        card = _blank(self.card).model_copy(update={"arch": arch})
        return self.new(card, str(self._trainable.model.device))

    def save(self, folder: Path) -> None:
        self._trainable.model.save_pretrained(folder)
        self._trainable.tokenizer.save_pretrained(folder)


def copy_to_train(victim: Victim, pairs: bool) -> Learner:
    """A learner that starts as `victim`, which is left as it is."""
    if isinstance(victim, RecurrentVictim):
        twin = copy.deepcopy(victim)
        twin.card.labels = list(victim.labels)
        return RecurrentLearner(twin)
    if not (isinstance(victim, HuggingFaceVictim) and hasattr(victim.model, "save_pretrained")):
        raise InputError(
            f"The weights of {victim.name} cannot be trained here. Harden a Hugging Face "
            "classifier or a folder from `wordflip train`; for any other model, add the output "
            "of `wordflip augment` to its training data."
        )
    model = copy.deepcopy(victim.model)
    if len(victim.labels) == model.config.num_labels:  # Not so for a single sigmoid.
        _name_classes(model.config, victim.labels)
    earlier = Card.read(Path(model.name_or_path)) if model.name_or_path else None
    card = earlier or Card(arch=None, labels=[], pairs=pairs, history_known=False)
    card.labels = list(victim.labels)
    return TransformerLearner(card, model, victim.tokenizer, victim.name)


def _blank(card: Card) -> Card:
    return card.model_copy(update={"trained_on": [], "history_known": True})


def _name_classes(config: Any, labels: Sequence[str]) -> None:
    config.id2label = dict(enumerate(labels))
    config.label2id = {label: index for index, label in enumerate(labels)}
