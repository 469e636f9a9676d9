"""Each kind of victim, attacked end to end."""

import math
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from loopback import Reply, serve

import wordflip

GOOD_WORDS = {"good": 2.0, "great": 2.0, "fine": -1.0}
ROWS = [
    {"text": "a good film", "label": "positive", "substitutes": {1: ["great", "fine"]}},
    {"text": "a great film", "label": "positive", "substitutes": {1: ["good"]}},
    {"text": "one fine plot", "label": "negative", "substitutes": {1: ["great"]}},
]
FINDINGS = [("flipped", "a fine film"), ("robust", None), ("flipped", "one great plot")]
LABELS = ("negative", "positive")


def logit(text):
    return sum(GOOD_WORDS.get(word, 0.0) for word in text.split())


def positive(text):
    return 1 / (1 + math.exp(-logit(text)))


def scores(text):
    return {"positive": positive(text), "negative": 1 - positive(text)}


def hub_answer(text):
    ranked = sorted(scores(text).items(), key=lambda item: -item[1])
    return [{"label": label.upper(), "score": score} for label, score in ranked]


def findings(model, rows=ROWS, **options):
    run = wordflip.attack(model, rows, substitutes="given", validity="off", **options)
    return [(result.outcome, result.adversarial) for result in run.results]


@pytest.mark.parametrize(
    ("answer", "labels"),
    [
        (scores, None),
        (hub_answer, None),
        (lambda text: hub_answer(text)[0], None),
        (lambda text: LABELS[logit(text) > 0], None),
        (lambda text: [round(1 - positive(text), 1), round(positive(text), 1)], LABELS),
        (lambda text: [0.0, logit(text)], LABELS),
        (positive, LABELS),
        (lambda text: logit(text) > 0, LABELS),
    ],
    ids=["dict", "hub", "top one", "label", "rounded", "logits", "sigmoid", "bool"],
)
def test_a_function(answer, labels):
    assert findings(lambda texts: [answer(text) for text in texts], labels=labels) == FINDINGS


def test_a_scikit_learn_pipeline_live_and_saved(tmp_path):
    import joblib
    import skops.io
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    pipeline = make_pipeline(TfidfVectorizer(), LinearSVC())
    pipeline.fit(list(GOOD_WORDS), [LABELS[weight > 0] for weight in GOOD_WORDS.values()])
    skops.io.dump(pipeline, tmp_path / "model.skops")
    joblib.dump(pipeline, tmp_path / "model.joblib")
    for model in (pipeline, *tmp_path.iterdir()):
        assert findings(model) == FINDINGS


def test_a_torch_module_with_its_tokenizer():
    import torch
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *GOOD_WORDS]
    tokenizer = transformers.BertTokenizer(vocab={word: i for i, word in enumerate(words)})
    weights = torch.tensor([[0.0, logit(word)] for word in words])
    module = torch.nn.EmbeddingBag.from_pretrained(weights, mode="sum")
    assert findings((module, tokenizer), labels=LABELS) == FINDINGS


def test_a_live_transformers_pipeline():
    import transformers

    name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    pipeline = transformers.pipeline("text-classification", name)
    rows = [{"text": "a good film", "label": 1, "substitutes": {1: ["great", "dull"]}}]
    assert findings(pipeline, rows) == [("flipped", "a dull film")]


def test_an_endpoint_that_throttles_once_and_fails_on_one_text(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", "key-that-must-not-be-stored")
    throttle = [Reply(status=429, headers={"Retry-After": "0"})]

    def answer(body):
        if body["inputs"] == "one great plot":
            return Reply("key-that-must-not-be-stored may not ask this", 400)
        return throttle.pop() if throttle else [hub_answer(body["inputs"])]

    with serve(answer) as server:
        url = f"{server.url}/classify?token=token-that-must-not-be-stored"
        found = findings(url, api_key_env="MY_KEY", out=tmp_path)
    assert found == [*FINDINGS[:2], ("error", None)]
    assert not any(b"must-not-be-stored" in file.read_bytes() for file in tmp_path.iterdir())


def test_an_endpoint_in_the_simple_format():
    with serve(lambda body: scores(body["text"])) as server:
        assert findings(server.url, api="simple") == FINDINGS


def test_an_llm_with_log_probabilities():
    def answer(body):
        shares = scores(body["messages"][0]["content"])
        listed = [{"token": label, "logprob": math.log(shares[label])} for label in LABELS]
        said = max(listed, key=lambda token: token["logprob"])
        logprobs = {"content": [{**said, "top_logprobs": listed}]}
        return {"choices": [{"message": {"content": said["token"]}, "logprobs": logprobs}]}

    with serve(answer) as server:
        assert findings(server.url, llm_model="toy", labels=LABELS) == FINDINGS


LLM = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def served_llm(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    program = Path(sys.executable).with_name("transformers")
    command = [program, "serve", LLM, "--host", "127.0.0.1", "--port", str(port), "--dtype=float32"]
    quiet = {**os.environ, "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    log = tmp_path / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(command, env=quiet, stdout=output, stderr=output)
    try:
        for _ in range(1500):
            assert server.poll() is None, log.read_text()
            try:
                httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False)
                break
            except httpx.TransportError:
                time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.terminate()
        server.wait()


def test_a_real_llm_under_transformers_serve(served_llm):
    prompt = 'Is the sentiment of "{text}" positive or negative?'
    rows = [{"text": "The film was wonderful.", "substitutes": {3: ["lovely.", "terrible."]}}]
    found = findings(served_llm, rows, llm_model=LLM, labels=LABELS, prompt=prompt, max_tokens=20)
    assert found == [("flipped", "The film was terrible.")]
