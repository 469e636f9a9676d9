import json
import shutil

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

import wordflip
from wordflip.cli import app
from wordflip.language.base import Branches, Gap
from wordflip.language.lstm import EDGE, LstmModels, split_words


def test_each_direction_has_learnt_its_side(lstm_folder):
    models = LstmModels.load(lstm_folder)
    gaps = [Gap("the ", " is long ."), Gap("the film is ", " old ."), Gap("the film is ", " .")]
    subject, before_old, last = (
        [models.words[index] for index in np.argsort(-scores)] for scores in models.suggest(gaps)
    )
    assert set(subject[:6]) == {"film", "story", "plot", "music", "script", "shit"}
    assert set(before_old[:2]) == {"very", "not"}
    assert not {"very", "not"} & set(last[:4])


@pytest.mark.parametrize("ends", [False, True])
def test_sharing_the_prefix_changes_no_score(lstm_folder, ends):
    models, rests = LstmModels.load(lstm_folder), (" is very old .", "", " unheard")
    expected = []
    for rest in rests:
        tokens = torch.tensor(
            [EDGE, *models.encode(split_words("The film" + rest)), *[EDGE] * ends]
        )
        chances = models.forwards.predict(models.forwards.read(tokens[None])[0][0])
        expected.append(sum(chances[i, tokens[i + 1]].item() for i in range(2, len(tokens) - 1)))
    assert models.score([Branches("The film", rests, ends)])[0] == pytest.approx(expected, abs=1e-4)


def test_the_command_trains_reproducibly_and_never_overwrites(corpus, tmp_path):
    data = tmp_path / "corpus.txt"
    data.write_text("\n".join(corpus))
    command = f"train-lm --data {data} --out {tmp_path / 'a'} --units 8 --epochs 1"
    result = CliRunner().invoke(app, command)
    assert "backward" in result.output
    weights = (tmp_path / "a/model.safetensors").read_bytes()
    wordflip.train_lm(corpus, tmp_path / "b", units=8, epochs=1)
    assert (tmp_path / "b/model.safetensors").read_bytes() == weights
    with pytest.raises(wordflip.InputError, match="exists already"):
        wordflip.train_lm(corpus, tmp_path / "a", units=4)
    assert (tmp_path / "a/model.safetensors").read_bytes() == weights


def test_a_corpus_that_is_too_small_leaves_no_folder(tmp_path):
    with pytest.raises(wordflip.InputError, match="at least 20 distinct texts"):
        wordflip.train_lm(["one text"] * 50, tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_damaged_or_newer_folder_is_refused(lstm_folder, tmp_path):
    cut, newer = (shutil.copytree(lstm_folder, tmp_path / name) for name in ("cut", "newer"))
    (cut / "model.safetensors").write_bytes(b"cut")
    manifest = newer / "language_model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 2}))
    for folder in (cut, newer):
        with pytest.raises(wordflip.InputError, match="damaged or from a newer"):
            LstmModels.load(folder)
