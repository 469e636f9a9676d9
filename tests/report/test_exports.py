import csv
import json

import pytest
from markdown_it import MarkdownIt
from toys import Linear, attack_given
from typer.testing import CliRunner

import wordflip
from wordflip import InputError
from wordflip.cli import app
from wordflip.report.markdown import render_markdown
from wordflip.report.wording import Digest, Table, percent, printable


def test_the_command_prints_and_exports(run, tmp_path):
    paths = {kind: tmp_path / "new" / kind for kind in ("csv", "jsonl", "markdown", "html")}
    options = [part for kind, path in paths.items() for part in (f"--{kind}", str(path))]
    result = CliRunner().invoke(app, ["report", str(run.folder), *options])
    assert result.exit_code == 0
    assert "[great -> fine] today" in result.output and "6 of 7 attacked texts" in result.output
    assert "\x1b[31m" not in result.output
    assert paths["html"].read_bytes() == (run.folder / "report.html").read_bytes()
    assert paths["markdown"].read_text() == run.to_markdown()
    with paths["csv"].open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.DictReader(file))
    assert [row["row"] for row in table] == list("012345")
    assert table[0]["adversarial"] == run.results[0].adversarial
    assert table[1]["original"].startswith("'=1+1")
    examples = [json.loads(line) for line in paths["jsonl"].read_text().splitlines()]
    assert examples[5] == {"text": "a dire sour", "label": "bad", "source_row": 5}


@pytest.mark.parametrize("edit", ["premise", "hypothesis"])
def test_training_data_keeps_a_pair_in_order_and_loads_again(edit, tmp_path):
    pair = {"premise": "nice one", "hypothesis": "nice two"}
    model = Linear({"poor": -9}, 2)
    run = attack_given(
        model, [{**pair, "label": "good", "substitutes": {0: ["poor"]}}] * 2, edit=edit
    )
    path = run.to_jsonl(tmp_path / "train.jsonl")
    expected = {**pair, edit: pair[edit].replace("nice", "poor"), "label": "good", "source_row": 0}
    assert json.loads(path.read_text()) == expected
    assert attack_given(model, path).summary.outcomes == {"already_wrong": 1}


@pytest.mark.parametrize("method", ["to_csv", "to_jsonl", "to_markdown", "to_html"])
def test_no_export_replaces_a_file(run, method, tmp_path):
    export, path = getattr(run, method), tmp_path / "out"
    export(path)
    export(path)  # The same content again is no loss.
    annotated = path.read_bytes() + b"my notes"
    path.write_bytes(annotated)
    for taken in (path, tmp_path, run.folder / "results.jsonl"):
        with pytest.raises(InputError, match="new file"):
            export(taken)
    assert path.read_bytes() == annotated


def test_text_stays_text_in_markdown(run, hostile):
    text = hostile + " _a_ b_c_ ~~d~~ &amp; \\ www.example.com\n# e"
    digest = Digest([text, "A " + text], [text], [Table(text, [text], [[text]])], run.findings)
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(render_markdown(digest))
    inlines = [token.children for token in tokens if token.type == "inline"][:-1]
    assert len(inlines) == 6
    for children in inlines:
        assert children[-1].type == "text" and children[-1].content.endswith(printable(text))
    assert tokens[-1].type == "fence" and printable(hostile)[:60] in tokens[-1].content
    assert not any("html" in token.type for token in tokens)


def test_a_run_shows_itself(run):
    assert "6 of 7 attacked rows flipped; accuracy under attack 12.5%" in repr(run)
    shown = run._repr_html_()
    assert "<del>great</del>" in shown and "&lt;/script&gt;" in shown
    assert not any(tag in shown for tag in ("<script", "<img", "<i>", "<b>meh"))
    frame = run.to_frame()
    assert frame["outcome"].value_counts().to_dict() == run.summary.outcomes
    assert frame.loc[2, "changes"] == "very -> so; very -> so"
    assert frame["adversarial_confidence"].notna().sum() == 6


def test_a_run_is_found_from_another_folder(run, monkeypatch, tmp_path):
    monkeypatch.chdir(run.folder.parent)
    opened = wordflip.Run.open(run.folder.name)
    monkeypatch.chdir(tmp_path)
    assert opened.results == run.results


def test_rounding_hides_no_flip():
    rates = (0, 1 / 25_000, 0.5, 1 - 1 / 25_000, 1)
    assert [percent(rate) for rate in rates] == ["0.0%", "<0.1%", "50.0%", ">99.9%", "100.0%"]
