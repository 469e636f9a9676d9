"""A Python function as the model under test."""

from collections.abc import Callable, Sequence
from typing import Any

from wordflip.victims.answers import AnsweringVictim
from wordflip.victims.base import Input, Probabilities
from wordflip.victims.fingerprints import code_of, digest
from wordflip.victims.settings import ModelSettings


class FunctionVictim(AnsweringVictim):
    """Calls a function with a list of texts or pairs, and reads one answer for each."""

    def __init__(
        self,
        function: Callable[[list[Any]], Any],
        settings: ModelSettings,
        name: str | None = None,
        identity: object = None,
    ) -> None:
        """`identity` is what the fingerprint is taken of, if not the function's own code."""
        super().__init__(name or getattr(function, "__name__", type(function).__name__), settings)
        self._function = function
        self._identity = identity

    def score(self, inputs: Sequence[Input]) -> Probabilities:
        return self.read(self._function(list(inputs)), len(inputs))

    def fingerprint(self) -> str:
        return digest(self._identity or code_of(self._function))
