"""1.zip was written in format version 1. It is never written again: later code must read it."""

import json
import zipfile
from pathlib import Path

import pytest

import wordflip
from wordflip.engine.settings import Settings
from wordflip.language.base import Branches
from wordflip.victims.loading import load_victim


@pytest.fixture
def stored(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("1.zip")) as archive:
        archive.extractall(tmp_path)
    return tmp_path


def test_a_run_opens_whole(stored):
    run = wordflip.Run.open(stored / "run")
    lines = (stored / "run" / "results.jsonl").read_bytes().splitlines()
    for record, line in zip(run.results, lines, strict=True):
        assert record.model_dump(mode="json").items() >= json.loads(line).items()
    assert run.summary.outcomes == dict.fromkeys(
        ["flipped", "robust", "already_wrong", "no_candidates"], 1
    )
    assert "a bad meal é" in run.to_frame()["original"].tolist()
    assert wordflip.transfer(run, stored / "bilstm").transfer_rate == 1


def test_models_answer_as_they_did(stored):
    texts = ["a good film", "a bad meal"]
    bilstm, bidaf = (load_victim(stored / arch, Settings()) for arch in ("bilstm", "bidaf"))
    assert list(bilstm.labels) == list(bidaf.labels) == ["negative", "positive"]
    assert bilstm.score(texts)[:, 1] == pytest.approx([0.73836, 0.23321], abs=1e-4)
    pairs = [("a film", text) for text in texts]
    assert bidaf.score(pairs)[:, 1] == pytest.approx([0.98497, 0.00175], abs=1e-4)


def test_a_language_model_scores_as_it_did(stored):
    model = Settings(language_model=str(stored / "language-model")).make_language_model()
    (scores,) = model.score([Branches("a", (" good film", " film good"), ends=True)])
    assert scores == pytest.approx([-9.98717, -9.98680], abs=1e-4)
