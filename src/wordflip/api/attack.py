"""`wordflip.attack`: from a model and data to a run folder."""

import hashlib
import json
import os
import re
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from importlib.metadata import version
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from wordflip.api.inputs import data_or_text
from wordflip.api.run import Run
from wordflip.engine.attacker import Attacker
from wordflip.engine.measures import Measures
from wordflip.engine.preflight import draw_sample, preflight, refuse_changed_model
from wordflip.engine.ray_workers import RayWorkers
from wordflip.engine.settings import FREE_TO_CHANGE, Settings
from wordflip.errors import InputError
from wordflip.report.html import render_report
from wordflip.report.progress import say_interrupted, watch
from wordflip.runs.data import load_rows
from wordflip.runs.folder import MANIFEST, REPORT, SUMMARY, RunFolder
from wordflip.runs.records import Manifest, Record
from wordflip.runs.row import Row
from wordflip.runs.summary import Summary, summarise
from wordflip.victims.loading import load_victim

_PACKAGES = ("wordflip", "numpy", "torch", "transformers", "lemminflect")


def attack(
    model: Any,
    data: Any = None,
    *,
    text: str | None = None,
    out: str | Path | None = None,
    progress: bool = False,
    **options: Any,
) -> Run:
    """Search each row of `data` for the smallest word changes that flip `model`.

    `options` are those of `wordflip attack`, with underscores. With `out`, the run is kept in that
    folder and the same call continues it; `{id}` there stands for a name made from the model, data
    and settings. Without it, nothing is left on disk. Bad input raises `InputError`.
    """
    settings = Settings.resolve(options)
    rows = load_rows(data_or_text(data, text), settings)
    measures = Measures(settings)
    attacker = Attacker(load_victim(model, settings, settings.device), settings)
    workers = RayWorkers(model, attacker) if settings.workers > 1 or settings.ray_address else None
    manifest = _describe(attacker, rows, data)
    job = _Job(attacker, workers, rows[: settings.limit], manifest, measures, progress)
    if out is None:
        with TemporaryDirectory(prefix="wordflip-") as scratch:
            folder = RunFolder(Path(scratch))
            return Run(manifest, job.run_in(folder, report=False), None, list(folder.records()))
    folder = RunFolder(Path(str(out).replace("{id}", _run_id(manifest))))
    try:
        return Run(manifest, job.run_in(folder, report=True), folder.path)
    except KeyboardInterrupt:
        if progress:
            say_interrupted(folder.path)
        raise


@dataclass
class _Job:
    attacker: Attacker
    workers: RayWorkers | None
    rows: Sequence[Row]
    manifest: Manifest
    measures: Measures
    progress: bool

    def run_in(self, folder: RunFolder, report: bool) -> Summary:
        with folder.locked():
            earlier = folder.earlier_manifest(self.manifest, FREE_TO_CHANGE)
            measured_before = earlier.measured_by if earlier else {}
            self.manifest.measured_by = self.measures.added_to(measured_before)
            pending = self._pending_rows(folder, earlier)
            try:
                self._attack(pending, folder)
                with folder.appending() as append:
                    for record in self.measures.complete(folder.records()):
                        append(record)
            except BaseException:
                # What is done so far stays readable, unless nothing is or the disk is what failed.
                with suppress(InputError):
                    self._conclude(folder, report)
                raise
            return self._conclude(folder, report)

    def _pending_rows(self, folder: RunFolder, earlier: Manifest | None) -> list[Row]:
        done = {record.row for record in folder.records() if record.outcome != "error"}
        rows = self.rows
        if earlier and len(done) == self.manifest.rows:
            self.manifest.screened_out = earlier.screened_out
            rows = []
        elif size := self.attacker.settings.sample:
            rows, self.manifest.screened_out = draw_sample(self.attacker, rows, size)
        else:
            # On finished rows too, so that it settles just what it would in an unbroken run.
            preflight(self.attacker, rows, all_may_fail=earlier is not None)
        refuse_changed_model(self.attacker, folder.records(), folder.path)
        if earlier and rows and self.attacker.settings.sample:
            # A row that failed in an earlier draw may now turn out not to belong.
            folder.tidy({row.index for row in rows})
        return [row for row in rows if row.index not in done]

    def _attack(self, pending: list[Row], folder: RunFolder) -> None:
        with closing(self._records(pending)) as records:
            # Bad input often shows on the first rows. It must not claim the folder.
            first = list(islice(records, 1))
            folder.discard_conclusions()
            folder.write_document(MANIFEST, self.manifest)
            with folder.appending() as append:
                for record in chain(first, records):
                    append(record)

    def _records(self, pending: list[Row]) -> Generator[Record, None, None]:
        total = self.manifest.rows
        with watch(total, total - len(pending), shown=self.progress) as count:
            for record in (self.workers or self.attacker).attack(pending):
                yield record
                count(record)

    def _conclude(self, folder: RunFolder, report: bool) -> Summary:
        manifest = folder.manifest()
        folder.tidy()
        summary = summarise(folder.records(), manifest)
        if report:
            folder.write_document(SUMMARY, summary)
            folder.write(REPORT, render_report(manifest, summary, folder.records))
        return summary


def _describe(attacker: Attacker, rows: Sequence[Row], data: Any) -> Manifest:
    settings, builder = attacker.settings, attacker.services.builder
    # Rows past the limit count too, so that it may rise; but a sample is drawn from within it.
    relevant = rows[: settings.limit] if settings.sample else rows
    contents = (
        [row.text, row.context, row.label, sorted((row.substitutes or {}).items())]
        for row in relevant
    )
    return Manifest(
        model=attacker.victim.name,
        data=os.fspath(data) if isinstance(data, str | os.PathLike) else "given directly",
        lexicon=builder.description,
        settings=settings.for_manifest(),
        fingerprints={
            "model": attacker.victim.fingerprint(),
            "data": _digest(contents),
            "lexicon": builder.fingerprint(),
        },
        versions={package: version(package) for package in _PACKAGES},
        rows=settings.sample or len(rows[: settings.limit]),
        labelled=any(row.label is not None for row in rows),
    )


def _run_id(manifest: Manifest) -> str:
    fixed = {key: value for key, value in manifest.settings.items() if key not in FREE_TO_CHANGE}
    name = re.sub(r"\W+", "-", manifest.model.rstrip("/").rpartition("/")[2])[:24].strip("-")
    return f"{name}-{_digest([fixed, manifest.fingerprints])[:8]}"


def _digest(values: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for value in values:
        digest.update(json.dumps(value, sort_keys=True).encode())
    return digest.hexdigest()
