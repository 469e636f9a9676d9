import json

from typer.testing import CliRunner

import wordflip
from wordflip.cli.study import study_app
from wordflip.tables import read_table, write_csv


def test_a_run_is_exported_rated_and_scored(tmp_path):
    def model(texts):
        return ["positive" if "good" in text else "negative" for text in texts]

    rows = [
        {"text": "a good film", "label": "positive", "substitutes": {"1": ["fine"]}},
        {"text": "a dull film", "label": "negative", "substitutes": {"1": ["slow"]}},
    ]
    run, study = str(tmp_path / "run"), tmp_path / "study"
    wordflip.attack(model, rows, substitutes="given", validity="off", out=run)
    runner = CliRunner()
    exported = runner.invoke(study_app, ["export", run, "--out", str(study), "--raters", "1"])
    assert exported.exit_code == 0, exported.output
    assert "negative, positive" in (study / "rater-1" / "instructions.txt").read_text()

    sheet = study / "rater-1" / "validity.csv"
    write_csv(sheet, [row | {"answer": model([row["text"]])[0]} for row in read_table(sheet)])
    scores = json.loads(runner.invoke(study_app, ["score", str(study), "--json"]).output)
    assert scores["validity"]["systems"] == {
        "original": {"mean": 1, "n": 1},
        run: {"mean": 0, "n": 1},
    }
