"""The object that `file.py:name` or `module:name` names."""

import hashlib
import importlib
import importlib.util
import sys
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from wordflip.errors import InputError
from wordflip.pretrained import first_line


def import_object(source: str, name: str) -> tuple[Any, ModuleType]:
    """The named object and its module, imported as if Python were started on or beside it."""
    is_file = source.endswith(".py")
    path = Path(source).expanduser().resolve()
    if is_file and not path.is_file():
        raise InputError(f"The model's file {source} does not exist.")
    make_importable(path.parent if is_file else Path.cwd())
    try:
        module = _run_file(path) if is_file else importlib.import_module(source)
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {first_line(error)}"
        raise InputError(f"Importing {source} failed with {cause}") from error
    try:
        return reduce(getattr, name.split("."), module), module
    except AttributeError as error:
        functions = [
            key
            for key, value in vars(module).items()
            if callable(value) and getattr(value, "__module__", None) == module.__name__
        ]
        raise InputError(
            f"{source} has no '{name}'; it defines: {', '.join(functions) or 'no function'}."
        ) from error


def make_importable(folder: Path) -> None:
    """The folder stays on the path, since a function may import its siblings when it is called."""
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    importlib.invalidate_caches()


def _run_file(path: Path) -> ModuleType:
    # Named after its path, so that two files called model.py do not take each other's place.
    name = f"_model_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
