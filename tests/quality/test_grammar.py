import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

import pytest

from wordflip.errors import InputError
from wordflip.quality.grammar import open_grammar_checker


class LanguageToolMock(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.server.requests.append((self.path, form))
        (text,) = form["text"]
        body = json.dumps({"matches": [{"offset": 0}] * text.count("an test")})
        self.send_response({"redirect": 307, "too long": 413}.get(text, 200))
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(b"<html>" if text == "page" else body.encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), LanguageToolMock) as mock:
        mock.requests = []
        mock.url = f"http://127.0.0.1:{mock.server_port}"
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.shutdown()


def test_harper_counts_errors_but_not_tokenisation():
    checker = open_grammar_checker("harper")
    texts = ["This is an test of the the linter.", "It 's a good film , is n't it ?", ""]
    assert checker.count_errors(texts) == [2, 0, 0]
    assert checker.name.startswith("Harper")


def test_missing_harper_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "harper", None)
    with pytest.raises(InputError, match=r"pip install .*\[grammar\]"):
        open_grammar_checker("harper")


def test_unknown_checker_is_refused():
    with pytest.raises(InputError, match="'harper' or the address"):
        open_grammar_checker("word")


@pytest.mark.parametrize("path", ["", "/", "/v2", "/v2/check"])
def test_language_tool_is_sent_a_form(server, path):
    checker = open_grammar_checker(server.url + path)
    assert checker.count_errors(["an test & an test , café", " "]) == [2, 0]
    assert server.requests == [
        ("/v2/check", {"text": ["an test & an test, café"], "language": ["en-US"]})
    ]


@pytest.mark.parametrize(
    ("text", "cause"), [("redirect", "307"), ("too long", "413"), ("page", "list of matches")]
)
def test_language_tool_failures_are_errors_without_secrets(server, text, cause):
    checker = open_grammar_checker(server.url.replace("//", "//me:secret@") + "?apiKey=secret")
    with pytest.raises(InputError, match=cause) as error:
        checker.count_errors([text])
    assert len(server.requests) == 1
    assert "secret" not in str(error.value) + checker.name
