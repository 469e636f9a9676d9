"""Find the smallest meaning-preserving word changes that flip a text classifier."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wordflip.api.attack import attack
    from wordflip.api.compare import compare
    from wordflip.api.harden import harden
    from wordflip.api.language import train_lm
    from wordflip.api.run import Run
    from wordflip.api.texts import augment, check, list_substitutes
    from wordflip.api.train import train
    from wordflip.api.transfer import transfer
    from wordflip.errors import InputError

__all__ = [
    "InputError",
    "Run",
    "attack",
    "augment",
    "check",
    "compare",
    "harden",
    "list_substitutes",
    "train",
    "train_lm",
    "transfer",
]

# Imported on first use, so that `import wordflip` and `wordflip --help` stay instant.
_HOMES = {
    "InputError": "errors",
    "Run": "api.run",
    "attack": "api.attack",
    "augment": "api.texts",
    "check": "api.texts",
    "compare": "api.compare",
    "harden": "api.harden",
    "list_substitutes": "api.texts",
    "train": "api.train",
    "train_lm": "api.language",
    "transfer": "api.transfer",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wordflip' has no attribute '{name}'")
    return getattr(import_module(f"wordflip.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
