"""How a model is reached and how its answers are read."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from wordflip.errors import InputError


class ModelSettings(BaseModel):
    """Everything about a model that its `SPEC` does not say."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    labels: tuple[str, ...] | None = Field(
        None, description="Class names, in order, for a model that gives numbers; an LLM's choices."
    )
    scores: Literal["auto", "logits"] = Field(
        "auto",
        description="Say 'logits' if the model's numbers are logits, whatever they look like.",
    )
    api: Literal["huggingface", "simple", "openai"] | None = Field(
        None, description="A URL's wire format: huggingface, or openai if --llm-model is given."
    )
    llm_model: str | None = Field(None, description="The model's name at an OpenAI-compatible URL.")
    prompt: str | None = Field(
        None,
        description="An LLM's prompt, with {text} or {premise} and {hypothesis}, and {labels}.",
    )
    max_tokens: int = Field(32, ge=1, description="The longest reply asked of an LLM.")
    api_key_env: str | None = Field(
        None, description="The name of the environment variable that holds the URL's key."
    )
    concurrency: int = Field(32, ge=1, le=256, description="The most requests in flight at once.")
    rate_limit: float | None = Field(
        None, gt=0, allow_inf_nan=False, description="The most requests a second, retries included."
    )
    timeout: float = Field(
        60.0, gt=0, allow_inf_nan=False, description="Seconds to wait for one answer."
    )
    retries: int = Field(4, ge=0, le=20, description="How often a failed request is sent again.")

    @field_validator("labels", mode="before")
    @classmethod
    def _names(cls, labels: Any) -> Any:
        if labels is None:
            return None
        items = labels.split(",") if isinstance(labels, str) else labels
        names = tuple(str(item).strip() for item in items)
        if len(names) < 2 or "" in names or len(set(map(str.casefold, names))) < len(names):
            raise ValueError("give at least two different names, such as negative,positive")
        return names

    def names_for(self, classes: Sequence[str]) -> list[str]:
        """What to call the classes of a model that has names or numbers of its own for them."""
        if self.labels is None or not classes:
            return list(self.labels or classes)
        if len(self.labels) != len(classes):
            raise InputError(f"--labels needs one name for each of: {', '.join(classes)}.")
        # The model's own names, given in another order, must not swap its classes.
        same = {name.casefold() for name in self.labels} == {name.casefold() for name in classes}
        return list(classes if same else self.labels)
