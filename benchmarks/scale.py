"""How whole `wordflip attack` commands scale. Run each part on a quiet machine.

python benchmarks/scale.py workers
python benchmarks/scale.py growth
python benchmarks/scale.py agnews agnews_test.tsv
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

SECONDS_A_TEXT = 0.002
GIVEN = ("--substitutes", "given", "--validity", "off", "--search", "greedy")
THREADS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def cheap(texts):
    """A linear model with a fixed, arbitrary weight for every word."""
    sums = (sum(zlib.crc32(word.encode()) % 201 - 100 for word in text.split()) for text in texts)
    return [1 / (1 + 2 ** (-total / 100)) for total in sums]


def costly(texts):
    """The same, at a fixed amount of one core's time for each text."""
    until = time.thread_time() + SECONDS_A_TEXT * len(texts)
    while time.thread_time() < until:
        sum(range(1000))
    return cheap(texts)


def write_rows(path, count):
    """Texts of 20 made-up words, four of which have three substitutes each."""
    rng = random.Random(0)

    def words(many):
        return [f"word{rng.randrange(5000)}" for _ in range(many)]

    with path.open("w") as file:
        for _ in range(count):
            given = {place: words(3) for place in rng.sample(range(20), 4)}
            print(json.dumps({"text": " ".join(words(20)), "substitutes": given}), file=file)
    return path


def attack(model, data, out, *options, one_thread=True):
    command = [sys.executable, "-m", "wordflip", "attack", "--model", model, "--data", data]
    environment = os.environ | (dict.fromkeys(THREADS, "1") if one_thread else {})
    start = time.perf_counter()
    process = subprocess.Popen(
        [*command, "--out", out, *options], stdout=subprocess.DEVNULL, env=environment
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The attack failed.")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak)


def workers(folder, arguments):
    data = write_rows(folder / "rows.jsonl", arguments.rows)
    seconds = {}
    for count in "12":
        cost = attack(f"{__file__}:costly", data, folder / count, *GIVEN, "--workers", count)
        seconds[count] = cost.seconds
        print(f"{count} worker(s), {arguments.rows} rows: {cost.seconds:.1f} s, start-up included")
    same = len({(folder / count / "results.jsonl").read_bytes() for count in seconds}) == 1
    print(f"Speed-up {seconds['1'] / seconds['2']:.2f}x; the same records: {same}")


def growth(folder, arguments):
    print("| Rows | Seconds | CPU ms a row | Peak memory, MB | report.html, MB |")
    for count in arguments.rows:
        data, out = write_rows(folder / "rows.jsonl", count), folder / str(count)
        cost = attack(f"{__file__}:cheap", data, out, *GIVEN)
        print(
            f"| {count:,} | {cost.seconds:.1f} | {1000 * cost.cpu_seconds / count:.2f} "
            f"| {cost.peak_megabytes:.0f} | {(out / 'report.html').stat().st_size / 2**20:.1f} |"
        )


def agnews(folder, arguments):
    import skops.io
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    from wordflip.runs.data import DataSettings, load_rows

    labels = {row.text: row.label for row in load_rows(arguments.data, DataSettings())}
    texts = random.Random(0).sample(list(labels), len(labels))
    attacked, training = texts[: arguments.rows], texts[max(arguments.rows, 1000) :]
    model = make_pipeline(TfidfVectorizer(sublinear_tf=True), LogisticRegression(C=10))
    model.fit(training, [labels[text] for text in training])
    skops.io.dump(model, folder / "model.skops")
    data, out = folder / "rows.jsonl", arguments.out or folder / "run"
    data.write_text("".join(json.dumps({"text": t, "label": labels[t]}) + "\n" for t in attacked))
    options = ["--validity", arguments.validity, "--budget", str(arguments.budget)]
    options += ["--search", arguments.search] if arguments.search else []
    cost = attack(folder / "model.skops", data, out, *options, one_thread=False)
    print(f"Trained on {len(training):,} other rows. {cost}")
    subprocess.run([sys.executable, "-m", "wordflip", "report", out, "--show", "0"], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parts = parser.add_subparsers(required=True)

    def part(function, description):
        chosen = parts.add_parser(function.__name__, help=description)
        chosen.set_defaults(run=function)
        return chosen.add_argument

    part(workers, "two workers against one")("--rows", type=int, default=1900)
    part(growth, "time and memory against rows")(
        "--rows", type=int, nargs="+", default=[1000, 2500, 10_000, 25_000]
    )
    option = part(agnews, "a TF-IDF model on four classes of news")
    option("data", type=Path)
    option("--rows", type=int, default=1000)
    option("--validity", default="off", help="other levels spend most of the time on their judges")
    option("--budget", type=int, default=200)
    option("--search", help="by default, wordflip's")
    option("--out", type=Path, help="keep the run here")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        arguments.run(Path(folder), arguments)


if __name__ == "__main__":
    main()
