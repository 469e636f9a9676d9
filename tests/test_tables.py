import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile

import openpyxl
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordflip import tables
from wordflip.errors import InputError
from wordflip.tables import read_table, write_csv

TEXTS = ["Café, it\u2019s good; really", "NA", "null", "007", "  lead", '"Dull" they said', "a\nb"]
RECORDS = [{"text": text, "label": f"class{place % 2}"} for place, text in enumerate(TEXTS)]
FRAME = pandas.DataFrame(RECORDS)
CSV = FRAME.to_csv(index=False)


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ("text", "label"), **options)

    return write_and_read


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


SHEET = [["Text", "Label"], *FRAME.to_numpy().tolist()]
FILES = {
    "plain.csv": CSV,
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf16.csv": CSV.encode("utf-16"),
    "utf16-big-endian.csv": f"\ufeff{CSV}".encode("utf-16-be"),
    "windows.CSV": FRAME.to_csv(index=False, lineterminator="\r\n"),
    "semicolons.csv": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "titled.csv": "Reviews; exported, today\n,\n\n" + CSV + ",\n\n",
    "headers.csv": CSV.replace("text,label", " TEXT ,Label "),
    "fenced.csv": f"```csv\n{CSV}```\n",
    "joined.csv": FRAME[:2].to_csv(index=False) + FRAME[2:].to_csv(index=False),
    "pandas.tsv": FRAME.to_csv(index=False, sep="\t"),
    "all-quoted.tsv": FRAME.to_csv(index=False, sep="\t", quoting=csv.QUOTE_ALL),
    "excel-unicode.txt": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "packed.csv.bz2": bz2.compress(CSV.encode()),
    "packed.jsonl.xz": lzma.compress(FRAME.to_json(orient="records", lines=True).encode()),
    "packed.zip": zipped(**{"in/data.csv": CSV, "__MACOSX/._data.csv": "junk"}),
    "lines.json": FRAME.to_json(orient="records", lines=True) + "\n\n",
    "unnamed": FRAME.to_json(orient="records", lines=True),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "lists.json": json.dumps(FRAME.to_dict("list")),
    **{f"{o}.json": FRAME.to_json(orient=o) for o in ("records", "columns", "index", "split")},
    "data.parquet": FRAME.to_parquet(),
    "book.xlsx": workbook(notes=[["Read me"]], reviews=[["A title"], [], *SHEET, [], [" "]]),
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_clean_result(read, name):
    assert read(name, FILES[name]) == RECORDS


@pytest.mark.parametrize(
    "texts",
    [
        ['"Dull" they said', "fine"],
        ['"A whole quotation"', "fine"],
        ['"Well, yes"', "well, no"],
        ['"never closed', "fine"],
        ['"opens here', "between", 'closes here"'],
        ['" tokenised quote "', 'a 12 " record'],
    ],
)
def test_bare_quotes_in_tsv_are_text(read, texts):
    content = "text\tlabel\n" + "".join(f"{text}\t1\n" for text in texts)
    assert read("glue.tsv", content) == [{"text": text, "label": "1"} for text in texts]


def test_excel_quotes_commas_even_between_tabs(read):
    records = read("excel.txt", 'text\tlabel\r\n"Well, yes"\t1\r\nno\t0\r\n')
    assert [record["text"] for record in records] == ["Well, yes", "no"]


# A cell with both a tab and a line break can be, byte for byte, two rows with bare quotes.
CELLS = st.text('ab ,;"\n', max_size=8) | st.text('ab ,;"\t', max_size=8)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(CELLS, min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_is_read_back(tmp_path_factory, texts, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("text", "n"), *((t, 1) for t in texts)])
    assert [record["text"] for record in read_table(path)] == texts


def test_one_column_and_plain_lines_keep_their_separators(read):
    expected = [{"text": "Text, however; is hard"}, {"text": " NA\u2028b"}]
    assert read("one.csv", "text\nText, however; is hard\n NA\u2028b\n") == expected
    assert read("lines.txt", "Text, however; is hard\r\n\r\n NA\u2028b") == expected
    assert read("typed.csv", 'text, label\n"a, b", 1\n') == [{"text": "a, b", "label": "1"}]


def test_an_empty_text_that_was_written_on_purpose_is_kept(read):
    expected = [{"text": ""}, {"text": "  "}]
    assert read("texts.csv", 'text\n""\n\n  \n') == expected
    assert read("texts.jsonl", '{"text": ""}\n{}\n{"text": "  "}') == expected


def test_a_code_page_is_named_rather_than_guessed(read):
    with pytest.raises(InputError, match=r"line 2 is not UTF-8.*--encoding cp1252"):
        read("excel.csv", CSV.encode("cp1252"))
    for encoding in ("cp1252", "mac_roman", "utf-16-le"):
        assert read("excel.csv", CSV.encode(encoding), encoding=encoding) == RECORDS


def test_sheets_are_chosen_by_name_and_error_cells_are_empty(read):
    book = workbook(train=SHEET, test=[SHEET[0], ["a_x000D_\nb", "#N/A"]])
    with pytest.raises(InputError, match=r"train, test\) with --sheet"):
        read("two.xlsx", book)
    assert read("two.xlsx", book, sheet="Test") == [{"text": "a\r\nb", "label": None}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("commas.csv", "text,label\nok,1\ngood, really,1\n", "row 2 below the header has more"),
        ("open.csv", 'Title\ntext,label\nok,1\n"open,1\nnext,0\n', "quotes from line 4"),
        ("twice.csv", "text,Text\na,b\n", "two columns are named 'text'"),
        ("wide.csv", CSV.encode("utf-16-le").replace(b"\xe9", b"e"), "--encoding utf-16-le"),
        ("cut.jsonl", '{"text": "a"}\n{"text": "b', "line 2 is not valid JSON"),
        ("numbers.json", "[1, 2]", "each row must be"),
        ("cut.csv.gz", gzip.compress(CSV.encode())[:-20], "ended before"),
        ("two.zip", zipped(a="", b=""), "holds 2 files"),
        ("old.xls", "", "save it as .xlsx"),
        ("fake.xlsx", CSV, "not a zip file"),
        ("fake.parquet", CSV, "not a parquet file"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 15 else "",
)
def test_damaged_files_are_refused_with_the_cause(read, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(name, content)


def test_limits_hold_after_decompression(read, monkeypatch):
    monkeypatch.setattr(tables, "MAX_FILE_BYTES", 2**20)
    monkeypatch.setattr(tables, "MAX_LINES", 1000)
    large = "text\n" + "a" * 2**21
    for name, content in {
        "large.csv": large,
        "large.csv.gz": gzip.compress(large.encode()),
        "large.zip": zipped(data=large),
        "large.xlsx": zipped(sheet=large),
        "large.parquet": pandas.DataFrame({"text": ["a" * 4096] * 512}).to_parquet(),
        "long.txt": "a\n" * 1001,
    }.items():
        with pytest.raises(InputError, match="more than the limit of"):
            read(name, content)


def test_written_tables_open_as_text_in_a_spreadsheet(tmp_path):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1+1"]
    path = tmp_path / "out.csv"
    write_csv(path, [*({"text": text} for text in formulas), {"text": "é;=1", "score": -0.5}])
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    assert '"é;=1",-0.5' in path.read_text(encoding="utf-8")
    assert [row["text"] for row in read_table(path)] == [*(f"'{t}" for t in formulas), "é;=1"]
