"""Every command beside its Python twin, in seconds. Run it on a quiet machine.

    python benchmarks/timing.py sst2_test.tsv.xz [--rows 200] [--only attack check ...]

A command is a whole process. Its twin is called twice in a fresh one: cold, with the import, and
warm. Models and lexicons are on disk already. The cheap victim is the BiLSTM trained here.
"""

import argparse
import json
import subprocess
import sys
import time
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from common import SENTIMENT_MODEL

import wordflip
from wordflip.runs.data import DataSettings, load_records

TWIN = """
import json, sys, time
name, positional, options = json.loads(sys.argv[1])
for turn in "ab":
    started = time.perf_counter()
    import wordflip
    own = {key: value + turn if key == "out" else value for key, value in options.items()}
    exec(name, {"wordflip": wordflip, "positional": positional, "options": own})
    print(time.perf_counter() - started)
"""
CALLS = {
    "substitutes": "wordflip.list_substitutes(**options)",
    "report": "wordflip.Run.open(*positional).to_markdown()",
    "transfer": "wordflip.transfer(*positional, **options)",
}
FLOOR = (
    "import transformers; "
    f"transformers.AutoModelForSequenceClassification.from_pretrained('{SENTIMENT_MODEL}', "
    "local_files_only=True)"
)


def process(*arguments):
    started = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - started, done.stdout


def measure(command, title, positional, options):
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
    whole, _ = process("-m", "wordflip", command, *positional, *flags)
    call = CALLS.get(command, f"wordflip.{command}(**options)")
    _, output = process("-c", TWIN, json.dumps([call, positional, options]))
    cold, warm = map(float, output.split())
    print(f"| `{command}` | {title} | {whole:.1f} | {cold:.1f} | {warm:.1f} |", flush=True)


def cases(folder, records, rows):
    numbers = count()

    def fresh():
        return str(folder / f"out{next(numbers)}")

    def write(some):
        path = Path(fresh() + ".jsonl")
        edited = [each | {"edited": each["text"].replace(" a ", " one ", 1)} for each in some]
        path.write_text("".join(json.dumps(each) + "\n" for each in edited))
        return str(path)

    training, sentence = write(records[rows:]), "It is a strange book that stayed with me."
    one = write([{"text": sentence, "label": "positive"}])
    sizes = {"1 sentence": one, f"{rows} rows": write(records[:rows])}
    cheap = str(wordflip.train("bilstm", training, out=fresh(), epochs=3).folder)
    victims = {"BiLSTM": cheap, "DistilBERT": SENTIMENT_MODEL}
    for size, data in sizes.items():
        for command in ("substitutes", "check", "augment"):
            yield command, size, [], {"data": data}
        for name, model in victims.items():
            for validity in ("off", "standard"):
                options = {"model": model, "data": data, "validity": validity, "out": fresh()}
                yield "attack", f"{name}, validity {validity}, {size}", [], options
    run = wordflip.attack(cheap, data, validity="off", out=fresh()).folder
    yield "report", size, [str(run)], {}
    for name, model in victims.items():
        yield "transfer", f"to {name}, {size}", [str(run)], {"model": model}
    size = f"BiLSTM, {len(records) - rows:,} rows, 2 epochs"
    yield "train", size, [], {"arch": "bilstm", "data": training, "epochs": 2, "out": fresh()}
    small = {"epochs": 2, "attack_rows": 20, "eval_rows": 20, "eval_data": data}
    yield "harden", size, [], {"model": cheap, "data": training, "out": fresh(), **small}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--only", nargs="+")
    arguments = parser.parse_args()
    helping = min(process("-m", "wordflip", "--help")[0] for _ in range(5))
    print(f"--help: {helping:.2f} s. Loading DistilBERT alone: {process('-c', FLOOR)[0]:.1f} s.")
    print("| Command | On | Command line | Python, cold | Python, warm |\n|---|---|---|---|---|")
    _, records = load_records(arguments.data, DataSettings(), 10 * arguments.rows)
    with TemporaryDirectory() as folder:
        for case in cases(Path(folder), records, arguments.rows):
            if not arguments.only or case[0] in arguments.only:
                measure(*case)


if __name__ == "__main__":
    main()
