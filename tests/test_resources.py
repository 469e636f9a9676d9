import hashlib
import io
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from wordflip import resources
from wordflip.errors import InputError


def zipped(text):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("content.txt", text)
    return buffer.getvalue()


CONTENT = {
    "hownet": zipped("senses"),
    "counter-fitted": zipped("vectors"),
    "sentiwordnet": b"# The header\na\t00001740\t0\t0\tfirst#1\nv\t02772310\t0\t0\tlast#1\n",
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        whole = CONTENT[self.path.strip("/")]
        fault = self.server.fault
        body = {None: whole, "web page": b"<html>Sign in</html>"}.get(fault, whole[:30])
        self.send_response(404 if fault == "gone" else 200)
        if fault != "cut off without a length":
            self.send_header("Content-Length", str(len(whole if fault == "cut off" else body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Every resource that a test can name is served from loopback."""
    monkeypatch.setenv("WORDFLIP_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.fault = 0, None
        local = [
            replace(
                each,
                url=f"http://127.0.0.1:{server.server_port}/{each.name}",
                sha256=each.sha256 and hashlib.sha256(CONTENT[each.name]).hexdigest(),
            )
            for each in resources.list_resources()
        ]
        monkeypatch.setattr(resources, "_RESOURCES", local)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("name", CONTENT)
def test_a_file_is_downloaded_once_and_again_if_damaged(server, tmp_path, name):
    assert resources.verify(name) == "missing"
    path = resources.fetch(name)
    assert path.is_relative_to(tmp_path) and path.read_bytes() == CONTENT[name]
    assert (resources.fetch(name), resources.verify(name), server.requests) == (path, "ok", 1)
    path.write_bytes(CONTENT[name][:30])
    assert resources.verify(name) == "damaged"
    assert resources.fetch(name).read_bytes() == CONTENT[name]


@pytest.mark.parametrize("name", CONTENT)
@pytest.mark.parametrize("fault", ["gone", "cut off", "cut off without a length", "web page"])
def test_a_bad_download_is_explained_and_never_kept(server, tmp_path, name, fault):
    server.fault = fault
    with pytest.raises(InputError, match=f"Cannot download {name} .* in another way") as caught:
        resources.fetch(name)
    assert "\n" not in str(caught.value)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_failed_download_leaves_a_copy_placed_by_hand_alone(server):
    path = resources.fetch("hownet")
    path.write_bytes(zipped("another release"))
    server.fault = "gone"
    with pytest.raises(InputError, match="--lexicon"):
        resources.fetch("hownet")
    assert path.read_bytes().count(b"another release") == 1


def test_an_unknown_name_lists_the_known_ones(server):
    with pytest.raises(InputError, match="hownet, counter-fitted, sentiwordnet, glove"):
        resources.fetch("wordnet")
