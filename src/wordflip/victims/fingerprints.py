"""Digests of models that are the same in every process, which those of pickles are not."""

import ast
import dis
import hashlib
import inspect
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np

_SCALARS = (str, bytes, bytearray, int, float, complex, type(None), np.generic, np.dtype)
_ADDRESSES = {"_stop_words_id"}  # scikit-learn's vectorizers keep an id() under this name.


def digest(value: object) -> str:
    """SHA-256 of a value's content: plain data, arrays, and objects by their state."""
    hashed = hashlib.sha256()
    for part in _parts(value, ()):
        hashed.update(b"%d:" % len(part))
        hashed.update(part)
    return hashed.hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sources_of(path: Path, root: Path) -> list[str]:
    """Digests of a Python file and of all that it imports, directly or not, from under `root`."""
    found = [path]
    for file in found:
        found += sorted(set(_local_imports(file, root)).difference(found))
    return [file_digest(file) for file in found]


def code_of(function: Any, callers: tuple[Any, ...] = ()) -> list[Any]:
    """A live callable's code, and the constants and own helper functions that it uses.

    Mutable state is left out: a cache or a count of calls does not make it another model.
    """
    if any(function is caller for caller in callers):
        return []
    callers = (*callers, function)
    if isinstance(function, partial):
        code, used = code_of(function.func, callers), [*function.args, *function.keywords.values()]
    elif inspect.ismethod(function):
        code, used = code_of(function.__func__, callers), []
    elif isinstance(function, FunctionType):
        code, used = [_source(function) or function.__code__], _values_used(function)
    else:
        code = [type(function).__qualname__, _source(type(function))]
        used = [getattr(function, "__wrapped__", None)]
    for value in used:
        if isinstance(value, str | int | float):
            code.append(value)
        elif isinstance(value, FunctionType | partial):
            code.append(code_of(value, callers))
    return code


def _source(definition: Any) -> str | None:
    try:
        return inspect.getsource(definition)
    except (OSError, TypeError, SyntaxError):  # Typed at a prompt, or compiled.
        return None


def _values_used(function: FunctionType) -> list[Any]:
    steps = list(dis.get_instructions(function))
    rebound = {step.argval for step in steps if step.opname in ("STORE_DEREF", "STORE_GLOBAL")}
    scope = {
        name: value
        for name in _names(function.__code__)
        if (value := function.__globals__.get(name)) is not None
        and getattr(value, "__module__", function.__module__) == function.__module__
    } | dict(inspect.getclosurevars(function).nonlocals)
    defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    return [*defaults, *(value for name, value in scope.items() if name not in rebound)]


def _names(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _local_imports(file: Path, root: Path) -> Iterator[Path]:
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, package = getattr(node, "level", 0), getattr(node, "module", None) or ""
            for alias in node.names:
                place = file.parents[level - 1] if level else root
                for step in f"{package}.{alias.name}".split("."):
                    place /= step
                    candidates = (Path(f"{place}.py"), place / "__init__.py")
                    yield from filter(Path.is_file, candidates)


def _parts(value: Any, parents: tuple[int, ...]) -> Iterator[bytes]:
    if isinstance(value, _SCALARS):
        yield repr(value.item() if isinstance(value, np.generic) else value).encode()
    elif isinstance(value, np.ndarray) and value.dtype.kind not in "OV":
        yield f"{value.dtype}{value.shape}".encode()
        yield value.tobytes()
    elif id(value) not in parents:
        yield b"("
        for member in _members(value):
            yield from _parts(member, (*parents, id(value)))
        yield b")"


def _members(value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        keys = sorted((key for key in value if key not in _ADDRESSES), key=str)
        return [member for key in keys for member in (key, value[key])]
    if isinstance(value, set | frozenset):
        return sorted(map(digest, value))
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, np.ndarray):  # Field by field, since records hold arbitrary padding.
        return [value[name] for name in value.dtype.names or ()] or [value.tolist()]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, FunctionType | partial):
        return code_of(value)
    if hasattr(value, "__qualname__") or inspect.ismodule(value):
        return [value.__name__]
    return [type(value).__qualname__, value.__getstate__()]
