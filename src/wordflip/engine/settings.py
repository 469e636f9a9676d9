"""Every option of an attack, checked and resolved once."""

import os
from collections.abc import Mapping
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, Field, PositiveInt, ValidationError, field_validator

from wordflip.engine.recipes import RECIPES, SNLI_TARGETS
from wordflip.errors import InputError
from wordflip.language.settings import LanguageSettings
from wordflip.quality.validity import Judge
from wordflip.runs.data import DataSettings
from wordflip.search import SEARCHES
from wordflip.search.protocol import Search
from wordflip.substitutes.settings import SpaceSettings
from wordflip.victims.settings import ModelSettings

Model = TypeVar("Model", bound=BaseModel)
Entry = TypeVar("Entry")

Measure = Literal["perplexity", "validity"]

FREE_TO_CHANGE = frozenset(
    {"workers", "ray_address", "batch_size", "device", "limit", "max_queries"}
    | {"concurrency", "rate_limit", "timeout", "retries", "api_key_env"}
    | {"measure", "perplexity_model", "grammar"}
)
"""Settings that change no result, so that a run may be continued with others."""


class JudgeSettings(BaseModel):
    meaning_model: str | None = None
    fluency_model: str | None = None
    device: str | None = None

    def make_judge(self, level: Literal["standard", "strict"]) -> Judge:
        return Judge(level, self.meaning_model, self.fluency_model, self.device)


class Settings(DataSettings, ModelSettings, SpaceSettings, JudgeSettings, LanguageSettings):
    recipe: str = "default"
    search: str | Search = "bayes"
    set: dict[str, Any] = {}
    """The search's own settings."""

    budget: PositiveInt | None = None
    max_change: float = Field(0.25, gt=0, le=1)
    cap_afterwards: bool = False
    """The papers' rule: search without a cap, then count a flip over it as a failure."""

    target: str | None = Field(None, min_length=1)
    target_map: dict[str, str] = {}
    label_map: dict[str, str] = {}
    seed: int = 0
    steer: bool | None = None
    """Guide the search by a cheap copy of a local model. By default, as the search prefers."""

    limit: PositiveInt | None = None
    sample: PositiveInt | None = None
    min_words: PositiveInt | None = None
    max_words: PositiveInt | None = None

    max_checks: PositiveInt = 12
    """Validity checks per row."""

    measure: tuple[Measure, ...] = ()
    perplexity_model: str = "openai-community/gpt2"
    grammar: str | None = None

    workers: PositiveInt = 1
    ray_address: str | None = None
    batch_size: PositiveInt | None = None
    max_queries: PositiveInt | None = None

    @classmethod
    def resolve(cls, options: Mapping[str, Any]) -> Self:
        """The options that are not None, over their recipe and the search's defaults."""
        given = {name: value for name, value in options.items() if value is not None}
        recipe = _look_up(RECIPES, given.get("recipe", "default"), "recipe")
        merged = recipe | given
        if merged.get("search") == recipe.get("search"):
            merged["set"] = recipe.get("set", {}) | _as_mapping(given.get("set", {}), "--set")
        elif "set" not in given:
            merged.pop("set", None)
        settings = validate(cls, merged)
        if settings.target is not None and settings.target_map:
            raise InputError("Give --target or --target-map, not both.")
        if (settings.min_words or 0) > (settings.max_words or float("inf")):
            raise InputError("--min-words is above --max-words.")
        search = settings.make_search()
        steer = search.steerable if settings.steer is None else settings.steer
        budget = settings.budget or search.default_budget
        return settings.model_copy(
            update={"set": search.model_dump(mode="json"), "budget": budget, "steer": steer}
        )

    def make_search(self) -> Search:
        if isinstance(self.search, Search):
            return validate(type(self.search), self.search.model_dump() | self.set, "--set ")
        return validate(_look_up(SEARCHES, self.search, "search"), self.set, "--set ")

    def for_manifest(self) -> dict[str, Any]:
        stored = self.model_dump(mode="json", exclude={"search", "grammar", "ray_address"})
        name = self.search if isinstance(self.search, str) else type(self.search).__name__
        return {"search": name, **stored}

    @field_validator("set", mode="before")
    @classmethod
    def _read_set(cls, value: Any) -> Any:
        return {key.replace("-", "_"): item for key, item in _as_mapping(value, "--set").items()}

    @field_validator("label_map", "target_map", mode="before")
    @classmethod
    def _read_labels(cls, value: Any) -> Any:
        if value == "snli":
            return SNLI_TARGETS
        pairs = _as_mapping(value.split(",") if isinstance(value, str) else value, "A label map")
        return {str(old): str(new) for old, new in pairs.items()}

    @field_validator("target", mode="before")
    @classmethod
    def _read_target(cls, value: Any) -> Any:
        return str(value) if isinstance(value, int) else value

    @field_validator("measure", "protect", mode="before")
    @classmethod
    def _read_one(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value


def validate(model: type[Model], options: Mapping[str, Any], prefix: str = "--") -> Model:
    """Build a settings model, from the options that are not None; complain in one sentence."""
    given = {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value
        for name, value in options.items()
        if value is not None
    }
    try:
        return model.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0]) if problem["loc"] else ""
        option = prefix + (name.replace("_", "-") if prefix == "--" else name)
        if problem["type"] != "extra_forbidden":
            raise InputError(f"{option} {problem['input']!r}: {problem['msg']}.") from None
        known = ", ".join(model.model_fields) or "none"
        raise InputError(f"{option} is not a setting here; there are: {known}.") from None


def _look_up(table: Mapping[str, Entry], name: str, kind: str) -> Entry:
    if name not in table:
        raise InputError(f"There is no {kind} '{name}'; choose from {', '.join(table)}.")
    return table[name]


def _as_mapping(value: Any, what: str) -> dict[Any, Any]:
    """A mapping, from one or from KEY=VALUE strings."""
    if isinstance(value, Mapping):
        return dict(value)
    pairs = [str(item).partition("=") for item in ([value] if isinstance(value, str) else value)]
    for key, equals, _ in pairs:
        if not equals:
            raise InputError(f"{what} takes KEY=VALUE, not '{key}'.")
    return {key.strip(): item.strip() for key, _, item in pairs}
