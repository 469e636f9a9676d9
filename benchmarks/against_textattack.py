"""wordflip against TextAttack 0.3.11's PSO on the same fixed spaces, as whole processes.

    python benchmarks/against_textattack.py sst2_spaces.jsonl.xz [--rows 60] [--shipped-rows 3]

Installs TextAttack in a venv of its own, and then keeps it off the network. A query is a distinct
text on both sides. Run it on a quiet machine.
"""

import argparse
import json
import os
import subprocess
import sys
import time
import venv
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import transformers
from common import OUT, SENTIMENT_MODEL
from huggingface_hub.constants import HF_HUB_CACHE
from matplotlib.figure import Figure

from wordflip.runs.data import DataSettings, load_records
from wordflip.substitutes.space import change_cap
from wordflip.text.words import count_words

# Unpinned, pip backtracks for many minutes.
REQUIREMENTS = (
    *("textattack==0.3.11", "flair==0.15.1", "transformers==4.57.6"),
    *("huggingface_hub<1", "tokenizers<=0.23.0", "datasets<5"),
)
WORDFLIP = {
    "wordflip, default": [],
    "wordflip, default, no cap": ["--max-change", "1"],
    "wordflip, sememe-pso": ["--recipe", "sememe-pso"],
}


def install(folder):
    python = folder / "bin" / "python"
    if not list(folder.glob("lib/*/site-packages/textattack")):
        venv.create(folder, with_pip=True)
        for packages in (["torch==2.13.0"], REQUIREMENTS):
            subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    return python


def timed(command, **environment):
    started = time.perf_counter()
    done = subprocess.run(command, env=os.environ | environment, stdout=subprocess.PIPE, check=True)
    return time.perf_counter() - started, done.stdout


def run_textattack(python, data, padding, scratch):
    # Its import would download NLTK's data, and reads a stop list that this attack never uses.
    (scratch / "post_install_check_3").touch()
    (scratch / "corpora" / "stopwords").mkdir(parents=True, exist_ok=True)
    (scratch / "corpora" / "stopwords" / "english").touch()
    seconds, output = timed(
        [python, Path(__file__).with_name("textattack_pso.py"), SENTIMENT_MODEL, data, padding],
        TA_CACHE_DIR=str(scratch),
        NLTK_DATA=str(scratch),
        HF_HUB_CACHE=HF_HUB_CACHE,
        TRANSFORMERS_CACHE=HF_HUB_CACHE,
        HF_HUB_OFFLINE="1",
    )
    return seconds, [json.loads(line) for line in output.splitlines()]


def run_wordflip(data, options, out):
    command = [sys.executable, "-m", "wordflip", "attack", "--model", SENTIMENT_MODEL]
    command += ["--data", data, "--substitutes", "given", "--validity", "off", "--out", out]
    seconds, _ = timed([*command, *options])
    records = map(json.loads, (out / "results.jsonl").read_bytes().splitlines())
    return seconds, [record | {"flipped": record["outcome"] == "flipped"} for record in records]


def confirm(records):
    """Every one of wordflip's flips, by plain transformers."""
    classify = transformers.pipeline("text-classification", SENTIMENT_MODEL, device="cpu")
    flips = [record for record in records if record.get("adversarial")]
    answers = classify([record["adversarial"] for record in flips])
    held = sum(a["label"] != r["label"] for a, r in zip(answers, flips, strict=True))
    print(f"Plain transformers confirms {held} of wordflip's {len(flips)} flips.")


def describe(name, seconds, records):
    flipped = [each for each in records if each["flipped"]]
    flips = [(each["changed_words"], count_words(each["original"])) for each in flipped]
    capped = sum(changed <= change_cap(words, 0.25) for changed, words in flips)
    print(
        f"| {name} | {len(records)} | {len(flips)} | {capped} "
        f"| {fmean([changed / words for changed, words in flips] or [0]):.1%} "
        f"| {fmean(each['queries'] for each in records):.1f} | {seconds:.1f} |",
        flush=True,
    )


def plot(results, path):
    figure = Figure(figsize=(6.5, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, records in results.items():
        costs = sorted(each["queries"] for each in records if each["flipped"])
        rates = [100 * (rank + 1) / len(records) for rank in range(len(costs))]
        axes.step(costs, rates, where="post", label=name)
    axes.set(xscale="log", xlabel="Queries spent on the row", ylabel="Flipped, %", ylim=(0, 100))
    axes.grid(alpha=0.3)
    axes.legend(fontsize="small")
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spaces", type=Path)
    parser.add_argument("--rows", type=int, default=60)
    parser.add_argument("--shipped-rows", type=int, default=3, help="it pads to 512 tokens")
    parser.add_argument("--venv", type=Path, default=OUT / "textattack-venv")
    arguments = parser.parse_args()
    OUT.mkdir(exist_ok=True)
    python = install(arguments.venv)
    _, rows = load_records(arguments.spaces, DataSettings())
    confirm_later, curves = [], {}
    transformers.pipeline("text-classification", SENTIMENT_MODEL)  # Not on anyone's clock.
    print("| System | Rows | Flipped | Within 25% | Words changed | Mean queries | Seconds |")
    print("|---|---|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        scratch = Path(folder)

        def first(count):
            path = scratch / f"{count}.jsonl"
            path.write_text("".join(json.dumps(row) + "\n" for row in rows[:count]))
            return path

        for name, options in WORDFLIP.items():
            seconds, curves[name] = run_wordflip(first(arguments.rows), options, scratch / name)
            confirm_later += curves[name]
            describe(name, seconds, curves[name])
        few = arguments.shipped_rows
        for padding, count in (("mended", arguments.rows), ("mended", few), ("as shipped", few)):
            seconds, records = run_textattack(python, first(count), padding, scratch)
            curves.setdefault("TextAttack PSO", records)
            describe(f"TextAttack PSO, padding {padding}", seconds, records)
    confirm(confirm_later)
    plot(curves, OUT / "success-by-queries.png")


if __name__ == "__main__":
    main()
