"""The errors that users are meant to read."""

import importlib
from types import ModuleType


class InputError(ValueError):
    """Something that the user can mend. The message is one sentence naming the cause; exit 2."""


class ModelAnswerError(InputError):
    """The model answered in a form that cannot be read as a classification. Ends the run."""


class ModelUnavailableError(InputError):
    """The model cannot be asked at all (refused key, server gone). Ends the run, resumably."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"This needs the '{extra}' extra: in your wordflip checkout, "
            f'run pip install ".[{extra}]"'
        ) from error
