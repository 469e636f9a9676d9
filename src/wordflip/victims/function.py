"""A Python function as the model under test."""

import hashlib
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from wordflip.victims.answers import AnsweringVictim
from wordflip.victims.base import Input, Probabilities
from wordflip.victims.settings import ModelSettings


class FunctionVictim(AnsweringVictim):
    """Calls a function with a list of texts or pairs, and reads one answer for each."""

    def __init__(
        self,
        function: Callable[[list[Any]], Any],
        settings: ModelSettings,
        name: str | None = None,
    ) -> None:
        super().__init__(name or getattr(function, "__name__", type(function).__name__), settings)
        self._function = function

    def score(self, inputs: Sequence[Input]) -> Probabilities:
        return self.read(self._function(list(inputs)), len(inputs))

    def fingerprint(self) -> str:
        try:
            source = inspect.getsource(self._function)
        except (OSError, TypeError):
            source = self.name
        return hashlib.sha256(source.encode()).hexdigest()
