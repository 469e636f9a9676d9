"""The victims and runs that the tables share. Each is made once and kept in the work folder."""

import random
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
from filelock import FileLock

import wordflip
from wordflip.engine.settings import Settings
from wordflip.runs.data import load_records
from wordflip.victims.fingerprints import digest
from wordflip.victims.loading import load_victim
from wordflip.victims.recurrent import find_tokens

SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
FINE_TUNED = {"imdb": SENTIMENT, "sst2": SENTIMENT, "snli": "cross-encoder/nli-MiniLM2-L6-H768"}
VOCABULARY_SIZE = 50_000
SMALL_LM = {"layers": 1, "units": 128, "vocabulary_size": 8000, "epochs": 1}


class Lab:
    """Several processes may share one work folder: each model and run has a lock."""

    def __init__(self, options):
        self.options = options
        self.work = options.work
        self.work.mkdir(parents=True, exist_ok=True)

    def file(self, task, split):
        """The first of, for example, snli_train.tsv and snli_train_subset.tsv.xz."""
        found = sorted(self.options.data.glob(f"{task}_{split}*"))
        if not found:
            raise wordflip.InputError(f"{self.options.data} has no file {task}_{split}*.")
        return found[0]

    @cache  # noqa: B019
    def rows(self, task, split):
        """In a fixed random order, so that the first n are a sample."""
        _, records = load_records(self.file(task, split), Settings())
        return random.Random(0).sample(records, len(records))

    def vocabulary(self, task):
        """The commonest training words, outside which the papers allow no substitute."""
        path = self.work / f"{task}-vocabulary.txt"
        with self._lock(path.name):
            if not path.exists():
                counts = Counter(
                    token[0].lower()
                    for row in self.rows(task, "train")
                    for field in ("text", "premise", "hypothesis")
                    for token in find_tokens(row.get(field) or "")
                )
                words = [word for word, _ in counts.most_common(VOCABULARY_SIZE)]
                path.write_text("\n".join(words), encoding="utf-8")
        return path

    def train(self, name, arch, rows, **options):
        folder = self.work / "models" / name
        if arch in ("bilstm", "bidaf"):
            options |= {"vectors": self.options.vectors, "epochs": self.options.epochs}
        with self._lock(name):
            origin, stamp = digest([arch, rows, options]), self.work / f".{name}.origin"
            if not folder.exists():
                stamp.write_text(origin)
                print(f"Training {name} on {len(rows):,} rows", flush=True)
                wordflip.train(arch, rows, out=folder, progress=True, **options)
            elif not stamp.exists() or stamp.read_text() != origin:
                raise wordflip.InputError(
                    f"{folder} was trained on other rows, or with another --epochs, --vectors or "
                    "--encoder. Choose another work folder."
                )
        return folder

    def victim(self, kind, task):
        """`kind` is bilstm, bidaf or transformer."""
        if kind == "transformer" and not self.options.encoder:
            return FINE_TUNED[task]
        arch = self.options.encoder if kind == "transformer" else kind
        return self.train(f"{task}-{kind}", arch, self.rows(task, "train"))

    def small_language_model(self):
        """The MHA paper's kind, an LSTM for each direction, at a size that a CPU can train."""
        size = self.options.lm_reviews
        folder = self.work / "models" / f"imdb-lm-{size}"
        with self._lock(folder.name):
            if not folder.exists():
                print(f"Training {folder.name}", flush=True)
                print(wordflip.train_lm(self.rows("imdb", "train")[:size], folder, **SMALL_LM))
        return str(folder)

    def accuracy(self, model, task, size=None):
        """Whether the model is right on each of the first `size` test rows."""
        rows = self.rows(task, "test")[:size]
        path = self.work / f"accuracy-{task}-{Path(model).name}-{len(rows)}.npy"
        with self._lock(path.name):
            if not path.exists():
                victim = load_victim(model, Settings())
                inputs = [row.get("text") or (row["premise"], row["hypothesis"]) for row in rows]
                answers = np.char.lower(victim.labels)[victim.score(inputs).argmax(axis=1)]
                np.save(path, answers == [row["label"] for row in rows])
        return np.load(path)

    def attack(self, name, model, task, size, data=None, **options):
        """On `size` random rows that the model gets right, by default of the test set."""
        name = f"{task}-{name}-{size}"
        if options.get("substitutes") == "embedding":
            options["vectors"] = self.options.neighbours
        if options.get("substitutes") == "sememe":
            options["lexicon"] = self.options.lexicon
        options = {"validity": "off", "vocabulary": self.vocabulary(task)} | options
        out = self.work / "runs" / name
        with self._lock(name):
            print(f"Attacking: {name}", flush=True)
            data = data or self.file(task, "test")
            run = wordflip.attack(model, data, out=out, sample=size, **options)
        if not run.summary.conclusive or "error" in run.summary.outcomes:
            raise wordflip.InputError(f"{out}: {run.summary.warnings[0]}")
        return run

    def retrain(self, name, arch, rows, findings, **options):
        """The papers' adversarial training: append the findings and train from scratch."""
        added = [
            {"label": each.label}
            | (
                {"text": each.adversarial}
                if each.premise is None
                else {"premise": each.premise, "hypothesis": each.adversarial}
            )
            for each in findings
        ]
        return self.train(f"{name}-{len(added)}", arch, rows + added, **options)

    def _lock(self, name):
        return FileLock(self.work / f".{name}.lock")
