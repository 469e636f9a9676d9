import random

import pytest

import wordflip

NOUNS = ["film", "plot", "cast", "score", "ending", "script", "story", "acting", "pace", "music"]
PLACES = ["tonight", "today", "overall", "again", "here", "there", "now", "throughout"]
OPENERS = ["the", "this", "that", "their", "her", "his"]
WORDS = {"good": ["lovely", "superb", "warm"], "bad": ["dull", "awful", "cold"]}
RARE = {"good": "zorb", "bad": "quux"}


@pytest.fixture(scope="session")
def reviews():
    """Distinct rows. Each may trade its verdict for a word that no text of the data has."""
    rows = [
        {
            "text": f"{opener} {noun} was {word} {place}",
            "label": label,
            "substitutes": {3: [RARE[label]]},
        }
        for label, words in WORDS.items()
        for word in words
        for noun in NOUNS
        for opener in OPENERS
        for place in PLACES
    ]
    return random.Random(0).sample(rows, 400)


@pytest.fixture(scope="session")
def vectors(tmp_path_factory):
    """Lacks the common words, and sets each rare word beside the opposite class."""
    rng = random.Random(0)
    leaning = dict.fromkeys(NOUNS + PLACES, 0)
    leaning |= dict.fromkeys([*WORDS["good"], RARE["bad"]], 1)
    leaning |= dict.fromkeys([*WORDS["bad"], RARE["good"]], -1)
    path = tmp_path_factory.mktemp("vectors") / "vectors.txt"
    path.write_text(
        "".join(
            f"{word} {2 * lean} {' '.join(f'{rng.gauss(0, 0.6):.3f}' for _ in range(15))}\n"
            for word, lean in leaning.items()
        )
    )
    return path


@pytest.fixture(scope="session")
def bilstm(reviews, vectors, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "bilstm"
    return wordflip.train("bilstm", reviews, out=folder, vectors=vectors, epochs=3).folder


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """A BERT of a few thousand random weights, without a head."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    verdicts = [*WORDS["good"], *WORDS["bad"], *RARE.values()]
    words = [*special, "was", *NOUNS, *PLACES, *OPENERS, *verdicts]
    config = BertConfig(
        vocab_size=len(words),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=32,
    )
    folder = tmp_path_factory.mktemp("models") / "encoder"
    torch.manual_seed(0)
    BertModel(config).save_pretrained(folder)
    BertTokenizer(vocab={word: index for index, word in enumerate(words)}).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def bert(reviews, encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "bert"
    return wordflip.train(encoder, reviews, out=folder, learning_rate=0.01).folder


@pytest.fixture(scope="session")
def given():
    return {"substitutes": "given", "validity": "off", "search": "exhaustive"}
