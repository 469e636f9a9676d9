"""Findings as files for other programs."""

import filecmp
import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from wordflip.errors import InputError
from wordflip.report.wording import confidence
from wordflip.runs.records import Record


def export(path: str | Path, write: Callable[[Path], object]) -> Path:
    """Put what `write` makes at `path`. A file there that says anything else is never touched."""
    path = Path(path).expanduser()
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a new file.")
    with TemporaryDirectory(prefix="wordflip-") as scratch:
        write(draft := Path(scratch) / "draft")
        if path.exists() and path.stat().st_size:
            if filecmp.cmp(draft, path, shallow=False):
                return path
            raise InputError(f"{path} exists already; choose a new file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("rb") as source, path.open("wb") as target:
            shutil.copyfileobj(source, target)
    return path


def export_text(path: str | Path, pieces: Iterable[str]) -> Path:
    def write(draft: Path) -> None:
        with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
            file.writelines(pieces)

    return export(path, write)


def flat_row(record: Record) -> dict[str, Any]:
    """A record as one row of a table."""
    scored, flipped = record.original_scores is not None, record.outcome == "flipped"
    before = confidence(record.original_prediction, record.original_scores)
    after = confidence(record.adversarial_prediction, record.adversarial_scores)
    context = {"premise": record.premise, "hypothesis": record.hypothesis}
    return {
        "row": record.row,
        "outcome": record.outcome,
        "label": record.label,
        **{name: text for name, text in context.items() if text is not None},
        "original": record.original,
        "adversarial": record.adversarial,
        "changes": "; ".join(f"{edit.old} -> {edit.new}" for edit in record.edits),
        "original_prediction": record.original_prediction,
        "original_confidence": before if scored else None,
        "adversarial_prediction": record.adversarial_prediction,
        "adversarial_confidence": after if flipped else None,
        "changed_words": record.changed_words,
        "change_rate": record.change_rate,
        "queries": record.queries,
        "reason": record.reason,
        **record.measures,
    }


def training_lines(findings: Iterable[Record]) -> Iterator[str]:
    """Each distinct adversarial text with its true class, in the columns that `--data` reads."""
    seen = set()
    for record in findings:
        example = {"text": record.adversarial}
        if record.premise is not None:
            example = {"premise": record.premise, "hypothesis": record.adversarial}
        elif record.hypothesis is not None:
            example = {"premise": record.adversarial, "hypothesis": record.hypothesis}
        if (key := (*example.values(), record.label)) not in seen:
            seen.add(key)
            yield json.dumps({**example, "label": record.label, "source_row": record.row}) + "\n"
