"""Edited texts that people have approved: the source of Zang et al.'s Sem+P* (2020, §5.2)."""

from pathlib import Path
from typing import Any

from wordflip.errors import InputError
from wordflip.quality.rating_stats import majority
from wordflip.quality.study import ORIGINAL, _Key, _read_answers
from wordflip.runs.data import DataSettings, cell_text, load_records
from wordflip.runs.row import Row


def load_approved(source: Any, settings: DataSettings) -> list[tuple[Row, str]]:
    """Originals and their edited texts, from a study's folder or a table as `check` takes it."""
    if isinstance(source, str | Path) and Path(source).is_dir():
        return _from_study(Path(source))
    rows, records = load_records(source, settings)
    edited = [cell_text(record.get("edited")) for record in records]
    # Without its original, an edited copy of a held-out row could not be told from a new text.
    if not all(edited) or rows[0].label is None:
        raise InputError(
            "Every row of --examples needs the original text, its label, and the approved "
            "version in a column named 'edited'."
        )
    return list(zip(rows, edited, strict=True))


def _from_study(folder: Path) -> list[tuple[Row, str]]:
    """The findings to which most raters gave the true label."""
    try:
        key = _Key.model_validate_json((folder / "key.json").read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(
            f"--examples takes a table or a folder from `study export`, and {folder} has no "
            "readable key.json."
        ) from error
    items = key.items["validity"]
    originals = {item.example: item.text for item in items.values() if ORIGINAL in item.systems}
    rated = [(items[name], given) for name, given in _read_answers(folder, key, "validity").items()]
    approved = [
        (
            Row(
                item.row,
                originals[item.example],
                item.label,
                item.premise,
                field=int(item.premise is not None),
            ),
            item.text,
        )
        for item, given in rated
        if ORIGINAL not in item.systems and majority(given) == item.label.strip().casefold()
    ]
    if not approved:
        raise InputError(f"In {folder}, no finding has its label confirmed in validity.csv yet.")
    return approved
