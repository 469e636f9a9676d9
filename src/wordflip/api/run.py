"""The result of an attack."""

from functools import cached_property
from pathlib import Path
from typing import Self

from wordflip.runs.folder import RunFolder
from wordflip.runs.records import Manifest, Record
from wordflip.runs.summary import Summary, summarise


class Run:
    """A finished or interrupted attack: `results` per row, and their `summary`."""

    def __init__(
        self,
        manifest: Manifest,
        summary: Summary,
        folder: Path | None,
        results: list[Record] | None = None,
    ) -> None:
        self.manifest = manifest
        self.summary = summary
        self.folder = folder
        """None for a run that was given no `out` and lives in memory alone."""

        self._results = results

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        stored = RunFolder(Path(folder))
        manifest = stored.manifest()
        return cls(manifest, summarise(stored.records(), manifest), stored.path)

    @cached_property
    def results(self) -> list[Record]:
        """One record per row, in row order."""
        if self.folder is None:
            return self._results or []
        return list(RunFolder(self.folder).records())

    @property
    def findings(self) -> list[Record]:
        """The records of the rows that flipped."""
        return [record for record in self.results if record.outcome == "flipped"]
