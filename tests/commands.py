"""`wordflip attack` as a real process, on a toy model whose mishaps the environment arranges."""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

MODEL = '''
import math, os, pathlib, resource, signal, sys, threading, time, zlib

HERE = pathlib.Path(__file__).parent
if threading.current_thread() is threading.main_thread():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
if size := int(os.getenv("TOY_DISK_BYTES", 0)):
    sys.dont_write_bytecode = True
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def mishap(name, texts):
    """Whether one of the texts holds all the words that the variable names."""
    words = set(os.getenv(name, "").split())
    return words and any(words <= set(text.split()) for text in texts)


def predict(texts):
    with (HERE / "asked.log").open("a") as log:
        log.write(f"{os.getpid()} {len(texts)}\\n")
    if mishap("TOY_HANGS_ON", texts) and not (HERE / "hanging").exists():
        (HERE / "hanging.tmp").write_text(str(os.getpid()))
        (HERE / "hanging.tmp").rename(HERE / "hanging")
        time.sleep(120)
    if mishap("TOY_DIES_ON", texts):
        os.kill(os.getpid(), signal.SIGKILL)
    if mishap("TOY_FAILS_ON", texts):
        raise RuntimeError("no answer")
    if mishap("TOY_BABBLES_ON", texts):
        return [float("nan")] * len(texts)
    logits = [1 + sum(map(weight, text.split())) for text in texts]
    return [{"bad": 1 / (1 + math.exp(x)), "good": 1 / (1 + math.exp(-x))} for x in logits]


def weight(word):
    return 0 if word in ("trap", "the") else zlib.crc32(word.encode()) % 1000 / 500 - 1
'''


def toy_rows(count):
    """Row n holds the word `rn`, and `trap` stands in edited texts alone."""
    rng = random.Random(0)
    return [
        {
            "text": f"the w{rng.randrange(50)} the w{rng.randrange(50)} the the the r{number}",
            "label": "good",
            "substitutes": {
                "0": ["trap"],
                **{place: [f"s{rng.randrange(99)}" for _ in range(2)] for place in "13"},
            },
        }
        for number in range(count)
    ]


class Project:
    """A folder with a model and data, as a user would have it."""

    def __init__(self, folder: Path, rows: int = 40):
        self.folder = folder
        (folder / "model.py").write_text(MODEL)
        lines = (json.dumps(row) + "\n" for row in toy_rows(rows))
        (folder / "data.jsonl").write_text("".join(lines))

    def start(self, *options, out="run", **mishaps):
        command = [sys.executable, "-m", "wordflip", "attack", "--model", "model.py:predict"]
        command += ["--data", "data.jsonl", "--substitutes", "given", "--validity", "off"]
        command += ["--search", "exhaustive", "--batch-size", "4", "--out", out]
        return subprocess.Popen(
            [*command, *map(str, options)],
            cwd=self.folder,
            env=os.environ | {f"TOY_{name.upper()}": words for name, words in mishaps.items()},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def run(self, *options, **more):
        return finish(self.start(*options, **more))

    def wait_until_hanging(self, process):
        """The id of the process in which the model hangs."""
        wait_for(lambda: (self.folder / "hanging").exists() or process.poll() is not None)
        assert process.poll() is None, process.stderr.read()
        return int((self.folder / "hanging").read_text())

    def files(self, out="run"):
        return {path.name: path.read_bytes() for path in (self.folder / out).glob("[!.]*")}

    def results(self, out="run"):
        """All that a run found, without the settings that may differ."""
        return {name: self.files(out)[name] for name in ("results.jsonl", "summary.json")}

    def records(self, out="run"):
        lines = self.files(out).get("results.jsonl", b"").split(b"\n")[:-1]
        return [json.loads(line) for line in lines]

    def take_calls(self):
        """(process, texts) for each call of the model since this was last asked."""
        log = self.folder / "asked.log"
        calls = [line.split() for line in log.read_text().splitlines()] if log.exists() else []
        log.unlink(missing_ok=True)
        return [(int(process), int(texts)) for process, texts in calls]


def finish(process):
    """The exit code and standard error."""
    try:
        errors = process.communicate(timeout=180)[1]
    finally:
        process.kill()
    assert "Traceback" not in errors, errors
    return process.returncode, errors


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
