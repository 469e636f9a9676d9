import base64
import threading
import time
import traceback
from collections import Counter
from email.utils import formatdate

import pytest
from loopback import Reply, serve

from wordflip.errors import InputError, ModelAnswerError, ModelUnavailableError
from wordflip.victims import endpoint
from wordflip.victims.answers import NoAnswerError
from wordflip.victims.loading import load_victim
from wordflip.victims.settings import ModelSettings

ANSWER = [[{"label": "good", "score": 0.75}, {"label": "bad", "score": 0.25}]]
KEY = "sk-not-a-real-key-0123456789"


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr(endpoint, "FIRST_BACKOFF_SECONDS", 0.01)


def remote(url, **options):
    return load_victim(url, ModelSettings(**options))


def in_turn(*replies):
    waiting = list(replies)
    return lambda _: waiting.pop(0) if waiting else ANSWER


def test_hugging_face_format_for_texts_and_pairs():
    with serve(in_turn(ANSWER, ANSWER[0])) as server:
        victim = remote(server.url)
        assert victim.score(["Café 🙂"]).tolist() == [[0.25, 0.75]]
        assert victim.score([("a", "b")]).tolist() == [[0.25, 0.75]]
    assert victim.labels == ["bad", "good"]
    text, pair = (request.body for request in server.requests)
    assert text == {"inputs": "Café 🙂", "parameters": {"top_k": 1000}}
    assert pair["inputs"] == {"text": "a", "text_pair": "b"}


def test_simple_format_for_texts_and_pairs():
    with serve(lambda _: {"label": "spam"}) as server:
        victim = remote(server.url, api="simple", concurrency=1)
        assert victim.score(["a", ("b", "c")]).tolist() == [[1], [1]]
    bodies = [request.body for request in server.requests]
    assert bodies == [{"text": "a"}, {"premise": "b", "hypothesis": "c"}]


def test_exactly_the_allowed_number_are_in_flight_and_answers_keep_their_order():
    together = threading.Barrier(8, timeout=20)
    in_flight, peaks = set(), []

    def answer(body):
        in_flight.add(body["inputs"])
        peaks.append(len(in_flight))
        together.wait()
        in_flight.remove(body["inputs"])
        return int(body["inputs"]) / 100

    with serve(answer) as server:
        scores = remote(server.url, concurrency=8).score([str(number) for number in range(40)])
    assert scores[:, 1].tolist() == [number / 100 for number in range(40)]
    assert max(peaks) == 8


def test_the_rate_limit_holds_across_calls_and_retries():
    with serve(in_turn(*[Reply(status=500)] * 4)) as server:
        victim = remote(server.url, rate_limit=15)
        for call in range(3):
            victim.score([f"{call} {number}" for number in range(10)])
    assert len(server.requests) == 34
    assert server.busiest_second() <= 15


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(as_date):
    delay = formatdate(time.time() + 2, usegmt=True) if as_date else "0.5"
    with serve(in_turn(Reply(status=429, headers={"Retry-After": delay}))) as server:
        started = time.monotonic()
        assert remote(server.url).score(["a"]).tolist() == [[0.25, 0.75]]
    assert server.requests[1].arrived - started >= 0.5


def test_a_server_that_throttles_but_serves_does_not_use_up_the_retries():
    turn = threading.Lock()

    def one_at_a_time(_):
        if not turn.acquire(blocking=False):
            return Reply(status=429, headers={"Retry-After": "0.05"})
        time.sleep(0.02)
        turn.release()
        return ANSWER

    with serve(one_at_a_time) as server:
        assert len(remote(server.url).score([str(number) for number in range(12)])) == 12


