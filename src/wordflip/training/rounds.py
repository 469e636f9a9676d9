"""The default hardening: attack, train for an epoch, and again."""

import random
from collections.abc import Sequence
from functools import partial
from itertools import cycle, islice

import torch
from torch import Tensor, nn

from wordflip.runs.records import Document
from wordflip.training.adversary import Adversary, Found
from wordflip.training.examples import Example, draw_batches, shuffle_distinct
from wordflip.training.fitting import Trainer, are_right, inputs_of, label_loss
from wordflip.training.learners import Learner
from wordflip.training.progress import Progress
from wordflip.training.splits import Splits
from wordflip.training.swaps import harmful_versions
from wordflip.victims.base import WhiteBoxVictim

_CONSISTENCY = 1.0
"""More buys little more robustness, and at 4 it costs a BiLSTM four points of accuracy."""

_SHARE_OF_START = 0.15
"""Mixing the first weights back in keeps clean accuracy (Wortsman et al., 2022)."""

_CLEAN_TOLERANCE = 0.01
_CLEAN_PRICE = 3.0
"""Past the tolerance, a point of clean accuracy is worth this many points under attack."""


class Round(Document):
    """On the validation rows, under the quick attack of `harmful_versions`."""

    findings: int
    clean_accuracy: float
    accuracy_under_swaps: float
    kept: bool = False


class Rounds:
    """Labels are learned from the data and from valid findings alone.

    Each step also asks that harmful swaps leave the model's answer as it is, whatever that is: the
    loss of TRADES (Zhang et al., 2019, eq. 5), with the KL divergence of their code.
    """

    def __init__(
        self,
        learner: Learner,
        adversary: Adversary,
        splits: Splits,
        approved: Sequence[Found],
        learning_rate: float | None,
        rng: random.Random,
        progress: Progress,
    ) -> None:
        self.found = list(approved)
        self._learner, self._adversary, self._splits = learner, adversary, splits
        self._trainer = Trainer(learner, learning_rate)
        self._rng, self._progress = rng, progress

    def run(self, count: int, rows_per_round: int) -> list[Round]:
        """Leaves the learner with the best weights. Round 0, the model as it came, competes too."""
        distinct = shuffle_distinct(self._splits.training, self._rng)
        targets = cycle(distinct)
        start = self._assess(findings=0)
        rounds = [start]
        kept = first = self._trainer.snapshot()

        def best() -> Round:
            # On few validation rows many rounds tie, and the latest has seen the most attacks.
            return max(reversed(rounds), key=lambda each: _merit(each, start))

        for number in range(1, count + 1):
            attacked = list(islice(targets, min(rows_per_round, len(distinct))))
            victim = self._learner.victim()
            found = self._adversary.find(victim, attacked, f"Round {number}: attacking")
            self.found += found
            self._train(victim, f"Round {number}: training")
            with self._trainer.averaged():
                self._trainer.mix_in(first, _SHARE_OF_START)
                rounds.append(latest := self._assess(len(found)))
                if best() is latest:
                    kept = self._trainer.snapshot()
            self._progress.say(
                f"Round {number}: {len(found)} findings in {len(attacked)} rows; validation "
                f"accuracy {latest.clean_accuracy:.1%} (at first {start.clean_accuracy:.1%}), "
                f"under swaps {latest.accuracy_under_swaps:.1%} ({start.accuracy_under_swaps:.1%})"
            )
        self._trainer.restore(kept)
        best().kept = True
        return rounds

    def _train(self, victim: WhiteBoxVictim, title: str) -> None:
        findings = {edited.input: edited for _, edited in self.found}
        examples = [*self._splits.training, *findings.values()]
        for batch in self._progress.bar(draw_batches(examples, self._rng), title):
            self._trainer.step(partial(self._loss, batch, self._swapped(victim, batch)))

    def _loss(self, batch: Sequence[Example], swapped: Sequence[Example]) -> Tensor:
        # Both versions draw the same dropout, so that the swaps make the difference between them.
        with torch.random.fork_rng():
            clean = self._learner.logits(inputs_of(batch))
        edited = self._learner.logits(inputs_of(swapped))
        drift = nn.functional.kl_div(
            edited.log_softmax(1), clean.log_softmax(1), reduction="batchmean", log_target=True
        )
        return label_loss(clean, batch) + _CONSISTENCY * drift

    def _swapped(self, victim: WhiteBoxVictim, examples: Sequence[Example]) -> list[Example]:
        spaces = [self._adversary.quick_space(example.row) for example in examples]
        max_change = self._adversary.settings.max_change
        return harmful_versions(victim, examples, spaces, max_change, self._rng)

    def _assess(self, findings: int) -> Round:
        victim = self._learner.victim()
        clean = under_swaps = 0
        for batch in draw_batches(self._splits.validation, random.Random(0)):
            right = are_right(victim.score(inputs_of(batch)), batch)
            swapped = self._swapped(victim, batch)
            clean += right.sum()
            under_swaps += (right & are_right(victim.score(inputs_of(swapped)), batch)).sum()
        rows = len(self._splits.validation)
        return Round(
            findings=findings, clean_accuracy=clean / rows, accuracy_under_swaps=under_swaps / rows
        )


def _merit(candidate: Round, start: Round) -> float:
    excess = start.clean_accuracy - candidate.clean_accuracy - _CLEAN_TOLERANCE
    return candidate.accuracy_under_swaps - _CLEAN_PRICE * max(0.0, excess)
