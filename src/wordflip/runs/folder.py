"""The run folder, which is both the result and the checkpoint."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import ValidationError

from wordflip.errors import InputError
from wordflip.runs.records import FORMAT_VERSION, Document, Manifest, Record

MANIFEST, RESULTS, SUMMARY, REPORT = "run.json", "results.jsonl", "summary.json", "report.html"


class RunFolder:
    """Records are appended as rows finish. Of several for one row, the last holds."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only writer. The system lifts the lock if the process dies."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file; --out needs a folder.")
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / ".lock").acquire(blocking=False)
        except Timeout:
            raise InputError(f"Another run is writing to {self.path}.") from None
        with lock:
            yield

    def manifest(self) -> Manifest:
        path = self.path / MANIFEST
        if not path.is_file():
            raise InputError(f"{self.path} is not a run folder: it has no {MANIFEST}.")
        try:
            stored = json.loads(path.read_bytes())
            if stored["format_version"] <= FORMAT_VERSION:
                return Manifest.model_validate(stored)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged, or was not written by wordflip.") from error
        raise InputError(f"{self.path} was written by a newer wordflip; upgrade to open it.")

    def earlier_manifest(self, new: Manifest, may_differ: Collection[str]) -> Manifest | None:
        """The manifest of the run that `new` continues, if any. Refuses any other content."""
        if not any((self.path / name).exists() for name in (MANIFEST, RESULTS, SUMMARY, REPORT)):
            return None
        old = self.manifest()
        # A setting that a later release added is taken to match.
        differences = [
            f"{name} was {old.settings[name]!r} and is now {value!r}"
            for name, value in new.settings.items()
            if name not in may_differ and old.settings.get(name, value) != value
        ] or [
            f"the {name} is not the same"
            for name, value in new.fingerprints.items()
            if old.fingerprints.get(name) != value
        ]
        if not differences and new.rows < old.rows:
            differences = [f"it has {old.rows} rows, and --limit may only rise"]
        if differences:
            raise InputError(
                f"{self.path} holds another run ({'; '.join(differences)}). Choose another --out."
            )
        return old

    def records(self) -> Iterator[Record]:
        """In row order, one at a time."""
        offsets = self._index()[0]
        if offsets:
            with (self.path / RESULTS).open("rb") as file:
                for row in sorted(offsets):
                    file.seek(offsets[row])
                    yield _parse(file.readline())

    @contextmanager
    def appending(self) -> Iterator[Callable[[Record], None]]:
        """A function that stores a record at once. A half-written last line is cut off first."""
        intact = self._index()[1]
        with (self.path / RESULTS).open("ab") as file:
            file.truncate(intact)

            def append(record: Record) -> None:
                file.write(_line(record).encode())
                file.flush()

            yield append

    def tidy(self) -> None:
        """Leave one line per row, in row order."""
        self.write(RESULTS, map(_line, self.records()))

    def write_document(self, name: str, document: Document) -> None:
        self.write(name, [json.dumps(document.model_dump(), indent=2), "\n"])

    def write(self, name: str, pieces: Iterable[str]) -> None:
        """Replace a file whole or not at all."""
        partial = self.path / f".{name}.partial"
        try:
            with partial.open("w", encoding="utf-8", errors="replace", newline="") as file:
                file.writelines(pieces)
            partial.replace(self.path / name)
        finally:
            partial.unlink(missing_ok=True)

    def _index(self) -> tuple[dict[int, int], int]:
        """Where each row's last record starts, and where the whole lines end."""
        path = self.path / RESULTS
        offsets: dict[int, int] = {}
        end = 0
        if path.exists():
            with path.open("rb") as file:
                for number, line in enumerate(file, 1):
                    if not line.endswith(b"\n"):
                        break
                    try:
                        offsets[_parse(line).row] = end
                    except (ValueError, ValidationError) as error:
                        raise InputError(
                            f"Line {number} of {path} is damaged; delete it and its row is redone."
                        ) from error
                    end += len(line)
        return offsets, end


def _line(record: Record) -> str:
    # ASCII escapes keep a record on one line for every reader, whatever its text holds.
    return json.dumps(record.model_dump()) + "\n"


def _parse(line: bytes) -> Record:
    stored: Any = json.loads(line)
    return Record.model_validate(stored)
