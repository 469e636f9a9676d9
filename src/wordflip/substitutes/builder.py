"""From texts to their spaces of allowed edits."""

from collections.abc import Callable, Sequence

from wordflip.substitutes.given import Given, given_space
from wordflip.substitutes.settings import SpaceSettings
from wordflip.substitutes.space import Space


class SpaceBuilder:
    def __init__(self, settings: SpaceSettings, knows: Callable[[str], bool] | None = None):
        self.settings = settings
        self.description = "given substitutes"

    def fingerprint(self) -> str:
        return "given"

    def build(
        self,
        texts: Sequence[str],
        given: Sequence[Given | None] | None = None,
        visible: Sequence[int | None] | None = None,
    ) -> list[Space]:
        protected = {word.casefold() for word in self.settings.protect}
        unset = [None] * len(texts)
        return [
            given_space(text, words, limit, lambda word: word.casefold() in protected)
            for text, words, limit in zip(texts, given or unset, visible or unset, strict=True)
        ]
