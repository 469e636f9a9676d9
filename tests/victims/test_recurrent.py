import json

import numpy as np
import pytest
import torch

from wordflip import InputError
from wordflip.victims.base import GradientQuery
from wordflip.victims.card import CARD, Card
from wordflip.victims.loading import load_victim
from wordflip.victims.recurrent import VOCABULARY, WEIGHTS, RecurrentVictim, find_tokens
from wordflip.victims.settings import ModelSettings

WORDS = ["[unk]", "a", "good", "bad", "film", "is", "n't", "."]
TEXTS = ["", "good", "A bad film isn't good.", "film " * 30, "?! 🙂", "is a\tFILM"]
DESIGNS = [("bilstm", False, "max"), ("bilstm", True, "mean"), ("bidaf", True, "max")]


def make(arch="bilstm", pairs=False, pooling="max", **more):
    torch.manual_seed(0)
    card = Card(arch=arch, labels=["x", "y", "z"], pairs=pairs, pooling=pooling, **more)
    return RecurrentVictim(card, WORDS, torch.randn(len(WORDS), 6), "toy", "cpu")


@pytest.fixture
def folder(tmp_path):
    victim = make()
    victim.save(tmp_path)
    victim.card.write(tmp_path)
    return tmp_path


@pytest.mark.parametrize(("arch", "pairs", "pooling"), DESIGNS)
def test_scores_ignore_padding_and_the_batch(arch, pairs, pooling):
    victim = make(arch, pairs, pooling)
    inputs = list(zip(TEXTS, reversed(TEXTS), strict=True)) if pairs else TEXTS
    alone = np.concatenate([victim.score([item]) for item in inputs])
    assert victim.score(inputs) == pytest.approx(alone, abs=1e-6)
    assert len(np.unique(alone[:, 0].round(6))) == len(inputs)


@pytest.mark.parametrize("pooling", ["max", "mean"])
@pytest.mark.parametrize("pairs", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_texts_that_share_beginnings_and_ends_score_as_they_do_alone(pooling, pairs, seed):
    victim, rng = make("bilstm", pairs, pooling, max_tokens=12), np.random.default_rng(seed)
    # So few words give repeats, texts inside other texts, empty ones and some past the limit.
    texts = [" ".join(rng.choice(["good", "film", "zzz"], rng.integers(15))) for _ in range(100)]
    inputs = list(zip(texts, texts[:4] * 25, strict=True)) if pairs else texts
    alone = np.concatenate([victim.score([item]) for item in inputs])
    victim.logits = None
    assert victim.score(inputs) == pytest.approx(alone, abs=1e-6)


def test_the_encoder_equals_a_packed_bidirectional_lstm():
    victim = make()
    encoder = victim.network.encoder
    reference = torch.nn.LSTM(6, 128, bidirectional=True, batch_first=True)
    backwards = {f"{key}_reverse": value for key, value in encoder.backwards.state_dict().items()}
    reference.load_state_dict(encoder.forwards.state_dict() | backwards)
    (field,) = victim._embed([[[1, 2, 3, 4]], [[5, 6]]])
    rnn = torch.nn.utils.rnn
    packed = rnn.pack_padded_sequence(field.values, [4, 2], batch_first=True)
    expected = rnn.pad_packed_sequence(reference(packed)[0], batch_first=True)[0]
    assert torch.allclose(encoder(field).values[field.mask], expected[field.mask], atol=1e-6)


@pytest.mark.parametrize(("arch", "pairs", "pooling"), DESIGNS)
def test_gradients_match_finite_differences(arch, pairs, pooling):
    victim = make(arch, pairs, pooling)
    item = ("a film", "a GOOD film") if pairs else "a GOOD film"
    other = ("bad", "is a bad film .") if pairs else "is a bad film ."
    queries = [GradientQuery(each, int(pairs), [(2, 6)], 2, 0) for each in (other, item)]
    (gradient,) = victim.gradients(queries)[1]

    def margin(shift):
        victim.table.offsets.data[WORDS.index("good")] = shift
        scores = np.log(victim.score([item])[0])
        return scores[2] - scores[0]

    slopes = [(margin(step) - margin(-step)) / 2e-3 for step in torch.eye(6) * 1e-3]
    assert np.abs(gradient).max() > 1e-3
    assert gradient == pytest.approx(slopes, abs=2e-4)


def test_tokens_keep_their_offsets():
    text = "İt isn\u2019t<br />[UNK], Bob's"
    spelt = [text[slice(*token.span())] for token in find_tokens(text)]
    assert spelt == ["İt", "is", "n\u2019t", "[UNK]", ",", "Bob", "'s"]


def test_words_past_the_limit_are_invisible():
    victim = make(max_tokens=2)
    assert victim.visible_length("a good film", 0) == len("a good")
    assert victim.visible_length("a good", 0) is None
    assert not victim.gradients([GradientQuery("a good film", 0, [(7, 11)], 1, 0)])[0].any()


def test_vocabulary_and_embeddings():
    victim = make()
    assert [victim.knows(word) for word in ("Good", "isn't", "fine", "")] == [1, 1, 0, 0]
    good, film, both = victim.embed(["GOOD", "film", "good film"])
    assert both == pytest.approx((good + film) / 2)


def test_a_model_of_pairs_refuses_single_texts():
    with pytest.raises(InputError, match="pairs"):
        make("bidaf", True).score(["good"])


def test_a_folder_is_a_spec(folder):
    loaded = load_victim(str(folder), ModelSettings())
    assert loaded.labels == ["x", "y", "z"]
    assert loaded.score(TEXTS) == pytest.approx(make().score(TEXTS), abs=1e-6)
    assert loaded.fingerprint() == make().fingerprint() != make(pooling="mean").fingerprint()


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        (WEIGHTS, "cut", "damaged"),
        (VOCABULARY, '["a"]', "damaged"),
        (CARD, "{", "damaged"),
        (CARD, json.dumps({"format_version": 99}), "newer wordflip"),
    ],
)
def test_a_damaged_or_newer_folder_is_refused(folder, name, content, complaint):
    (folder / name).write_text(content)
    with pytest.raises(InputError, match=complaint):
        load_victim(folder, ModelSettings())
