"""The result of an attack."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Self

from wordflip.report import wording
from wordflip.report.breakdown import Breakdown
from wordflip.report.exports import export, export_text, flat_row, training_lines
from wordflip.report.html import render_for_notebook, render_report
from wordflip.report.markdown import render_markdown
from wordflip.runs.folder import RunFolder
from wordflip.runs.records import Manifest, Record
from wordflip.runs.summary import Summary, summarise
from wordflip.tables import write_csv

_FINDINGS_SHOWN = 10


class Reportable(ABC):
    """What one run and several have in common. No export replaces a file that exists."""

    @abstractmethod
    def records(self) -> Iterator[Record]:
        """One at a time, however many there are."""

    @abstractmethod
    def digest(self) -> wording.Digest:
        """The short report."""

    def to_frame(self) -> Any:
        """A pandas frame with a line for every row, flipped or not."""
        import pandas

        return pandas.DataFrame(self._flat_rows())

    def to_csv(self, path: str | Path) -> Path:
        """Write the findings for a spreadsheet, which will run no text as a formula."""
        findings = (row for row in self._flat_rows() if row["outcome"] == "flipped")
        return export(path, lambda draft: write_csv(draft, findings))

    def to_jsonl(self, path: str | Path) -> Path:
        """Write the findings as training data: each adversarial text with its true class."""
        return export_text(path, training_lines(self._findings()))

    def to_markdown(self, path: str | Path | None = None) -> str:
        """The short report, which is also written to `path` if that is given."""
        markdown = render_markdown(self.digest())
        if path is not None:
            export_text(path, [markdown])
        return markdown

    def _repr_html_(self) -> str:
        return render_for_notebook(self.digest())

    def _findings(self) -> Iterator[Record]:
        return (record for record in self.records() if record.outcome == "flipped")

    def _flat_rows(self) -> Iterator[dict[str, Any]]:
        return map(flat_row, self.records())


class Run(Reportable):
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
        # Still the same folder after the working directory has changed.
        self._stored = None if folder is None else RunFolder(folder.absolute())

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        stored = RunFolder(Path(folder))
        manifest = stored.manifest()
        return cls(manifest, summarise(stored.records(), manifest), stored.path)

    @cached_property
    def results(self) -> list[Record]:
        """One record per row, in row order."""
        return list(self.records())

    @property
    def findings(self) -> list[Record]:
        """The records of the rows that flipped."""
        return [record for record in self.results if record.outcome == "flipped"]

    def records(self) -> Iterator[Record]:
        return self._stored.records() if self._stored else iter(self._results or [])

    def digest(self) -> wording.Digest:
        summary = self.summary
        lines = [
            wording.verdict(summary),
            f"Model: {summary.model}; {wording.conditions_line(summary)}",
            wording.outcomes_line(summary),
        ]
        if "robust" in summary.outcomes:
            lines.append(f"What robust means: {wording.OUTCOMES['robust']}")
        tables = [wording.figures_table(summary)]
        if (breakdown := Breakdown(self.records(), self.manifest)).is_telling:
            tables += [breakdown.classes(), breakdown.swaps()]
        findings = list(islice(self._findings(), _FINDINGS_SHOWN))
        return wording.Digest(lines, summary.warnings, tables, findings)

    def to_html(self, path: str | Path) -> Path:
        """Write the page that a run folder holds as report.html."""
        return export_text(path, render_report(self.manifest, self.summary, self.records))

    def __repr__(self) -> str:
        summary = self.summary
        parts = [
            f"{summary.flipped:,} of {wording.counted(summary.attacked, 'attacked row')} flipped"
        ]
        if summary.accuracy_under_attack is not None:
            parts.append(f"accuracy under attack {wording.percent(summary.accuracy_under_attack)}")
        parts += [f"{summary.lexicon}, validity {summary.validity}"]
        parts += [f"in {self.folder}"] if self.folder else []
        parts += [f"warning: {warning}" for warning in summary.warnings]
        return f"<Run of {summary.model}: {'; '.join(parts)}>"
