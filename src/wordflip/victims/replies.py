"""The label in a language model's reply, and how likely the other labels were in its place."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

_THINKING = re.compile(r"\A.*</think>|<think>.*\Z", re.DOTALL)
_NEGATED = re.compile(r"(\b(not|non|never|neither|nor)|n['\u2019]t)[\W_]+(an? |very )?\Z", re.I)
_SEPARATORS = re.compile(r"[\s_-]+")


def find_label(reply: str, labels: Sequence[str]) -> tuple[str, int] | None:
    """The label that a reply gives, with its offset: alone on the first line, or the only one."""
    reply = _THINKING.sub(lambda thought: " " * len(thought[0]), reply)
    longest_first = sorted(labels, key=len, reverse=True)
    choices = "|".join(f"({_spellings(label)})" for label in longest_first)
    mentions = [
        (longest_first[(found.lastindex or 1) - 1], found.start(), found.end())
        for found in re.finditer(rf"(?<![^\W_])(?:{choices})(?![^\W_])", reply, re.I)
        if not _NEGATED.search(reply[max(0, found.start() - 20) : found.start()])
    ]
    if not mentions:
        return None
    label, start, end = mentions[0]
    stands_alone = not re.search(r"\w", reply[:start] + re.split(r"[.\n]", reply[end:])[0])
    return (label, start) if stands_alone or all(other == label for other, *_ in mentions) else None


def label_probabilities(
    tokens: Sequence[Mapping[str, Any]], said: str, labels: Sequence[str]
) -> list[float] | None:
    """Each label's probability at the place where `said` stands; None if that is not served.

    An alternative token counts for the labels that it could begin. Where labels begin alike
    ("very good", "very bad"), the reply's own tokens are followed until they tell them apart.
    """
    found = find_label("".join(token["token"] for token in tokens), labels)
    if found is None or found[0] != said:
        return None
    masses = dict.fromkeys(labels, 0.0)
    written, reached, unlisted, end = "", 1.0, 0.0, 0
    for token in tokens:
        end += len(token["token"])
        if end <= found[1]:
            continue
        if not token.get("top_logprobs"):
            return None
        listed = {other["token"]: math.exp(other["logprob"]) for other in token["top_logprobs"]}
        own = listed[token["token"]] = math.exp(token["logprob"])
        unlisted = unlisted or min(*listed.values(), max(1 - sum(listed.values()), 0))
        for piece, probability in listed.items():
            if piece != token["token"]:
                fitting = _labels_begun_by(written + piece, labels)
                for label in fitting:
                    masses[label] += reached * probability / len(fitting)
        written += token["token"]
        reached *= own
        if len(_labels_begun_by(written, labels)) <= 1:
            break
    masses[said] += reached
    if not masses[said]:
        return None
    # What the model said is its answer, even if another label's spellings add up to more.
    weights = [
        mass if label == said else min(mass or unlisted, 0.999 * masses[said])
        for label, mass in masses.items()
    ]
    return [weight / sum(weights) for weight in weights]


def _spellings(label: str) -> str:
    """A pattern by which `not_spam` is also "not spam" and "not-spam"."""
    return _SEPARATORS.pattern.join(map(re.escape, re.split(r"(?<=.)[ _-]+", label)))


def _labels_begun_by(text: str, labels: Sequence[str]) -> list[str]:
    text = _comparable(text.lstrip(" \n*\"'`([_"))
    if not text:
        return []
    begun = [label for label in labels if _comparable(label).startswith(text)]
    return begun or [label for label in labels if _comparable(label) == text.rstrip(" .,!*\"'`)]")]


def _comparable(text: str) -> str:
    return _SEPARATORS.sub(" ", text.casefold())
