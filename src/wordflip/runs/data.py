"""Users' data, in whatever form they have it, as rows."""

import json
import math
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from wordflip.delimited import column_key, is_blank
from wordflip.errors import InputError, import_extra
from wordflip.pretrained import first_line
from wordflip.runs.row import Row
from wordflip.tables import Record, read_table, tidy_records

MAX_TEXT_CHARACTERS = 250_000
HUB_PREFIX = "hf://"

# The names that need no option, best first.
USUAL_NAMES = {
    "text": ("text", "sentence"),
    "label": ("label", "labels", "gold_label", "class", "target", "sentiment"),
    "premise": ("premise", "sentence1"),
    "hypothesis": ("hypothesis", "sentence2"),
}
_TUPLE_COLUMNS = {1: ("text",), 2: ("text", "label"), 3: ("premise", "hypothesis", "label")}


class DataSettings(BaseModel):
    """Where in the data the texts and labels are."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    text_column: str | None = Field(None, description="The column of texts.")
    label_column: str | None = Field(
        None, description="The column of labels, or 'none' to use the model's own answers."
    )
    premise_column: str | None = Field(None, description="The first field of a pair.")
    hypothesis_column: str | None = Field(None, description="The second field of a pair.")
    edit: Literal["hypothesis", "premise"] = Field(
        "hypothesis", description="Which field of a pair is edited."
    )
    encoding: str | None = Field(None, description="A text file's encoding, such as cp1251.")
    sheet: str | None = Field(None, description="The sheet of a workbook that has several.")
    split: str | None = Field(None, description="The split of a Hugging Face data set.")


def load_rows(data: Any, settings: DataSettings, limit: int | None = None) -> list[Row]:
    """The first `limit` rows of a file, an `hf://` data set, a list, a frame or a `Dataset`."""
    return load_records(data, settings, limit)[0]


def load_records(
    data: Any, settings: DataSettings, limit: int | None = None
) -> tuple[list[Row], list[Record]]:
    """The rows, and beside each its record with every column, keyed by `column_key`."""
    records = _read(data, settings, limit)
    if not records:
        source = data if isinstance(data, str | os.PathLike) else "The data"
        raise InputError(f"{source} has no rows.")
    columns = choose_columns(records, settings)
    records = records[:limit]
    rows = [_row(index, record, columns, settings) for index, record in enumerate(records)]
    return rows, records


def choose_columns(records: Sequence[Record], settings: DataSettings) -> dict[str, str]:
    """The column for each role: `text` or `premise` and `hypothesis`, and `label` if it exists."""
    present = list(dict.fromkeys(name for record in records for name in record))
    listing = ", ".join(repr(name[:40]) for name in present[:30])
    named = _named_columns(settings)
    for role, name in named.items():
        if name not in present:
            raise InputError(f"--{role}-column '{name}' is not among the columns: {listing}.")
    free = [name for name in present if name not in named.values()]
    found = {
        role: name
        for role, names in USUAL_NAMES.items()
        for name in reversed(names)
        if name in free
    } | named

    pair = {"premise", "hypothesis"}
    if "text" in named and pair & named.keys():
        raise InputError("Give --text-column, or the two columns of a pair, but not both.")
    is_pair = "text" not in named and bool(pair <= found.keys() or pair & named.keys())
    roles = sorted(pair) if is_pair else ["text"]
    if missing := [role for role in roles if role not in found]:
        raise InputError(
            f"No column is named '{missing[0]}': choose one of {listing} with "
            f"--{missing[0]}-column, and the labels with --label-column."
        )
    if settings.edit == "premise" and not is_pair:
        raise InputError("--edit premise needs pairs, but this data has single texts.")
    if "label" in found and not _ignores_labels(settings):
        roles.append("label")
    return {role: found[role] for role in roles}


def cell_text(cell: Any) -> str:
    """A cell as it was typed: a whole number that was stored as a float loses its `.0`."""
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _ignores_labels(settings: DataSettings) -> bool:
    return column_key(settings.label_column or "") == "none"


def _named_columns(settings: DataSettings) -> dict[str, str]:
    names = {role: getattr(settings, f"{role}_column") for role in USUAL_NAMES}
    if _ignores_labels(settings):
        del names["label"]
    return {role: column_key(name) for role, name in names.items() if name is not None}


def _read(data: Any, settings: DataSettings, limit: int | None) -> list[Record]:
    if isinstance(data, str) and data.startswith(HUB_PREFIX):
        data = _download(data.removeprefix(HUB_PREFIX))
    if isinstance(data, str | os.PathLike):
        usual = [name for names in USUAL_NAMES.values() for name in names]
        expected = [*usual, *_named_columns(settings).values()]
        return read_table(
            os.fspath(data), expected, encoding=settings.encoding, sheet=settings.sheet
        )
    if _is_a(data, "datasets", "DatasetDict", "IterableDatasetDict"):
        data = _choose_split(data, settings.split)
    if _is_a(data, "datasets", "Dataset", "IterableDataset"):
        return tidy_records(_with_class_names(data, limit))
    if _is_a(data, "pandas", "DataFrame", "Series"):
        data = data.astype(object).where(data.notna(), None)
        if data.ndim == 2:
            return tidy_records(data.to_dict("records"))
    if isinstance(data, Mapping | bytes) or not isinstance(data, Iterable):
        raise InputError(
            "The data must be a path, a list of texts, tuples or dicts, a pandas frame or a "
            f"Hugging Face data set, not {type(data).__name__}."
        )
    # An item of a list keeps its place even if it is empty, so that results line up with the list.
    return [_item_record(index, item) for index, item in enumerate(islice(data, limit))]


def _is_a(data: Any, module: str, *classes: str) -> bool:
    """`isinstance`, without importing a heavy library that the caller has not."""
    library = sys.modules.get(module)
    return any(isinstance(data, getattr(library, name, ())) for name in classes)


def _download(name: str) -> Any:
    """Every split of `NAME` or `NAME:CONFIGURATION`."""
    datasets = import_extra("datasets", "datasets")
    try:
        return datasets.load_dataset(*name.split(":", 1))
    except Exception as error:
        raise InputError(f"Cannot load the data set '{name}': {first_line(error)}") from error


def _choose_split(splits: Mapping[str, Any], split: str | None) -> Any:
    if split is None and len(splits) == 1:
        return next(iter(splits.values()))
    if split is None or split not in splits:
        raise InputError(f"Choose one of the data set's splits ({', '.join(splits)}) with --split.")
    return splits[split]


def _with_class_names(dataset: Any, limit: int | None) -> Iterable[Record]:
    features = dataset.features or {}
    classes = {name: kind.names for name, kind in features.items() if hasattr(kind, "names")}
    for record in islice(dataset.with_format(None), limit):
        for name, names in classes.items():
            if record[name] in range(len(names)):  # -1 marks a row without a label.
                record[name] = names[record[name]]
        yield record


def _item_record(index: int, item: Any) -> Record:
    if isinstance(item, str) or not cell_text(item):
        return {"text": item}
    if isinstance(item, Mapping):
        return {column_key(name): cell for name, cell in item.items()}
    cells = list(item) if isinstance(item, Iterable) else []
    if len(cells) == 2 and isinstance(cells[0], tuple | list):
        cells = [*cells[0], cells[1]]
    if len(cells) not in _TUPLE_COLUMNS:
        raise InputError(
            f"Row {index} must be a text, (text, label), (premise, hypothesis, label) or a dict."
        )
    return dict(zip(_TUPLE_COLUMNS[len(cells)], cells, strict=True))


def _row(index: int, record: Record, columns: Mapping[str, str], settings: DataSettings) -> Row:
    cells = {role: _cell(index, name, record.get(name)) for role, name in columns.items()}
    label = cells.get("label")
    if label and label.removesuffix(".0").lstrip("-").isdecimal():
        label = label.removesuffix(".0")  # pandas writes 1.0 in a column that has gaps.
    substitutes = _substitutes(index, record.get("substitutes"))
    if "text" in cells:
        return Row(index, cells["text"], label, substitutes=substitutes)
    if settings.edit == "premise":
        return Row(index, cells["premise"], label, cells["hypothesis"], 0, substitutes)
    return Row(index, cells["hypothesis"], label, cells["premise"], 1, substitutes)


def _cell(index: int, column: str, cell: Any) -> str:
    if (
        isinstance(cell, Iterable)
        and not isinstance(cell, str)
        and getattr(cell, "shape", None) != ()
    ):
        raise InputError(
            f"Row {index} has a {type(cell).__name__} in '{column}', where one text or label "
            "must stand."
        )
    text = cell_text(cell.item() if hasattr(cell, "item") else cell)
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"Row {index} has {len(text):,} characters in '{column}', over the limit of "
            f"{MAX_TEXT_CHARACTERS:,}; shorten or remove it."
        )
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"Row {index} has half of a character ({text[error.start]!a}) in '{column}', "
            "as when an emoji is cut in two; remove it."
        ) from error
    return text


def _substitutes(index: int, cell: Any) -> dict[int, tuple[str, ...]] | None:
    if is_blank(cell):
        return None
    try:
        given = json.loads(cell) if isinstance(cell, str) else cell
        # Parquet and Arrow fill in None for the positions that only other rows have.
        space = {int(place): words for place, words in dict(given).items() if words is not None}
        if not any(isinstance(words, str) for words in space.values()) and all(
            isinstance(word, str) for words in space.values() for word in words
        ):
            return {place: tuple(words) for place, words in space.items()}
    except (ValueError, TypeError):
        pass
    raise InputError(
        f"The substitutes of row {index} must map positions to lists of words, "
        'as in {"2": ["fine", "nice"]}.'
    )
