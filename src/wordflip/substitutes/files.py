"""Opening the lexicons, vectors and word lists that users name."""

import bz2
import gzip
import hashlib
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from wordflip.errors import InputError

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_UNREADABLE = (OSError, EOFError, ValueError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def existing_path(name: str, option: str, *known_names: str) -> Path:
    path = Path(name).expanduser()
    if not name or not path.exists():
        raise InputError(
            f"{option} must be {', '.join(known_names)} or a path, and '{name}' does not exist."
        )
    return path


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns whatever a damaged or foreign file raises into one sentence that names it."""
    try:
        yield
    except InputError:
        raise
    except _UNREADABLE as error:
        raise InputError(f"Cannot read '{path}': {error}") from error


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """UTF-8 text, plain or compressed. Of a zip archive, the largest member."""
    with reading(path), ExitStack() as stack:
        if path.suffix == ".zip":
            archive = stack.enter_context(zipfile.ZipFile(path))
            binary = archive.open(max(archive.infolist(), key=lambda member: member.file_size))
        else:
            binary = _OPENERS.get(path.suffix, open)(path, "rb")
        yield stack.enter_context(io.TextIOWrapper(binary, encoding="utf-8-sig"))


def file_digest(path: Path) -> str:
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
