import json
import lzma
import subprocess
import sys

import datasets
import numpy as np
import pandas
import pytest

from wordflip.errors import InputError
from wordflip.runs.data import MAX_TEXT_CHARACTERS, DataSettings, load_records, load_rows
from wordflip.runs.row import Row


def load(data, limit=None, **options):
    return load_rows(data, DataSettings(**options), limit)


@pytest.mark.parametrize(
    "data",
    [
        [("NA", 1), ("", 0), ("007", None)],
        [("NA", np.int64(1)), (None, np.float32(0)), ("007", float("nan"))],
        [{"Text": "NA", "label": "1.0"}, {"label": 0}, {"text": "007"}],
        pandas.DataFrame({"text": ["NA", None, None, "007"], "label": [1, None, 0, None]}),
        pandas.DataFrame({"sentence": ["NA", "", "007"], "label": pandas.array([1, 0, None])}),
        datasets.Dataset.from_dict({"text": ["NA", "", "007"], "label": [1, 0, None]}),
    ],
)
def test_objects_give_the_same_rows(data):
    assert load(data) == [Row(0, "NA", "1"), Row(1, "", "0"), Row(2, "007", "")]
    assert load(data, limit=1) == [Row(0, "NA", "1")]


@pytest.mark.parametrize("kind", [list, tuple, iter, np.array, pandas.Series])
def test_bare_texts_keep_their_places_and_have_no_label(kind):
    assert load(kind(["a", "", "  "])) == [Row(0, "a"), Row(1, ""), Row(2, "  ")]


def test_either_field_of_a_pair_is_edited():
    for data in ([("p", "h", "neutral")], [(("p", "h"), "neutral")]):
        assert load(data) == [Row(0, "h", "neutral", "p", 1)]
        assert load(data, edit="premise") == [Row(0, "p", "neutral", "h", 0)]
    named = load([{"q": "p", "a": "h"}], premise_column="Q", hypothesis_column="A")
    assert named[0].model_input("x") == ("p", "x")


def test_other_headers_are_listed_and_then_chosen(tmp_path):
    path = tmp_path / "export.csv"
    path.write_text("Shop reviews\nReview Text,Stars,Id\nLovely,5,a7\n")
    with pytest.raises(InputError, match=r"'review_text', 'stars', 'id' with --text-column"):
        load(path)
    settings = DataSettings(text_column="Review Text", label_column="stars")
    rows, records = load_records(str(path), settings)
    assert rows == [Row(0, "Lovely", "5")]
    assert records == [{"review_text": "Lovely", "stars": "5", "id": "a7"}]
    assert load([("a", 1)], label_column="none") == [Row(0, "a")]


def test_substitutes_from_json_lines_cells_and_parquet(tmp_path):
    spaces = [{"1": ["fine", "nice"]}, {"0": ["poor"]}]
    frame = pandas.DataFrame({"text": ["a good film", "bad"], "substitutes": spaces})
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    frame.to_parquet(tmp_path / "a.parquet")
    frame.assign(substitutes=list(map(json.dumps, spaces))).to_csv(tmp_path / "a.csv")
    for path in tmp_path.iterdir():
        assert [row.substitutes for row in load(path)] == [{1: ("fine", "nice")}, {0: ("poor",)}]


def test_class_labels_become_their_names():
    kinds = {"text": datasets.Value("string"), "label": datasets.ClassLabel(names=["neg", "pos"])}
    columns = {"text": ["a", "b", "c"], "label": [1, 0, -1]}
    dataset = datasets.Dataset.from_dict(columns, datasets.Features(kinds))
    for data in (dataset, dataset.with_format("numpy"), dataset.to_iterable_dataset()):
        assert [row.label for row in load(data)] == ["pos", "neg", "-1"]


def test_a_data_set_by_name_needs_a_split_if_it_has_several(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    folder = tmp_path / "reviews"
    folder.mkdir()
    for split in ("train", "test"):
        (folder / f"{split}.jsonl").write_text(json.dumps({"text": split, "label": 1}))
    with pytest.raises(InputError, match=r"\(train, test\) with --split"):
        load(f"hf://{folder}")
    assert load(f"hf://{folder}", split="test") == [Row(0, "test", "1")]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("A text, not a path", {}, "No such file"),
        ([], {}, "no rows"),
        ({"text": ["a"]}, {}, "not dict"),
        ([("a", "b", "c", "d")], {}, "Row 0 must be"),
        ([{"text": "a", "label": ["x", "y"]}], {}, "a list in 'label'"),
        (["ok", "a" * (MAX_TEXT_CHARACTERS + 1)], {}, "Row 1 has 250,001 characters"),
        (["cut \ud83d"], {}, "half of a character"),
        ([{"text": "a", "substitutes": {"0": "word"}}], {}, "lists of words"),
        ([{"text": "a", "substitutes": "{oops"}], {}, "lists of words"),
        (["a"], {"label_column": "stars"}, "'stars' is not among the columns: 'text'"),
        (["a"], {"edit": "premise"}, "needs pairs"),
        ([{"a": "x"}], {"premise_column": "a"}, "--hypothesis-column"),
    ],
)
def test_bad_data_is_refused_with_the_cause(data, options, message):
    with pytest.raises(InputError, match=message):
        load(data, **options)


def test_a_text_at_the_limit_is_read_without_heavy_imports(tmp_path):
    path = tmp_path / "long.csv"
    path.write_text("text,label\n" + "a" * MAX_TEXT_CHARACTERS + ",1\n")
    script = f"""
import sys
from wordflip.runs.data import DataSettings, load_rows
print(len(load_rows({str(path)!r}, DataSettings())[0].text))
print(*{{"pandas", "pyarrow", "openpyxl", "torch"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"250000"]


@pytest.mark.parametrize("name", ["imdb_test", "agnews_test", "snli_dev", "sst2_train"])
def test_public_data_sets_survive_exactly(shared_data, name):
    path = shared_data / f"{name}.tsv.xz"
    header, *lines = lzma.decompress(path.read_bytes()).decode().removesuffix("\n").split("\n")
    expected = [dict(zip(header.split("\t"), line.split("\t"), strict=True)) for line in lines]
    assert load_records(path, DataSettings())[1] == expected
