"""From whatever users call their model to a `Victim`."""

import os
import re
from pathlib import Path
from typing import Any

from wordflip.errors import InputError
from wordflip.victims.base import Victim
from wordflip.victims.card import RECURRENT, Card
from wordflip.victims.fingerprints import sources_of
from wordflip.victims.function import FunctionVictim
from wordflip.victims.importing import import_object
from wordflip.victims.scikit import (
    PICKLE_SUFFIXES,
    SKOPS_SUFFIX,
    ScikitVictim,
    is_estimator,
    load_estimator,
)
from wordflip.victims.settings import ModelSettings

_IMPORTABLE = re.compile(r"(.+\.py|[\w.]+):([^\W\d][\w.]*)")
_HUB_ID = re.compile(r"\w[\w.-]*(/[\w.-]+)?")
_URL_OPTIONS = ("api", "llm_model", "prompt", "api_key_env", "rate_limit")


def load_victim(model: Any, settings: ModelSettings, device: str | None = None) -> Victim:
    """The victim for a `SPEC` or a live object. A live model stays on its own device."""
    if isinstance(model, str) and "://" in model:
        return _from_url(model, settings)
    for option in _URL_OPTIONS:
        if getattr(settings, option) is not None:
            raise InputError(f"--{option.replace('_', '-')} is for a model that is given as a URL.")
    if isinstance(model, str | os.PathLike):
        return _from_spec(str(model), settings, device)
    return _from_object(model, settings)


def _from_url(spec: str, settings: ModelSettings) -> Victim:
    from wordflip.victims.endpoint import parse_url
    from wordflip.victims.llm import LlmVictim
    from wordflip.victims.remote import HttpVictim

    url = parse_url(spec)
    for_llm = settings.llm_model is not None or settings.prompt is not None
    if for_llm and settings.api not in (None, "openai"):
        raise InputError(f"--llm-model and --prompt do not go with --api {settings.api}.")
    is_chat = url.path.rstrip("/").endswith("/chat/completions")
    if for_llm or settings.api == "openai" or (is_chat and settings.api is None):
        return LlmVictim(url, settings)
    return HttpVictim(url, settings)


def _from_spec(spec: str, settings: ModelSettings, device: str | None) -> Victim:
    path = Path(spec).expanduser()
    if not path.exists() and (found := _IMPORTABLE.fullmatch(spec)):
        return _from_import(spec, found[1], found[2], settings)
    if path.suffix == ".py":
        raise InputError(f"Name the function in that file too, as in --model {spec}:predict.")
    is_saved_estimator = path.suffix in (SKOPS_SUFFIX, *PICKLE_SUFFIXES)
    if path.is_file():
        if is_saved_estimator:
            return load_estimator(path, settings)
        raise InputError(
            f"{spec} is not a .skops, .joblib or .pkl file; name the model's folder, or a "
            "function that calls it (file.py:name)."
        )
    if not (spec and path.is_dir()) and (is_saved_estimator or not _HUB_ID.fullmatch(spec)):
        raise InputError(
            "The model is not an existing file or folder, a Hugging Face id, file.py:name or a "
            f"URL that starts with http(s)://{'' if set(spec) & set('@?') else f': {spec!r}'}."
        )
    if (card := Card.read(path)) and card.arch in RECURRENT:
        from wordflip.victims.recurrent import RecurrentVictim

        return _relabel(RecurrentVictim.load(path, card, device), settings)
    from wordflip.victims.huggingface import HuggingFaceVictim

    return _relabel(HuggingFaceVictim.load(str(path), device), settings)


def _from_import(spec: str, source: str, name: str, settings: ModelSettings) -> Victim:
    model, module = import_object(source, name)
    identity: list[Any] | None = None
    if (file := getattr(module, "__file__", None)) is not None:
        depth = module.__name__.count(".") + hasattr(module, "__path__")
        identity = [name, sources_of(Path(file), Path(file).parents[depth])]
    return _from_object(model, settings, spec, identity)


def _from_object(
    model: Any, settings: ModelSettings, name: str | None = None, identity: object = None
) -> Victim:
    if isinstance(model, Victim):
        return model
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class; give an instance of it or a function.")
    if getattr(model, "__name__", None) == "predict_proba" and hasattr(model, "__self__"):
        model = model.__self__ if is_estimator(model.__self__) else model
    if is_estimator(model):
        return ScikitVictim(model, settings, name, [identity, model])
    if type(model).__module__.startswith("transformers.pipelines"):
        return _from_pipeline(model, settings, name)
    if isinstance(model, tuple | list) and len(model) == 2:
        return _from_module(model, settings, name)
    if hasattr(model, "get_input_embeddings"):
        raise InputError("A transformers model needs its tokenizer: give (model, tokenizer).")
    if callable(model):
        return FunctionVictim(model, settings, name, identity)
    raise InputError(
        f"{name or 'The model'} is a {type(model).__name__}; give a function from a list of "
        "texts to answers, a scikit-learn or transformers pipeline, or (module, tokenizer)."
    )


def _from_pipeline(pipeline: Any, settings: ModelSettings, name: str | None) -> Victim:
    if not any(kind.__name__ == "TextClassificationPipeline" for kind in type(pipeline).__mro__):
        raise InputError(
            f"A {pipeline.task} pipeline is not a text classifier as it stands; wrap it in a "
            "function from a list of texts to answers."
        )
    return _from_module((pipeline.model, pipeline.tokenizer), settings, name)


def _from_module(pair: Any, settings: ModelSettings, name: str | None) -> Victim:
    module, tokenizer = sorted(pair, key=lambda part: not hasattr(part, "state_dict"))
    if not hasattr(module, "state_dict") or not hasattr(tokenizer, "get_vocab"):
        raise InputError(
            "A pair must be a torch module and a Hugging Face tokenizer; wrap anything else in "
            "a function from a list of texts to answers."
        )
    from wordflip.victims.huggingface import HuggingFaceVictim

    return _relabel(HuggingFaceVictim(module, tokenizer, name=name), settings)


def _relabel(victim: Victim, settings: ModelSettings) -> Victim:
    victim.labels = settings.names_for(victim.labels)
    return victim
