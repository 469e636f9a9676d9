"""The reproduction command, at a size that takes seconds."""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "experiments" / "reproduce.py"
VERDICTS = {"positive": ["good", "great", "fine"], "negative": ["bad", "dull", "poor"]}
NOUNS = ["film", "movie", "story", "tale", "picture", "plot", "music", "song", "ending", "start"]
PARTS = [
    *(f"sememe-pso-{part}" for part in ("table-1", "table-3", "table-6", "table-9", "figure-2")),
    *(f"mha-{part}" for part in ("table-3", "figure-3")),
]


@pytest.fixture(scope="module")
def reproduce(tmp_path_factory):
    data, work, rng = (
        tmp_path_factory.mktemp("data"),
        tmp_path_factory.mktemp("work"),
        random.Random(0),
    )
    for task in ("imdb", "sst2"):
        for split, size in (("train", 200), ("test", 30)):
            lines = ["text\tlabel"]
            for label in rng.choices(list(VERDICTS), k=size):
                nouns, verdict = rng.sample(NOUNS, 3), rng.choice(VERDICTS[label])
                text = "the {} and the {} of this {} are very {}".format(*nouns, verdict)
                lines.append(f"{text}\t{label}")
            (data / f"{task}_{split}.tsv").write_text("\n".join(lines))
    words = [*NOUNS, *VERDICTS["positive"], *VERDICTS["negative"]]
    neighbours = {word: [word_ for word_ in NOUNS[:3] if word_ != word] for word in NOUNS}
    (data / "neighbours.json").write_text(json.dumps(neighbours))
    (data / "vectors.txt").write_text(
        "".join(f"{word} {' '.join(str(rng.gauss(0, 1)) for _ in range(8))}\n" for word in words)
    )
    options = (
        "--tasks imdb --victims bilstm --headline-only bilstm --lexicon builtin --guard builtin "
        "--rows 4 --mha-rows 2 --examples 2 --mha-examples 2 --budget 40 --mha-budget 40 "
        "--lm-reviews 200 --epochs 8"
    )
    command = [sys.executable, SCRIPT, data, work, *options.split(), "--only", *PARTS]
    command += ["--vectors", data / "vectors.txt", "--neighbours", data / "neighbours.json"]

    def run(*more):
        return subprocess.run([*command, *more], capture_output=True, text=True)

    first = run()
    assert first.returncode == 0, first.stderr
    return run, work, first.stdout


def test_a_cell_is_its_runs_figure_beside_the_papers(reproduce):
    _, work, _ = reproduce
    summary = json.loads((work / "runs/imdb-bilstm-sememe-pso-4/summary.json").read_text())
    table = (work / "sememe-pso-table-3.md").read_text()
    ours, theirs = re.search(r"sememe \+ pso \| ([\d.]+) \(.*\) \[(.*)]", table).groups()
    assert (float(ours), theirs, summary["attacked"]) == (100 * summary["success_rate"], "100.0", 4)
    assert (work / "mha-figure-3.png").read_bytes().startswith(b"\x89PNG")


def test_the_same_command_trains_and_attacks_nothing_again(reproduce):
    run, work, first = reproduce

    def contents():
        patterns = ("*.md", "runs/*/results.jsonl")
        return {path: path.read_bytes() for each in patterns for path in work.glob(each)}

    before = contents()
    assert "Training" in first
    again = run()
    assert again.returncode == 0
    assert "Training" not in again.stdout
    assert contents() == before


def test_a_model_trained_with_other_options_is_not_reused(reproduce):
    run, _, _ = reproduce
    refused = run("--epochs", "7")
    assert refused.returncode == 1
    assert "imdb-bilstm was trained on other rows, or with another --epochs" in refused.stderr
