import math

import pytest
from loopback import Reply, serve
from openai.types.chat import ChatCompletion

from wordflip.errors import InputError, ModelAnswerError
from wordflip.victims.answers import NoAnswerError
from wordflip.victims.loading import load_victim
from wordflip.victims.replies import find_label, label_probabilities
from wordflip.victims.settings import ModelSettings

LABELS = ("negative", "positive")


def tokens(*steps):
    """Each step maps tokens to probabilities; its first is the one that was written."""
    listed = [
        [{"token": token, "logprob": math.log(share)} for token, share in step.items()]
        for step in steps
    ]
    return [{**step[0], "top_logprobs": step} for step in listed]


def completion(reply, *steps, finish_reason="stop"):
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": reply},
        "logprobs": {"content": tokens(*steps)} if steps else None,
    }
    body = {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}
    ChatCompletion.model_validate(body)  # OpenAI's own schema keeps this mock honest.
    return body


def llm(url, **options):
    return load_victim(url, ModelSettings(**{"llm_model": "m", "labels": LABELS, **options}))


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("Positive", "positive"),
        (" **NEGATIVE**.", "negative"),
        ('{"label": "positive"}', "positive"),
        ("The sentiment is positive.", "positive"),
        ("It is not positive but negative", "negative"),
        ("Negative.\nNothing positive is said.", "negative"),
        ("<think>positive or negative?</think>\nnegative", "negative"),
        ("Very positive", "very_positive"),
        ("<think>It may be positive", None),
        ("It isn't positive.", None),
        ("positive or negative", None),
        ("negative, positive", None),
        ("positively awful", None),
        ("", None),
    ],
)
def test_the_label_in_a_reply(reply, label):
    assert (find_label(reply, [*LABELS, "very_positive"]) or [None])[0] == label


@pytest.mark.parametrize(
    ("steps", "labels", "expected"),
    [
        ([{"Pos": 0.5, " positive": 0.1, "neg": 0.2, "The": 0.2}, {"itive": 1}], LABELS, [1, 3]),
        ([{"**": 0.9, "negative": 0.1}, {"positive": 0.8, "negative": 0.2}], LABELS, [1, 4]),
        ([{"positive": 0.9, "The": 0.09, "A": 0.001}], LABELS, [1, 900]),
        ([{"positive": 0.4, "neg": 0.3, "Neg": 0.3}], LABELS, [0.999, 1]),
        (
            [{"very": 0.8, "fine": 0.2}, {" good": 0.75, " bad": 0.25}],
            ("fine", "very bad", "very good"),
            [1, 1, 3],
        ),
        ([{"LABEL": 1}, {"_": 1}, {"1": 0.7, "0": 0.3}], ("LABEL_0", "LABEL_1"), [3, 7]),
    ],
)
def test_probabilities_are_read_where_the_label_stands(steps, labels, expected):
    shares = [weight / sum(expected) for weight in expected]
    assert label_probabilities(tokens(*steps), labels[-1], labels) == pytest.approx(shares)


@pytest.mark.parametrize("path", ["", "/v1", "/v1/", "/v1/chat/completions"])
def test_log_probabilities_are_asked_for_and_used(path):
    with serve(lambda _: completion("positive", {"positive": 0.6, "negative": 0.2})) as server:
        victim = llm(server.url + path, prompt='{"one of": "{labels}"} {text}')
        assert victim.score(["a {labels} b"])[0] == pytest.approx([0.25, 0.75])
    assert not victim.label_only
    assert server.requests[0].path == "/v1/chat/completions"
    assert server.requests[0].body == {
        "model": "m",
        "messages": [{"role": "user", "content": '{"one of": "negative, positive"} a {labels} b'}],
        "temperature": 0,
        "max_tokens": 32,
        "logprobs": True,
        "top_logprobs": 20,
    }


def test_options_that_a_server_refuses_are_given_up_once():
    def strict(body):
        if "max_tokens" in body:
            return Reply("Use 'max_completion_tokens' instead of 'max_tokens'.", 400)
        if "logprobs" in body:
            return Reply("You are not allowed to request logprobs from this model", 403)
        return completion("Negative")

    with serve(strict) as server:
        victim = llm(server.url)
        assert victim.score([("a", "b")]).tolist() == [[1, 0]]
        asked = len(server.requests)
        victim.score(["c"])
    assert len(server.requests) == asked + 1
    assert server.requests[-1].body["max_completion_tokens"] == 32
    assert victim.label_only and victim.labels_complete


def test_an_unreadable_reply_fails_that_input_alone():
    def answer(body):
        if "odd" in body["messages"][0]["content"]:
            return completion("Let me think about", finish_reason="length")
        return completion("positive")

    with serve(answer) as server:
        victim = llm(server.url)
        with pytest.raises(NoAnswerError, match=r"Let me think.*--max-tokens"):
            victim.score(["fine", "odd"])
        assert victim.score(["fine"]).tolist() == [[0, 1]]
    assert len(server.requests) == 2


def test_mistakes_in_the_settings_and_the_server_are_named():
    with serve(lambda _: {"label": "positive"}) as server:
        with pytest.raises(InputError, match="--labels"):
            llm(server.url, labels=None)
        with pytest.raises(InputError, match=r"\{text\}"):
            llm(server.url, prompt="Classify {review}")
        with pytest.raises(InputError, match=r"\{premise\}"):
            llm(server.url, prompt="{text}").score([("a", "b")])
        with pytest.raises(ModelAnswerError, match="chat completion"):
            llm(server.url).score(["a"])
        changes = [{}, {"prompt": "{text}"}, {"llm_model": "n"}, {"labels": LABELS[::-1]}]
        assert len({llm(server.url, **change).fingerprint() for change in changes}) == 4