@pytest.mark.parametrize(
    ("reply", "error", "requests"),
    [
        (Reply(status=500), NoAnswerError, 3),
        (Reply(status=422), NoAnswerError, 1),
        (Reply({"error": "too long"}), NoAnswerError, 1),
        (Reply(status=429), ModelUnavailableError, 3),
        (Reply(status=503), ModelUnavailableError, 3),
        (Reply(status=429, headers={"Retry-After": "86400"}), ModelUnavailableError, 1),
        (Reply(status=401), ModelUnavailableError, 1),
        (Reply(status=403), ModelUnavailableError, 1),
        (Reply(status=404), ModelUnavailableError, 1),
        (Reply(b"<html>Sign in</html>"), ModelAnswerError, 1),
        (Reply(b" " * (endpoint.MAX_ANSWER_BYTES + 1)), ModelAnswerError, 1),
    ],
)
def test_failures_blame_the_input_or_the_run_after_bounded_retries(reply, error, requests):
    with serve(lambda _: reply) as server, pytest.raises(error, match=server.url):
        remote(server.url, retries=2).score(["a"])
    assert len(server.requests) == requests


def test_a_silent_server_times_out_and_a_stopped_one_ends_the_run():
    finished = threading.Event()
    with serve(lambda _: finished.wait(20)) as server:
        victim = remote(server.url, timeout=0.2, retries=0)
        with pytest.raises(NoAnswerError, match=r"--timeout 0\.2"):
            victim.score(["a"])
        finished.set()
    with pytest.raises(ModelUnavailableError, match="cannot be reached"):
        victim.score(["b"])


def test_splitting_a_failed_batch_asks_nothing_twice():
    def bisect(texts):
        try:
            return len(victim.score(texts))
        except NoAnswerError:
            half = len(texts) // 2
            return bisect(texts[:half]) + bisect(texts[half:]) if half else 0

    texts = [str(number) for number in range(20)]
    with serve(lambda body: Reply(status=400) if body["inputs"] == "7" else ANSWER) as server:
        victim = remote(server.url)
        assert bisect(texts) == 19
        assert Counter(request.body["inputs"] for request in server.requests) == Counter(texts)
        assert bisect(["3", "7"]) == 1  # A re-check must reach the model again.
        assert len(server.requests) == 21


def test_only_the_named_key_is_sent(monkeypatch):
    for variable in ("OPENAI_API_KEY", "HF_TOKEN", "MY_KEY"):
        monkeypatch.setenv(variable, f"{variable}-value\n")
    with serve(in_turn()) as server:
        remote(server.url).score(["a"])
        remote(server.url, api_key_env="MY_KEY").score(["a"])
        with pytest.raises(InputError, match="--api-key-env") as caught:
            remote(server.url, api_key_env=KEY)
    sent = [request.headers.get("Authorization") for request in server.requests]
    assert sent == [None, "Bearer MY_KEY-value"]
    assert KEY not in str(caught.value)


@pytest.mark.parametrize("status", [200, 400, 401, 404, 500])
def test_credentials_are_sent_but_never_shown(status, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    secrets = [KEY, "hunter2hunter2hunter2", "query-secret-0123456789"]
    with serve(lambda _: Reply({"you sent": secrets}, status)) as server:
        url = server.url.replace("//", f"//me:{secrets[1]}@") + f"/run?token={secrets[2]}"
        victim = remote(url, api_key_env="MY_KEY", retries=0)
        with pytest.raises((InputError, NoAnswerError)) as caught:
            victim.score(["a"])
    shown = "".join(traceback.format_exception(caught.value)) + victim.name
    assert not any(secret[:7] in shown for secret in secrets)
    assert server.requests[0].path == f"/run?token={secrets[2]}"
    assert victim.name == f"{server.url}/run"
    assert victim.fingerprint() == remote(f"{server.url}/run").fingerprint()
    assert victim.fingerprint() != remote(f"{server.url}/run?model=other").fingerprint()


def test_a_login_in_the_url_is_basic_authentication():
    with serve(in_turn()) as server:
        remote(server.url.replace("//", "//me:p%40ss@")).score(["a"])
    expected = f"Basic {base64.b64encode(b'me:p@ss').decode()}"
    assert server.requests[0].headers["Authorization"] == expected


def test_a_redirect_is_not_followed(monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    with serve(in_turn()) as other:
        moved = Reply(status=307, headers={"Location": f"{other.url}/new?token=abc"})
        with serve(lambda _: moved) as server, pytest.raises(ModelUnavailableError) as caught:
            remote(server.url, api_key_env="MY_KEY").score(["a"])
    assert f"redirects to {other.url}/new;" in str(caught.value)
    assert other.requests == []
