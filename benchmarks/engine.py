"""The engine's own costs. Run each part on a quiet machine.

python benchmarks/engine.py throughput sst2_spaces.jsonl.xz
python benchmarks/engine.py defaults sst2_test.tsv.xz [--rows 100]
python benchmarks/engine.py arithmetic imdb_test.tsv.xz [--rows 10]
"""

import argparse
import resource
import subprocess
import sys
import zlib
from tempfile import TemporaryDirectory

import transformers
from common import SENTIMENT_MODEL, bare_rate, seconds_of

import wordflip
from wordflip.runs.data import DataSettings, load_rows
from wordflip.search.bayes import Bayes
from wordflip.victims.huggingface import HuggingFaceVictim

GIVEN = {"substitutes": "given", "validity": "off"}


def queries_of(run):
    return sum(record.queries for record in run.results)


def throughput(data, rows):
    asked = []

    class Logged(HuggingFaceVictim):
        def score(self, inputs):
            asked.extend(inputs)
            return super().score(inputs)

    def free(texts):
        return [0.6 + zlib.crc32(text.encode()) % 1000 / 4000 for text in texts]

    # Loaded plainly, so that both sides multiply with the same kernels.
    plain = transformers.pipeline("text-classification", SENTIMENT_MODEL, device="cpu")
    options = GIVEN | {"search": "pso", "limit": rows or 40}
    victim = Logged(plain.model, plain.tokenizer)
    seconds, run = seconds_of(lambda: wordflip.attack(victim, data, budget=50, **options))
    rate, bare = queries_of(run) / seconds, bare_rate(asked)
    print(f"DistilBERT: {rate:.0f} texts a second, {rate / bare:.0%} of a bare loop's {bare:.0f}")
    victim = HuggingFaceVictim.load(SENTIMENT_MODEL, "cpu")
    seconds, run = seconds_of(lambda: wordflip.attack(victim, data, budget=50, **options))
    print(f"The same, loaded by wordflip: {queries_of(run) / seconds:.0f} texts a second")
    for search in ("exhaustive", "pso"):
        options |= {"search": search, "label_column": "none", "budget": 2000}
        seconds, run = seconds_of(lambda: wordflip.attack(free, data, **options))  # noqa: B023
        print(f"A free victim, {search}: {queries_of(run) / seconds:,.0f} texts a second")


def defaults(data, rows):
    command = [sys.executable, "-m", "wordflip", "attack", "--model", SENTIMENT_MODEL]
    command += ["--data", data, "--limit", str(rows or 100), "--show", "0"]
    with TemporaryDirectory() as out:
        seconds, _ = seconds_of(lambda: subprocess.run([*command, "--out", out], check=True))
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    bare = bare_rate([row.text for row in load_rows(data, DataSettings(), 500)])
    print(
        f"{seconds:.1f} s, the time of {seconds * bare:,.0f} bare queries at {bare:.0f} a second; "
        f"peak memory {peak / (2**30 if sys.platform == 'darwin' else 2**20):.2f} GiB"
    )


def arithmetic(data, rows):
    spent = []

    class Timed(Bayes):
        def run(self, problem):
            steps, answer = super().run(problem), None
            while True:
                seconds, request = seconds_of(lambda: send(steps, answer))  # noqa: B023
                spent.append(seconds)
                if request is None:
                    return
                answer = yield request

    def send(steps, answer):
        try:
            return steps.send(answer)
        except StopIteration:
            return None

    victim = HuggingFaceVictim.load(SENTIMENT_MODEL, "cpu")
    options = {"search": Timed(), "validity": "off", "substitutes": "sememe", "limit": rows or 10}
    seconds, run = seconds_of(lambda: wordflip.attack(victim, data, **options))
    words = sum(record.words for record in run.results) / len(run.results)
    print(f"{run!r}\n{words:.0f} words a text, {run.summary.mean_queries:.0f} queries a row")
    print(f"The search's arithmetic: {sum(spent) / seconds:.1%} of {seconds:.1f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (throughput, defaults, arithmetic)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data")
    parser.add_argument("--rows", type=int)
    arguments = parser.parse_args()
    parts[arguments.part](arguments.data, arguments.rows)
