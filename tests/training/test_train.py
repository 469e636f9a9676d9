import json
import random

import pytest
import torch
from safetensors.torch import load_file
from typer.testing import CliRunner

import wordflip
from wordflip import InputError
from wordflip.cli import app
from wordflip.training.examples import content_key
from wordflip.training.learners import RecurrentLearner
from wordflip.training.vocabulary import build_vocabulary
from wordflip.victims.card import Card
from wordflip.victims.loading import load_victim
from wordflip.victims.settings import ModelSettings


def predict(folder, inputs):
    victim = load_victim(folder, ModelSettings())
    return [victim.labels[column] for column in victim.score(inputs).argmax(axis=1)]


@pytest.mark.parametrize("model", ["bilstm", "bert"])
def test_a_trained_model_gets_new_texts_right(model, request):
    texts = ["the film was superb", "the plot was dull"]
    assert predict(request.getfixturevalue(model), texts) == ["good", "bad"]


def test_an_encoder_becomes_a_plain_transformers_model(bert):
    from transformers import pipeline

    answers = pipeline("text-classification", str(bert))(["the film was superb now"])
    assert answers[0]["label"] == "good"


@pytest.mark.parametrize("arch", ["bilstm", "bidaf"])
def test_pairs_are_learned_from_both_fields(arch, vectors, tmp_path):
    rng = random.Random(0)
    nouns, words = ["film", "plot", "cast", "pace", "music", "story"], ["superb", "awful"]
    pairs = []
    for _ in range(400):
        first, second = rng.choice(words), rng.choice(words)
        label = "agree" if first == second == "superb" else f"{first}-{second}"
        pairs.append((f"{rng.choice(nouns)} {first}", f"{second} {rng.choice(nouns)}", label))
    result = wordflip.train(arch, pairs, out=tmp_path / "m", vectors=vectors, epochs=3)
    assert result.validation_accuracy > 0.9
    assert predict(result.folder, [("film awful", "superb plot")]) == ["awful-superb"]


def test_the_seed_fixes_the_weights_and_spares_the_callers_generator(reviews, vectors, tmp_path):
    state = torch.get_rng_state()
    weights = []
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        out = tmp_path / name
        wordflip.train("bilstm", reviews[:40], out=out, vectors=vectors, epochs=1, seed=seed)
        weights.append((out / "model.safetensors").read_bytes())
    assert weights[0] == weights[1] != weights[2]
    assert torch.equal(state, torch.get_rng_state())


def test_no_copy_of_a_validation_row_is_trained_on(reviews, vectors, tmp_path):
    rows = [(row["text"], row["label"]) for row in reviews[:40]]
    copies = [(text.upper() + "!", f" {label.title()}") for text, label in rows]
    data = [*rows, *copies, ("no label", ""), ("none either", -1)]
    result = wordflip.train("bilstm", data, out=tmp_path / "m", vectors=vectors, epochs=1)
    assert (result.training_rows, result.validation_rows, result.unlabelled_rows) == (72, 4, 2)
    assert result.labels == ["bad", "good"]
    assert (
        len({content_key(text) for text, _ in rows} - {*Card.read(result.folder).trained_on}) == 4
    )


def test_training_stops_early_and_keeps_the_best_epoch(reviews, vectors, tmp_path):
    rng = random.Random(0)
    noise = [(row["text"], rng.choice("ab")) for row in reviews[:60]]
    result = wordflip.train("bilstm", noise, out=tmp_path / "m", vectors=vectors, epochs=50)
    assert len(result.accuracy_by_epoch) < 50
    trained_on = Card.read(result.folder).trained_on
    texts, labels = zip(
        *(row for row in noise if content_key(row[0]) not in trained_on), strict=True
    )
    right = sum(map(str.__eq__, predict(result.folder, texts), labels))
    assert right / len(texts) == max(result.accuracy_by_epoch)


def test_frozen_vectors_leave_only_missing_words_to_learn(reviews, vectors, tmp_path):
    options = {"vectors": vectors, "freeze_vectors": True, "epochs": 1}
    folder = wordflip.train("bilstm", reviews[:40], out=tmp_path / "m", **options).folder
    words = json.loads((folder / "vocabulary.json").read_text())
    moved = load_file(folder / "model.safetensors")["table.offsets"].any(dim=1)
    assert moved[words.index("was")]
    assert not moved[words.index("film")]


def test_the_built_in_vectors_cover_words_that_training_lacks():
    words, vectors = build_vocabulary(["the zzyzx, the end"], None, 400)
    assert vectors[words.index("splendid")].any()
    assert "the" in words
    assert "zzyzx" not in words


def test_word2vec_headers_and_cased_files_are_read(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("4 2\nGood 9 9\n. . . 1 1\ngood 1 -1\nParis -1 1\n")
    words, vectors = build_vocabulary(["good"], str(path), 400)
    assert words == ["[unk]", "good", "paris"]
    assert vectors.flatten().tolist() == pytest.approx([0, 0, 0.4, -0.4, -0.4, 0.4])


@pytest.mark.parametrize(
    "content", ["", "good 1 2\nbad 1 2 3\n", "good 1 nan\n", "some prose here"]
)
def test_a_bad_file_of_vectors_is_refused(content, tmp_path):
    (tmp_path / "v.txt").write_text(content)
    with pytest.raises(InputError, match="not a file of word vectors"):
        build_vocabulary(["good"], str(tmp_path / "v.txt"), 400)


@pytest.mark.parametrize(
    ("arch", "data", "options", "complaint"),
    [
        ("bilstm", ["a", "b"], {}, "at least two classes"),
        ("bilstm", [("a", "x"), ("b", "X")], {}, "at least two classes"),
        ("bilstm", [("a", "1"), ("b", "2"), ("c", "3")], {}, "too few rows"),
        ("bidaf", None, {}, "--arch bilstm"),
        ("bilstm", None, {"vectors": "missing.txt"}, "does not exist"),
        ("bilstm", None, {"epochs": 0}, "--epochs"),
        ("some/encoder", None, {"pooling": "mean"}, "--pooling is for"),
    ],
)
def test_bad_input_leaves_nothing(arch, data, options, complaint, reviews, tmp_path):
    with pytest.raises(InputError, match=complaint):
        wordflip.train(arch, data or reviews, out=tmp_path / "new" / "m", **options)
    assert not any(tmp_path.iterdir())


def test_nothing_is_overwritten(reviews, bilstm):
    for taken in (bilstm, bilstm / "wordflip.json"):
        with pytest.raises(InputError, match="never overwritten"):
            wordflip.train("bilstm", reviews, out=taken)


def test_an_interruption_while_saving_leaves_no_folder(reviews, vectors, tmp_path, monkeypatch):
    def interrupt(self, folder):
        (folder / "model.safetensors").write_text("half")
        raise KeyboardInterrupt

    monkeypatch.setattr(RecurrentLearner, "save", interrupt)
    with pytest.raises(KeyboardInterrupt):
        wordflip.train("bilstm", reviews[:20], out=tmp_path / "m", vectors=vectors, epochs=1)
    assert not any(tmp_path.iterdir())


def test_the_command(reviews, vectors, tmp_path):
    data = tmp_path / "data.json"
    data.write_text(json.dumps(reviews[:40]))
    options = ["--data", data, "--out", tmp_path / "m", "--vectors", vectors, "--epochs", 1]
    result = CliRunner().invoke(app, ["train", "--arch", "bilstm", *map(str, options)])
    assert result.exit_code == 0, result.exception
    assert "Trained on 36 rows" in result.stdout
    assert "Epoch 1: validation accuracy" in result.stderr
