"""`wordflip.compare`: runs side by side."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from wordflip.api.run import Reportable, Run
from wordflip.errors import InputError
from wordflip.report import comparison, wording
from wordflip.runs.records import Record

RunOrFolder = Run | str | Path


def compare(*runs: RunOrFolder | Sequence[RunOrFolder], **named: RunOrFolder) -> "Comparison":
    """Set runs, or their folders, beside the first. Those given by keyword go by that name."""
    listed = [
        run for each in runs for run in ([each] if isinstance(each, Run | str | Path) else each)
    ]
    opened: dict[str, Run] = {}
    for name, given in [*((None, run) for run in listed), *named.items()]:
        run = given if isinstance(given, Run) else Run.open(given)
        name = name or (run.folder and run.folder.resolve().name) or run.summary.model
        while name in opened:
            name = f"{name} ({len(opened) + 1})"
        opened[name] = run
    if len(opened) < 2:
        raise InputError("A comparison takes at least two runs.")
    return Comparison(opened)


class Comparison(Reportable):
    """`differences[name][figure]` is that run's figure minus the first run's, paired by row."""

    def __init__(self, runs: Mapping[str, Run]) -> None:
        self.runs = dict(runs)
        self.differences: dict[str, dict[str, comparison.Difference]] = {}
        self.warnings: list[str] = []
        (first_name, first), *others = runs.items()
        baseline = comparison.scorecard(first.records(), first.manifest)
        for name, run in others:
            card = comparison.scorecard(run.records(), run.manifest)
            self.differences[name] = comparison.paired_differences(baseline, card)
            if reasons := comparison.mismatches(first.manifest, run.manifest, (baseline, card)):
                self.warnings.append(
                    f"{first_name} and {name} are not comparable: {'; '.join(reasons)}."
                )
        self.comparable = not self.warnings
        for name, run in runs.items():
            self.warnings += [f"{name}: {warning}" for warning in run.summary.warnings]

    def records(self) -> Iterator[Record]:
        return (record for run in self.runs.values() for record in run.records())

    def digest(self) -> wording.Digest:
        first = next(iter(self.runs))
        tables = [comparison.side_by_side({name: run.summary for name, run in self.runs.items()})]
        tables += [
            comparison.differences_table(f"{name} minus {first}, on the rows they share", found)
            for name, found in self.differences.items()
            if found
        ]
        return wording.Digest([f"{len(self.runs)} runs compared"], self.warnings, tables, [])

    def _flat_rows(self) -> Iterator[dict[str, Any]]:
        return ({"run": name, **row} for name, run in self.runs.items() for row in run._flat_rows())

    def __repr__(self) -> str:
        warnings = "".join(f"; warning: {warning}" for warning in self.warnings)
        return f"<Comparison of {', '.join(self.runs)}{warnings}>"
