"""The one reader of every table that users hand in, and the writer of those they open."""

import bz2
import codecs
import csv
import gzip
import io
import json
import lzma
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import IO, Any

import webencodings

from wordflip.delimited import (
    column_key,
    count_named,
    find_header,
    has_columns,
    is_blank,
    read_delimited,
)
from wordflip.errors import InputError
from wordflip.pretrained import first_line

Record = dict[str, Any]

MAX_FILE_BYTES = 512 * 2**20
MAX_LINES = 5_000_000
_DECOMPRESSORS: Mapping[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_OTHER_FORMATS = (".xls", ".ods", ".numbers", ".arrow", ".tar", ".tgz", ".zst", ".xml", ".html")
_JSON_OBJECTS = re.compile(r'\s*(\[\s*)?\{\s*"')


def read_table(
    path: str | Path,
    expected: Collection[str] = ("text",),
    *,
    encoding: str | None = None,
    sheet: str | None = None,
) -> list[Record]:
    """A file's rows, keyed by `column_key` of their headers, without the wholly empty ones.

    `expected` names columns that may be there, by which a header is told from a title above it.
    Cells of CSV and TSV are strings; those of other formats keep their types, with None for none.
    """
    expected = {column_key(name) for name in expected}
    try:
        content, suffix = _unpack(Path(path).expanduser())
        if suffix in (".xlsx", ".xlsm"):
            return _under_header(_read_sheet(content, sheet, expected))
        if suffix in (".parquet", ".pq"):
            return tidy_records(_read_parquet(content))
        if suffix in _OTHER_FORMATS:
            raise InputError(f"{suffix} files are not read; save it as .xlsx or .csv")
        text = _decode(content, encoding)
        del content
        return _read_text(text, suffix, expected)
    except Exception as error:  # Each library has its own errors for a damaged file.
        cause = getattr(error, "strerror", None) or first_line(error).rstrip(".")
        raise InputError(f"Cannot read {path}: {cause}.") from error


def tidy_records(records: Iterable[Mapping[Any, Any]]) -> list[Record]:
    """Records as `read_table` gives them: keys normalised, and the wholly empty ones dropped."""
    keys: dict[tuple[Any, ...], list[str]] = {}
    tidy = []
    for record in records:
        if not _is_empty(list(record.values()), len(record)):
            names = tuple(record)
            if names not in keys:
                keys[names] = _column_keys(names)
            tidy.append(dict(zip(keys[names], record.values(), strict=True)))
    return tidy


def write_csv(path: str | Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """Write rows for a spreadsheet: UTF-8 that Excel recognises, and no text run as a formula."""
    rows = list(rows)
    columns = list(dict.fromkeys(name for row in rows for name in row))
    with Path(path).open("w", encoding="utf-8-sig", newline="") as file:
        # With all text quoted, a spreadsheet that splits on ";" cannot start a cell inside one.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_defuse, columns))
        writer.writerows([_defuse(row.get(name)) for name in columns] for row in rows)


def _defuse(cell: Any) -> Any:
    """OWASP's guard against CSV injection: a leading apostrophe makes a cell plain text."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def _unpack(path: Path) -> tuple[bytes, str]:
    """The file's content and the suffix that names its format, after any decompression."""
    _check_size(path.stat().st_size)
    suffix = path.suffix.lower()
    if suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            names = [
                member.filename
                for member in archive.infolist()
                if not member.is_dir() and not PurePath(member.filename).name.startswith(".")
            ]
            if len(names) != 1:
                raise InputError(f"it holds {len(names)} files; unpack it and name one of them")
            with archive.open(names[0]) as member:
                return _read_bounded(member), PurePath(names[0]).suffix.lower()
    with _DECOMPRESSORS.get(suffix, open)(path, "rb") as file:
        inner = PurePath(path.stem).suffix.lower() if suffix in _DECOMPRESSORS else suffix
        return _read_bounded(file), inner


def _read_bounded(file: IO[bytes]) -> bytes:
    content = io.BytesIO()
    while chunk := file.read(2**20):
        content.write(chunk)
        _check_size(content.tell())
    return content.getvalue()


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"it holds more than the limit of {MAX_FILE_BYTES // 2**20} MiB; split it into parts"
        )


def _check_lines(count: int) -> None:
    if count > MAX_LINES:
        raise InputError(f"it has more than the limit of {MAX_LINES:,} lines; split it into parts")


def _decode(content: bytes, encoding: str | None) -> str:
    """By the byte-order mark, else as named, else as UTF-8. A code page is never guessed."""
    try:
        named = webencodings.Encoding(encoding, codecs.lookup(encoding or "utf-8"))
        text, _ = webencodings.decode(content, named, errors="strict")
    except (LookupError, TypeError, AssertionError) as error:
        raise InputError(f"--encoding '{encoding}' is not a known text encoding") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"line {line} is not {(encoding or error.encoding).upper()} text; name the file's "
            "encoding, such as --encoding cp1252 for a CSV from Excel on Western Windows"
        ) from error
    if "\0" in text[:8]:
        raise InputError("it is not UTF-8 text; name its encoding, such as --encoding utf-16-le")
    return str(text).lstrip("\ufeff")


