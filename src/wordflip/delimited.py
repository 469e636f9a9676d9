"""CSV and TSV text into rows of cells: which separator, where the header is, what quotes mean."""

import csv
import io
from collections.abc import Collection, Sequence
from itertools import islice
from typing import Any

from wordflip.errors import InputError

SEPARATORS = "\t,;|"
HEADER_SEARCH_ROWS = 30
_NO_SEPARATOR = "\x1f"


def column_key(name: object) -> str:
    """A header as it is compared: `" Review Text"` and `review-text` are both `review_text`."""
    return "_".join(str(name).replace("-", " ").casefold().split())


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def find_header(rows: Sequence[Sequence[Any]], expected: Collection[str]) -> int:
    """The header's index: the row that names most expected columns, else the first full one."""
    rows = rows[:HEADER_SEARCH_ROWS]
    named = [count_named(row, expected) for row in rows]
    filled = [sum(not is_blank(cell) for cell in row) for row in rows]
    if any(named):
        return named.index(max(named))
    return next((index for index, count in enumerate(filled) if count >= min(2, max(filled))), 0)


def has_columns(text: str, expected: Collection[str]) -> bool:
    """Whether a text file is a table rather than one text per line."""
    lines = [line for line in _first_lines(text) if line.strip()]
    if all("\t" in line.strip() for line in lines):
        return True
    for separator in SEPARATORS:
        named = [count_named(_split_loosely(line, separator), expected) for line in lines]
        # "id,text" is a header, but "Text, however, is hard" is a sentence.
        if max(named) > 1 or (named[0] and " " not in lines[0].strip()):
            return True
    return False


def read_delimited(text: str, expected: Collection[str], usual: str) -> list[list[str]]:
    """The rows from the header on. `usual` is the separator that the file's name suggests."""
    lines = _first_lines(text)
    if not lines:
        return []

    def header_under(separator: str) -> tuple[tuple[int, int], str, int]:
        rows = [_split_loosely(line, separator) for line in lines]
        start = find_header(rows, expected)
        return (count_named(rows[start], expected), len(rows[start])), separator, start

    (_, width), separator, start = max(
        map(header_under, usual + SEPARATORS), key=lambda found: found[0]
    )
    header = lines[start]
    body = text[sum(map(len, lines[:start])) :]
    if start and lines[start - 1].startswith("```"):  # Copied from Markdown, fence and all.
        body = body.rstrip().removesuffix("```")
    if width == 1:
        # With one column, a comma or semicolon can only be part of the text.
        separator = usual if usual == "\t" else _NO_SEPARATOR
    padded = width > 1 and header.count(f"{separator} ") == width - 1

    limit = csv.field_size_limit(max(len(text), 1))
    try:
        if separator == "\t":
            return _read_tabbed(body, width, start)
        return _read_quoted(body, separator, start, padded)
    finally:
        csv.field_size_limit(limit)


def _first_lines(text: str) -> list[str]:
    return list(islice(io.StringIO(text[:1_000_000], newline=""), HEADER_SEARCH_ROWS))


def _split_loosely(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])


def count_named(row: Sequence[Any], expected: Collection[str]) -> int:
    return len({column_key(cell) for cell in row}.intersection(expected))


def _read_quoted(body: str, separator: str, skipped: int, padded: bool = False) -> list[list[str]]:
    reader = csv.reader(_lines(body), delimiter=separator, skipinitialspace=padded, strict=True)
    rows = []
    line = 0
    try:
        for row in reader:
            rows.append(row)
            line = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"the quotes from line {skipped + line + 1} on do not pair up; "
            'put such a text in quotes and double each quote inside it ("")'
        ) from error
    return rows


def _lines(text: str) -> io.TextIOWrapper:
    # StringIO would hold four bytes per character.
    return io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")


def _read_tabbed(body: str, width: int, skipped: int) -> list[list[str]]:
    """Quotes are text in GLUE's TSV, but syntax in that of pandas, R and Excel."""
    literal = list(csv.reader(_lines(body), delimiter="\t", quoting=csv.QUOTE_NONE))
    if '"' not in body:
        return literal
    try:
        quoted = _read_quoted(body, "\t", skipped)
    except InputError:
        return literal
    if list(map(len, quoted)) != list(map(len, literal)):
        # Quotes that span whole, well-formed rows are two stray ones rather than a pair.
        whole_rows = width > 1 and all(len(row) in (0, width) for row in literal)
        return literal if whole_rows and not _doubles_its_quotes(literal) else quoted
    return quoted if _quoted_by_a_program(literal) else literal


def _doubles_its_quotes(rows: list[list[str]]) -> bool:
    cells = [cell for row in rows for cell in row if '"' in cell]
    return any('""' in cell for cell in cells) and all(
        cell.startswith('"') or cell.endswith('"') for cell in cells
    )


def _quoted_by_a_program(rows: list[list[str]]) -> bool:
    """Programs quote every text, or just the cells that need it (for Excel, those with commas)."""
    if any(cell.startswith('"') for cell in rows[0]):
        return True
    cells = [cell for row in rows for cell in row]
    quoted = [cell for cell in cells if cell.startswith('"')]
    bare = [cell for cell in cells if not cell.startswith('"')]
    if any('"' in cell for cell in bare):
        return False
    if any('""' in cell for cell in quoted):
        return True
    return all("," in cell for cell in quoted) and not any("," in cell for cell in bare)
