import os
import subprocess
import sys
from functools import partial

import joblib
import numpy as np
import pandas
import pytest
import skops.io
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from wordflip.errors import InputError
from wordflip.victims.loading import load_victim
from wordflip.victims.settings import ModelSettings

TEXTS = ["good film", "great plot", "bad film", "dull plot", "long film", "new plot"] * 2
LABELS = ["pos", "pos", "neg", "neg", "mid", "mid"] * 2


def load(model, **options):
    return load_victim(model, ModelSettings(**options))


def fitted(*steps, labels=LABELS):
    return make_pipeline(TfidfVectorizer(stop_words="english"), *steps).fit(TEXTS, labels)


def predictions(victim, texts=TEXTS):
    return [victim.labels[column] for column in victim.score(texts).argmax(axis=1)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path


def test_a_file_imports_its_siblings_which_count_in_its_fingerprint(folder):
    (folder / "app").mkdir()
    helper = folder / "app" / "sibling_words.py"
    helper.write_text("GOOD = 'good'")
    (folder / "app" / "model.py").write_text(
        "def predict(texts):\n"
        "    from sibling_words import GOOD\n"
        "    return [GOOD in text for text in texts]\n"
    )
    victim = load("app/model.py:predict")
    assert predictions(victim, ["good", "bad"]) == ["True", "False"]
    assert victim.name == "app/model.py:predict"
    assert victim.fingerprint() == load(f"{folder}/app/model.py:predict").fingerprint()
    helper.write_text("GOOD = 'great'")
    assert victim.fingerprint() != load("app/model.py:predict").fingerprint()


def test_a_module_in_the_current_folder(folder):
    package = folder / "own_package"
    package.mkdir()
    (package / "names.py").write_text("NAME = 'spam'")
    (package / "model.py").write_text(
        "from .names import NAME\n"
        "class Model:\n"
        "    def run(self, texts): return [NAME] * len(texts)\n"
        "model = Model()\n"
    )
    victim = load("own_package.model:model.run")
    assert predictions(victim, ["a"]) == ["spam"]
    (package / "names.py").write_text("NAME = 'ham'")
    assert victim.fingerprint() != load("own_package.model:model.run").fingerprint()


def test_a_live_function_is_known_by_its_code_and_constants_but_not_its_counters():
    def make(threshold):
        calls = 0

        def predict(texts, scale=1):
            nonlocal calls
            calls += 1
            return [len(text) * scale > threshold for text in texts]

        return predict

    used = load(make(3))
    used.score(["a"])
    assert used.fingerprint() == load(make(3)).fingerprint()
    models = [make(3), make(4), partial(make(3), scale=2), lambda texts: [1] * len(texts)]
    assert len({load(model).fingerprint() for model in models}) == 4


def test_fingerprints_are_the_same_in_another_process(folder):
    joblib.dump(fitted(RandomForestClassifier(3, random_state=0)), "forest.joblib")
    script = f"""
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from wordflip.victims.loading import load_victim, ModelSettings
steps = TfidfVectorizer(stop_words=["a", "an", "the"]), RandomForestClassifier(3, random_state=0)
live = make_pipeline(*steps).fit({TEXTS}, {LABELS})
for model in (live, "forest.joblib", lambda texts: [text in {{"a", "b", "c"}} for text in texts]):
    print(load_victim(model, ModelSettings()).fingerprint())
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second and len(set(first.split())) == 3
    retrained = [load(fitted(LogisticRegression(C=1), labels=y)) for y in (LABELS, LABELS[::-1])]
    assert retrained[0].fingerprint() != retrained[1].fingerprint()


@pytest.mark.parametrize(
    "steps",
    [
        [LogisticRegression()],
        [MultinomialNB()],
        [LinearSVC()],
        [SGDClassifier(random_state=0)],
        [CalibratedClassifierCV(LinearSVC(), cv=2)],
        [SelectKBest(chi2, k=6), LogisticRegression()],
    ],
    ids=lambda steps: type(steps[0]).__name__,
)
@pytest.mark.parametrize("labels", [LABELS, [label == "pos" for label in LABELS]], ids=["3", "2"])
def test_scikit_learn_pipelines_live_and_saved(steps, labels):
    pipeline = fitted(*steps, labels=labels)
    skops.io.dump(pipeline, "model.skops")
    joblib.dump(pipeline, "model.joblib")
    expected = [str(label) for label in pipeline.predict(TEXTS)]
    for model in (pipeline, "model.skops", "model.joblib"):
        victim = load(model)
        assert predictions(victim) == expected
        assert victim.score(TEXTS).sum(axis=1) == pytest.approx(1)
        assert victim.labels_complete and not victim.label_only
    assert victim.knows("Good") and not victim.knows("splendid")


def test_scikit_learn_with_labels_only_frames_and_other_names():
    voting = fitted(VotingClassifier([("a", MultinomialNB()), ("b", LinearSVC())]))
    victim = load(voting, labels=("meh", "no", "yes"))
    assert predictions(victim, TEXTS[:3]) == ["yes", "yes", "no"] and victim.label_only
    own_names = load(fitted(MultinomialNB()).predict_proba, labels=("POS", "NEG", "MID"))
    assert predictions(own_names) == LABELS

    frame = pandas.DataFrame({"hypothesis": TEXTS, "premise": "same words"})
    columns = make_column_transformer((HashingVectorizer(n_features=64), "hypothesis"))
    pairs = load(make_pipeline(columns, LinearSVC()).fit(frame, LABELS))
    assert predictions(pairs, [("same words", text) for text in TEXTS]) == LABELS
    with pytest.raises(InputError, match="not pairs"):
        victim.score([("a", "b")])


def test_a_skops_file_with_foreign_code_is_refused():
    skops.io.dump(make_pipeline(FunctionTransformer(os.path.basename)), "model.skops")
    with pytest.raises(InputError, match=r"not known to be safe.*basename"):
        load("model.skops")


def test_transformers_and_torch_objects(folder):
    import torch
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "good", "bad", "film"]
    tokenizer = transformers.BertTokenizer(vocab={word: i for i, word in enumerate(words)})
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=8, num_hidden_layers=1, **sizes)
    model = transformers.BertForSequenceClassification(config).eval()
    pipeline = transformers.pipeline("text-classification", model, tokenizer=tokenizer, top_k=None)
    pipeline.save_pretrained(folder / "saved")
    expected = load(lambda texts: pipeline(texts)).score(TEXTS)
    for form in (pipeline, (model, tokenizer), folder / "saved"):
        victim = load(form, labels=("no", "yes"))
        assert victim.score(TEXTS) == pytest.approx(expected, abs=1e-6)
        assert victim.labels == ["no", "yes"]
    assert load((torch.nn.EmbeddingBag(8, 3), tokenizer)).score(TEXTS).shape == (12, 3)
    with pytest.raises(InputError, match="needs its tokenizer"):
        load(model)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("model.py", "model.py:predict"),
        ("model.py:missing", "defines: predict"),
        ("model.py:SIZE", "is a int"),
        ("absent.py:predict", "does not exist"),
        ("broken.py:predict", "ZeroDivisionError"),
        ("no_such_module:predict", "No module named"),
        ("absent.joblib", "not an existing file"),
        ("./absent/folder", "not an existing file"),
        ("", "not an existing file"),
        ("weights.bin", "model's folder"),
        ("cut.skops", "Cannot load"),
        ("http://", "URL is not of the form"),
        (make_pipeline(TfidfVectorizer(), LinearSVC()), "not a fitted classifier"),
        (LinearSVC().fit(np.eye(2), [0, 1]), "takes numbers"),
        (7, "give a function"),
    ],
)
def test_what_is_no_model_is_refused_with_the_cause(folder, model, message):
    (folder / "model.py").write_text("SIZE = 3\ndef predict(texts): ...")
    for name in ("broken.py", "weights.bin", "cut.skops"):
        (folder / name).write_text("1 / 0")
    with pytest.raises(InputError, match=message):
        load(model)


def test_a_rate_limit_is_never_silently_ignored():
    with pytest.raises(InputError, match="--rate-limit is for"):
        load(lambda texts: texts, rate_limit=1)
