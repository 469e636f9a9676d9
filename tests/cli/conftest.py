import sys
from typing import NamedTuple

import pytest

from wordflip.cli import main

MODEL = """
def predict(texts):
    good = [0.9 if "great" in text or "!" in text else 0.2 for text in texts]
    return [{"bad": 1 - p, "good": p} for p in good]
"""


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds model.py and data.csv."""
    (tmp_path / "model.py").write_text(MODEL)
    (tmp_path / "data.csv").write_text(
        "text,label\nIt was a great film.,good\nWhat a meal!,good\nThe room was dirty.,bad\n"
    )
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["wordflip", *arguments])
        with pytest.raises(SystemExit) as exit:
            main()
        return Outcome(exit.value.code or 0, *capsys.readouterr())

    return run
