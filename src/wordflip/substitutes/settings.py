"""The options that decide which edits are allowed."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, InstanceOf, field_serializer

from wordflip.substitutes.candidates import Source

SourceName = Literal["mixed", "sememe", "synonym", "embedding", "given"]


class EmbeddingLimits(NamedTuple):
    """Alzantot et al. (2018): N nearest words within δ, of which a language model keeps K."""

    neighbours: int
    max_squared_distance: float
    keep: int


EMBEDDING_LIMITS = {
    "strict": EmbeddingLimits(neighbours=8, max_squared_distance=0.5, keep=4),
    "relaxed": EmbeddingLimits(neighbours=20, max_squared_distance=1.0, keep=10),
}


class SpaceSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    substitutes: SourceName | InstanceOf[Source] = "mixed"
    """Where substitutes come from. `mixed` is every lexical source together."""
    lexicon: str = "builtin"
    """The sememes: `builtin`, `hownet`, or the path of a file in one of HowNet's formats."""
    validity: Literal["strict", "standard", "off"] = "standard"
    protect: tuple[str, ...] = ()
    """Words that are never edited, in any case or inflection."""
    fit_model: str | None = None
    """The masked language model that judges whether a substitute fits its context."""
    vocabulary: str | None = None
    """Substitutes must be in this word list (a path), or known to the victim (`model`)."""
    vectors: str | None = None
    """For `embedding`: `counter-fitted`, `glove` or a path. By default, the shipped vectors."""
    neighbours: Literal["strict", "relaxed"] = "strict"
    """For `embedding`: which of the paper's two settings applies."""
    device: str | None = None

    @field_serializer("substitutes")
    def _name_source(self, source: SourceName | Source) -> str:
        return source if isinstance(source, str) else type(source).__name__

    @property
    def embedding_limits(self) -> EmbeddingLimits:
        return EMBEDDING_LIMITS[self.neighbours]
