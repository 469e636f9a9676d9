import json
from pathlib import Path

import pytest
import typer

from wordflip.cli import app
from wordflip.engine.settings import Settings

ATTACK = ("attack", "--model", "model.py:predict", "--validity", "off", "--out", "run")


def test_an_attack_prints_findings_and_fills_its_folder(cli):
    code, out, err = cli(*ATTACK, "--data", "data.csv")
    assert (code, err) == (0, "")
    assert "[great -> " in out
    assert "report.html" in out
    assert "\x1b" not in out
    summary = json.loads(Path("run/summary.json").read_text())
    assert (summary["attacked"], summary["clean_accuracy"]) == (3, 1)
    assert summary["accuracy_under_attack"] == (3 - summary["flipped"]) / 3


@pytest.mark.parametrize(("rate", "code"), [("0.3", 0), ("0.9", 1)])
def test_the_gate(cli, rate, code):
    assert cli(*ATTACK, "--data", "data.csv", "--fail-under", rate).code == code


def test_a_run_that_could_edit_nothing_is_loud_and_fails_the_gate(cli):
    code, _, err = cli(*ATTACK, "--text", "这部电影很好看", "--fail-under", "0")
    assert code == 1
    assert "Nothing could be edited" in err


def test_data_without_labels_is_not_called_accurate(cli):
    Path("stars.csv").write_text("text,stars\nIt was a great film.,1\n")
    assert "no labels were found" in " ".join(cli(*ATTACK, "--data", "stars.csv").out.split())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "--data"),
        (("--data", "missing.csv"), "missing.csv"),
        (("--data", "data.csv", "--text", "a film"), "--text"),
        (("--data", "data.csv", "--text-column", "review"), "'text', 'label'"),
        (("--data", "data.csv", "--search", "luck"), "bayes"),
        (("--data", "data.csv", "--recipe", "luck"), "sememe-pso"),
        (("--data", "data.csv", "--substitutes", "luck"), "sememe"),
        (("--data", "data.csv", "--lexicon", "missing.txt"), "missing.txt"),
        (("--data", "data.csv", "--budget", "0"), "--budget"),
        (("--data", "data.csv", "--max-change", "25"), "--max-change"),
        (("--data", "data.csv", "--search", "pso", "--set", "particle=3"), "particles"),
        (("--data", "data.csv", "--search", "pso", "--set", "particles=many"), "integer"),
        (("--data", "data.csv", "--target", "7"), "7"),
        (("--data", "data.csv", "--sample", "9"), "--sample"),
        (("--data", "data.csv", "--recipe", "w-mha"), "gradients"),
        (("--data", "data.csv", "--model", "model.py:missing"), "missing"),
    ],
)
def test_bad_input_is_one_sentence_and_exit_2(cli, arguments, cause):
    code, out, err = cli(*ATTACK, *arguments)
    assert (code, out) == (2, "")
    assert err.startswith("Error: ")
    assert cause in " ".join(err.split())
    assert not Path("run/run.json").exists()


def test_every_setting_is_an_option():
    options = {each.name for each in typer.main.get_command(app).commands["attack"].params}
    assert set(Settings.model_fields) <= options


def test_substitutes_as_json(cli):
    out = cli("substitutes", "--text", "She loved the movies", "--validity", "off", "--json").out
    loved, movies = json.loads(out)["words"]
    assert (loved["start"], loved["end"], loved["pos"]) == (4, 9, "verb")
    assert {"word": "films", "lemma": "film"}.items() <= movies["substitutes"][0].items()


def test_check_and_augment_with_the_real_judges(cli):
    Path("edits.csv").write_text(
        "text,edited\nIt was a great film.,It was a great movie.\n"
        "It was a great film.,It was a terrible film.\n"
    )
    verdicts = map(json.loads, cli("check", "--data", "edits.csv", "--json").out.splitlines())
    assert [(each["row"], each["valid"]) for each in verdicts] == [(0, True), (1, False)]
    assert cli("augment", "--data", "data.csv", "--out", "more.jsonl").code == 0
    written = Path("more.jsonl").read_text()
    first = json.loads(written.splitlines()[0])
    assert (first["source_row"], first["label"]) == (0, "good")
    assert first["text"] != "It was a great film."
    assert cli("augment", "--data", "data.csv", "--out", "more.jsonl").code == 2
    assert Path("more.jsonl").read_text() == written