def _read_text(text: str, suffix: str, expected: Collection[str]) -> list[Record]:
    _check_lines(max(text.count("\n"), text.count("\r")))
    if suffix in (".json", ".jsonl", ".ndjson") or _JSON_OBJECTS.match(text):
        return tidy_records(_read_json(text))
    if suffix in (".csv", ".tsv", ".tab") or has_columns(text, expected):
        return _under_header(read_delimited(text, expected, "," if suffix == ".csv" else "\t"))
    lines = io.StringIO(text, newline=None)
    return [{"text": line.removesuffix("\n")} for line in lines if line.strip()]


def _under_header(rows: Sequence[Sequence[Any]]) -> list[Record]:
    """Records from rows of cells, of which the first is the header."""
    header, *body = rows or [[]]
    width = max((place + 1 for place, name in enumerate(header) if not is_blank(name)), default=0)
    keys = _column_keys(header[:width])
    records: list[Record] = []
    for row in body:
        if not all(map(is_blank, row[width:])):
            raise InputError(
                f"row {len(records) + 1} below the header has more cells than the header's "
                f"{width} ({', '.join(keys)}); name each column, and put a text that holds "
                "the separator in quotes"
            )
        if not _is_empty(row, width) and row != header:  # Joined files repeat their header.
            records.append(dict(zip(keys, [*row, *[""] * width], strict=False)))
    return records


def _is_empty(cells: Sequence[Any], width: int) -> bool:
    """In a table of texts alone, a cell that is there but blank is an empty text, not a gap."""
    return all(cell is None if width == 1 else is_blank(cell) for cell in cells)


def _column_keys(names: Sequence[Any]) -> list[str]:
    keys = [
        f"column_{place}" if is_blank(name) else column_key(name)
        for place, name in enumerate(names, start=1)
    ]
    if len(set(keys)) < len(keys):
        twice = next(key for key in keys if keys.count(key) > 1)
        raise InputError(f"two columns are named '{twice}'; rename one")
    return keys


def _read_json(text: str) -> list[Mapping[str, Any]]:
    """One JSON document, or many in a row as in JSON Lines."""
    decoder = json.JSONDecoder(strict=False)
    documents = []
    position = 0
    while position < len(text):
        if text[position].isspace():
            position += 1
            continue
        try:
            document, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(f"line {error.lineno} is not valid JSON ({error.msg})") from error
        documents.append(document)
    items = _json_items(documents[0]) if len(documents) == 1 else documents
    if not all(isinstance(item, str | dict) for item in items):
        raise InputError('each row must be a text or an object such as {"text": ..., "label": ...}')
    return [{"text": item} if isinstance(item, str) else item for item in items]


def _json_items(document: Any) -> list[Any]:
    """The rows of a list, of a list wrapped in an object, or of columns as pandas writes them."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if {"columns", "data"} <= document.keys():
        return [dict(zip(document["columns"], row, strict=False)) for row in document["data"]]
    if values and all(isinstance(value, dict) for value in values):
        if all(key.isdigit() for key in document):
            return values
        return [{name: cells.get(row) for name, cells in document.items()} for row in values[0]]
    for wrapper in ("data", "rows", "records", "items", "examples"):
        if isinstance(document.get(wrapper), list):
            return list(document[wrapper])
    if values and all(isinstance(value, list) for value in values):
        if len(values) == 1 and all(isinstance(item, dict) for item in values[0]):
            return list(values[0])
        if len(set(map(len, values))) > 1:
            raise InputError(f"its lists ({', '.join(document)}) differ in length")
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return [document]


def _read_parquet(content: bytes) -> list[Record]:
    from pyarrow import BufferReader, parquet

    file = parquet.ParquetFile(BufferReader(content))
    _check_lines(file.metadata.num_rows)
    records: list[Record] = []
    size = 0
    # In small batches, since repeated values are stored once and grow only as they are read.
    for batch in file.iter_batches(batch_size=256):
        size += batch.nbytes
        _check_size(size)
        records += batch.to_pylist()
    return records


def _read_sheet(content: bytes, sheet: str | None, expected: Collection[str]) -> list[list[Any]]:
    """The rows from the header on, of the named sheet or of the only one with such a table."""
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        _check_size(sum(member.file_size for member in archive.infolist()))
    pages = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
    tables = [
        rows[find_header(rows, expected) :]
        for page in pages
        if (sheet is None or column_key(page.title) == column_key(sheet))
        and (rows := list(_filled_rows(page)))
    ]
    fitting = [rows for rows in tables if count_named(rows[0], expected)] or tables
    if len(fitting) > 1 or (sheet is not None and not fitting):
        titles = ", ".join(page.title for page in pages)
        raise InputError(f"choose one of its sheets ({titles}) with --sheet")
    return fitting[0] if fitting else []


def _filled_rows(page: Any) -> Iterator[list[Any]]:
    from openpyxl.utils.escape import unescape

    def value(cell: Any) -> Any:
        if cell.data_type == "e":  # Such as #N/A.
            return None
        return unescape(cell.value) if isinstance(cell.value, str) else cell.value

    page.reset_dimensions()  # Programs declare sizes that are too small, or a million rows.
    for cells in page.iter_rows():
        if not all(is_blank(cell.value) for cell in cells):
            yield [value(cell) for cell in cells]
