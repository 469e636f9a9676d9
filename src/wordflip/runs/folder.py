"""The run folder, which is both the result and the checkpoint."""

import json
import os
import re
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from wordflip.errors import InputError
from wordflip.runs.records import FORMAT_VERSION, Document, Manifest, Record

MANIFEST, RESULTS, SUMMARY, REPORT = "run.json", "results.jsonl", "summary.json", "report.html"

_ROW_NUMBER = re.compile(rb'\{"row": (\d+),')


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
        """In row order, one at a time. Safe while another process is writing the run."""
        if (self.path / RESULTS).exists():
            with (self.path / RESULTS).open("rb") as file:
                offsets = self._index(file)[0]
                for row in sorted(offsets):
                    yield self._read(file, offsets[row])

    @contextmanager
    def appending(self) -> Iterator[Callable[[Record], None]]:
        """A function that stores a record at once. A half-written last line is cut off first."""
        with self._writing():
            with (self.path / RESULTS).open("a+b") as whole:
                whole.truncate(self._index(whole)[1])
            # Unbuffered, so that closing it has nothing left to fail on.
            file = (self.path / RESULTS).open("ab", buffering=0)

        def append(record: Record) -> None:
            line = _line(record).encode()
            with self._writing():
                while line:
                    line = line[file.write(line) :]

        with file:
            yield append

    def tidy(self, rows: Container[int] | None = None) -> None:
        """Leave one line per row, in row order; with `rows`, for those alone."""
        kept = (record for record in self.records() if rows is None or record.row in rows)
        self.write(RESULTS, map(_line, kept))

    def discard_conclusions(self) -> None:
        """Before records change, so that a killed run leaves no figures that are out of date."""
        for name in (SUMMARY, REPORT):
            (self.path / name).unlink(missing_ok=True)

    def write_document(self, name: str, document: Document) -> None:
        self.write(name, [json.dumps(document.model_dump(), indent=2), "\n"])

    def write(self, name: str, pieces: Iterable[str]) -> None:
        """Replace a file whole or not at all, even if the power fails."""
        partial = self.path / f".{name}.partial"
        with self._writing():
            try:
                with partial.open("w", encoding="utf-8", errors="replace", newline="") as file:
                    file.writelines(pieces)
                    file.flush()
                    os.fsync(file.fileno())
                partial.replace(self.path / name)
            finally:
                partial.unlink(missing_ok=True)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot write to {self.path} ({error.strerror}). Finished rows are kept; once "
                "that is mended, the same command continues the run."
            ) from error

    def _index(self, file: BinaryIO) -> tuple[dict[int, int], int]:
        """Where each row's last record starts, and where the whole lines end."""
        offsets: dict[int, int] = {}
        end = file.seek(0)
        while (line := file.readline()).endswith(b"\n"):
            if found := _ROW_NUMBER.match(line):
                offsets[int(found[1])] = end
            elif line.strip():
                offsets[self._read(file, end).row] = end
            end += len(line)
        return offsets, end

    def _read(self, file: BinaryIO, offset: int) -> Record:
        file.seek(offset)
        try:
            return Record.model_validate(json.loads(file.readline()))
        except ValueError as error:
            file.seek(0)
            number = file.read(offset).count(b"\n") + 1
            raise InputError(
                f"Line {number} of {self.path / RESULTS} is damaged; delete it and its row is "
                "redone."
            ) from error


def _line(record: Record) -> str:
    # ASCII escapes keep a record on one line for every reader, whatever its text holds.
    return json.dumps(record.model_dump()) + "\n"
