"""Toy victims whose every answer can be worked out by hand or by brute force."""

import itertools
import math
import random

import wordflip


class Linear:
    """Adds up word weights; positive means "good". Keeps a log of what it is asked."""

    def __init__(self, weights, bias=0.0, label_only=False):
        self.weights = weights
        self.bias = bias
        self.label_only = label_only
        self.asked = []

    def logit(self, text):
        words = text.split() if isinstance(text, str) else " ".join(text).split()
        return self.bias + sum(self.weights.get(word, 0.0) for word in words)

    def __call__(self, texts):
        self.asked += texts
        good = [1 / (1 + math.exp(-self.logit(text))) for text in texts]
        if self.label_only:
            return ["good" if p > 0.5 else "bad" for p in good]
        return [{"bad": 1 - p, "good": p} for p in good]


def attack_given(model, rows, **options):
    return wordflip.attack(model, rows, **{"substitutes": "given", "validity": "off"} | options)


def random_problem(seed, words=8, slots=4, most=4, bias=2.0):
    """A "good" row with its own substitutes, and a model that they may or may not flip."""
    rng = random.Random(seed)
    substitutes = {
        position: [f"s{position}x{choice}" for choice in range(rng.randint(1, most))]
        for position in sorted(rng.sample(range(words), slots))
    }
    weights = {word: rng.gauss(0, 1) for choices in substitutes.values() for word in choices}
    text = " ".join(f"w{position}" for position in range(words)) + f" r{seed}"
    return {"text": text, "label": "good", "substitutes": substitutes}, Linear(weights, bias)


def every_text(row, cap):
    """(changed words, text) for the row's whole space."""
    words = row["text"].split()
    choices = [[word, *row["substitutes"].get(place, [])] for place, word in enumerate(words)]
    for chosen in itertools.product(*choices):
        changed = sum(new != old for new, old in zip(chosen, words, strict=True))
        if changed <= cap:
            yield changed, " ".join(chosen)


def many_problems(count, **shape):
    """Rows that share one model."""
    rows = [random_problem(seed, **shape)[0] for seed in range(count)]
    rng = random.Random(count)
    weights = {f"s{p}x{c}": rng.gauss(0, 1) for p in range(40) for c in range(20)}
    return rows, Linear(weights, 2.0)
