import itertools

import pytest

import wordflip

SUBJECTS = ("film", "story", "plot", "music", "script", "shit")
VERBS = ("is", "seems", "looks", "is not")
QUALITIES = ("long", "short", "new", "old", "great", "awful", "very long", "very old")


@pytest.fixture(scope="session")
def corpus():
    return [f"the {s} {v} {q} ." for s, v, q in itertools.product(SUBJECTS, VERBS, QUALITIES)]


@pytest.fixture(scope="session")
def lstm_folder(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("language") / "lstm"
    wordflip.train_lm(corpus, folder, units=32, layers=1, epochs=40)
    return folder
