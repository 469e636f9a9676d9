"""From whatever users call their model to a `Victim`."""

import re
from pathlib import Path
from typing import Any

from wordflip.errors import InputError
from wordflip.victims.base import Victim
from wordflip.victims.function import FunctionVictim
from wordflip.victims.importing import import_object
from wordflip.victims.settings import ModelSettings

_IMPORTABLE = re.compile(r"(.+\.py|[\w.]+):([\w.]+)")


def load_victim(model: Any, settings: ModelSettings, device: str | None = None) -> Victim:
    """The victim for a `SPEC` or a live object."""
    if isinstance(model, Victim):
        return model
    if isinstance(model, str | Path):
        if found := _IMPORTABLE.fullmatch(str(model)):
            return FunctionVictim(import_object(found[1], found[2])[0], settings, str(model))
        from wordflip.victims.huggingface import HuggingFaceVictim

        return HuggingFaceVictim.load(str(model), device)
    if callable(model):
        return FunctionVictim(model, settings)
    raise InputError(f"A {type(model).__name__} cannot be used as a model.")
