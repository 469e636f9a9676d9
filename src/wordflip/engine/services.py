"""Everything costly that rows share: the victim, the space builder and the judge."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from wordflip.engine.builders import GuidedBuilder, OpenBuilder, choose_builder
from wordflip.engine.scheduler import Service
from wordflip.engine.settings import Settings
from wordflip.errors import InputError
from wordflip.runs.row import Row
from wordflip.substitutes.space import Space
from wordflip.victims.base import Input, Probabilities, Victim, WhiteBoxVictim


class QueryCapReachedError(InputError):
    """The run has sent the model as many texts as it may."""


class Services:
    def __init__(self, victim: Victim, settings: Settings) -> None:
        self.victim = victim
        self.settings = settings
        self.builder = choose_builder(settings, victim.knows)
        self.sent = 0
        """Texts sent to the victim by this process, for whatever purpose."""

        batch_size = settings.batch_size or victim.batch_size
        self.score = Service(lambda inputs: self._ask(inputs, exact=True), batch_size)
        self.estimate = Service(lambda inputs: self._ask(inputs, exact=False), batch_size)
        self.spaces = Service(self._build_spaces, 32)

    @cached_property
    def gradients(self) -> Service:
        assert isinstance(self.victim, WhiteBoxVictim)
        return Service(self.victim.gradients, 32)

    @cached_property
    def fluency(self) -> Service:
        assert isinstance(self.builder, GuidedBuilder)
        return Service(self.builder.language.score, 32)

    @cached_property
    def suggestions(self) -> Service:
        assert isinstance(self.builder, OpenBuilder)
        return Service(self.builder.suggest, 32)

    @cached_property
    def judge(self) -> Service | None:
        level = self.settings.validity
        return None if level == "off" else Service(self.settings.make_judge(level).judge, 16)

    def _ask(self, inputs: list[Input], exact: bool) -> list[Probabilities]:
        cap = self.settings.max_queries
        if cap is not None and self.sent + len(inputs) > cap:
            raise QueryCapReachedError(
                f"The run stopped at --max-queries {cap}. Its finished rows are kept, and the same "
                "command continues it with as many again."
            )
        self.sent += len(inputs)
        scores = self.victim.score(inputs) if exact else self.victim.estimate(inputs)
        return list(np.asarray(scores))

    def _build_spaces(self, rows: Sequence[Row]) -> list[Space]:
        return self.builder.build(
            [row.text for row in rows],
            [row.substitutes for row in rows],
            [self.victim.visible_length(row.model_input(row.text), row.field) for row in rows],
        )
