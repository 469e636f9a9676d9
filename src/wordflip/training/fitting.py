"""Gradient steps, weight averaging and early stopping."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from wordflip.errors import InputError
from wordflip.training.examples import Example, draw_batches
from wordflip.training.learners import Learner
from wordflip.training.progress import Progress
from wordflip.victims.base import Input, Probabilities, Victim

_WARM_UP_STEPS = 10
_AVERAGE_EVERY = 8
_RECENCY = 3


class Assessment(NamedTuple):
    accuracy: float
    loss: float


class Trainer:
    """Steps a learner, and keeps the polynomial-decay average of its weights.

    The average (Shamir and Zhang, 2013, §5) is what is assessed and kept. It does the work of a
    falling learning rate without knowing when training will stop.
    """

    def __init__(self, learner: Learner, learning_rate: float | None) -> None:
        self._model = learner.model
        self._weights = list(learner.model.parameters())
        self._rate = learning_rate or learner.learning_rate
        self._optimisers = learner.optimisers(self._rate)
        self._average = self.snapshot()
        self._steps = self._averaged = 0

    def step(self, compute_loss: Callable[[], Tensor]) -> None:
        self._model.train()
        loss = compute_loss()
        self._model.eval()
        if not loss.isfinite():
            raise InputError("Training diverged; give a lower --learning-rate.")
        torch.autograd.backward(loss)
        dense = [w for w in self._weights if w.grad is not None and not w.grad.is_sparse]
        nn.utils.clip_grad_norm_(dense, 1.0)
        self._steps += 1
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = self._rate * min(1, self._steps / _WARM_UP_STEPS)
            optimiser.step()
            optimiser.zero_grad()
        if self._steps % _AVERAGE_EVERY == 0:
            self._update_average()

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Within, the model has the averaged weights."""
        self._update_average()
        current = self.snapshot()
        self.restore(self._average)
        yield
        self.restore(current)

    def snapshot(self) -> list[Tensor]:
        return [weight.detach().clone() for weight in self._weights]

    def restore(self, snapshot: Sequence[Tensor]) -> None:
        for weight, saved in zip(self._weights, snapshot, strict=True):
            weight.detach().copy_(saved)

    def mix_in(self, snapshot: Sequence[Tensor], share: float) -> None:
        for weight, saved in zip(self._weights, snapshot, strict=True):
            weight.detach().lerp_(saved, share)

    def _update_average(self) -> None:
        self._averaged += 1
        share = (_RECENCY + 1) / (self._averaged + _RECENCY)
        for average, weight in zip(self._average, self._weights, strict=True):
            average.lerp_(weight.detach(), share)


def fit(
    learner: Learner,
    training: Sequence[Example],
    validation: Sequence[Example],
    *,
    epochs: int | None,
    learning_rate: float | None,
    rng: random.Random,
    progress: Progress,
) -> list[Assessment]:
    """Train until neither validation accuracy nor loss improves, and keep the most accurate."""
    trainer = Trainer(learner, learning_rate)
    history: list[Assessment] = []
    kept, idle = trainer.snapshot(), 0
    for epoch in range(1, (epochs or learner.epochs) + 1):
        for batch in progress.bar(draw_batches(training, rng), f"Epoch {epoch}"):
            trainer.step(lambda: label_loss(learner.logits(inputs_of(batch)), batch))  # noqa: B023
        with trainer.averaged():
            history.append(latest := assess(learner.victim(), validation))
            if best_of(history) is latest:
                kept = trainer.snapshot()
        progress.say(
            f"Epoch {epoch}: validation accuracy {latest.accuracy:.1%}, loss {latest.loss:.3f}"
        )
        improved = best_of(history) is latest or latest.loss == min(a.loss for a in history)
        idle = 0 if improved else idle + 1
        if idle == learner.patience:
            break
    trainer.restore(kept)
    return history


def best_of(history: Sequence[Assessment]) -> Assessment:
    return max(history, key=lambda each: (each.accuracy, -each.loss))


def label_loss(logits: Tensor, examples: Sequence[Example]) -> Tensor:
    targets = torch.tensor([example.target for example in examples], device=logits.device)
    return nn.functional.cross_entropy(logits, targets)


def assess(victim: Victim, examples: Sequence[Example]) -> Assessment:
    scores = victim.score(inputs_of(examples))
    chances = scores[np.arange(len(examples)), [example.target for example in examples]]
    loss = -np.log(chances.clip(1e-12)).mean()
    return Assessment(float(are_right(scores, examples).mean()), float(loss))


def are_right(scores: Probabilities, examples: Sequence[Example]) -> NDArray[np.bool_]:
    return np.asarray(scores.argmax(axis=1) == [example.target for example in examples])


def inputs_of(examples: Sequence[Example]) -> list[Input]:
    return [example.input for example in examples]


@contextmanager
def seeded(seed: int) -> Iterator[random.Random]:
    """Seeds torch for the duration, and leaves the caller's generators as they were."""
    with torch.random.fork_rng():
        torch.manual_seed(seed % 2**63)
        yield random.Random(seed)
