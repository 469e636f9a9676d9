"""Blinded rating sheets for findings, and their scores (Zang et al., 2020; Zhang et al., 2019)."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Literal, get_args

from pydantic import BaseModel, ValidationError

from wordflip.errors import InputError
from wordflip.quality.rating_stats import krippendorff_alpha, majority, t_test
from wordflip.tables import read_table, write_csv

Task = Literal["validity", "naturality", "fluency"]
ORIGINAL = "original"
"""The system under which the unedited texts are rated, as a control."""

_INSTRUCTIONS = """\
Work alone. Fill in the column "answer" of each sheet, and save it as CSV (UTF-8), name unchanged.

validity.csv    Which label does the text deserve (with its premise or hypothesis, if any)?
                One of: {labels}.
naturality.csv  Who wrote the text? 1 = a machine, 2 = not sure, 3 = a person.
fluency.csv     Rank the texts of each group: 1 = the most fluent. Ties are allowed.
"""
_MEASURES = {
    "validity": "share whose majority label is the true one",
    "naturality": "mean from 1 (machine) to 3 (person)",
    "fluency": "mean rank (1 is best)",
}


@dataclass(frozen=True, slots=True)
class Finding:
    row: int
    label: str
    original: str
    adversarial: str
    premise: str | None = None
    hypothesis: str | None = None
    """Of a pair, the field that was not edited."""


@dataclass(frozen=True, slots=True)
class SystemScore:
    mean: float
    """The share that keeps its label, the mean naturality from 1 to 3, or the mean rank."""
    n: int


@dataclass(frozen=True, slots=True)
class Comparison:
    first: str
    second: str
    p_value: float | None


@dataclass(frozen=True, slots=True)
class TaskScores:
    systems: dict[str, SystemScore]
    comparisons: list[Comparison]
    agreement: float | None
    """Krippendorff's alpha."""
    unanswered: int


class _Item(BaseModel):
    """One text to be rated. Systems that wrote the same text share it."""

    example: int
    row: int
    label: str
    premise: str | None
    hypothesis: str | None
    text: str
    systems: list[str]


class _Key(BaseModel):
    format: Literal[1] = 1
    seed: int
    raters: int
    labels: list[str]
    systems: list[str]
    items: dict[Task, dict[str, _Item]]


def export_study(
    findings: Mapping[str, Sequence[Finding]],
    folder: str | Path,
    *,
    size: int = 200,
    raters: int = 3,
    seed: int = 0,
    labels: Iterable[str] = (),
) -> int:
    """Write a folder of sheets for each rater, and `key.json`. Returns the number of examples.

    Examples are drawn from the texts that every system flipped. `labels` adds possible answers to
    those of the findings.
    """
    folder = Path(folder)
    if size < 1 or raters < 1:
        raise InputError("A study needs --size and --raters of at least 1.")
    if ORIGINAL in findings:
        raise InputError(f"The name '{ORIGINAL}' is kept for the unedited texts; rename that run.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not empty and may hold answers; choose another --out.")
    rng = random.Random(seed)
    items = _draw_items(findings, size, rng)
    key = _Key(
        seed=seed,
        raters=raters,
        labels=sorted({*labels, *(found.label for run in findings.values() for found in run)}),
        systems=[ORIGINAL, *findings],
        items={
            task: {f"{task[0]}{n}": item for n, item in enumerate(_shuffled(items, rng), start=1)}
            for task in get_args(Task)
        },
    )
    try:
        for rater in range(1, raters + 1):
            _write_sheets(folder / f"rater-{rater}", key, rng)
        (folder / "key.json").write_text(key.model_dump_json(indent=1), encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write the study to {folder}: {error.strerror}.") from error
    return items[-1].example


def _shuffled(items: Sequence[_Item], rng: random.Random) -> list[_Item]:
    return rng.sample(items, len(items))


def _draw_items(
    findings: Mapping[str, Sequence[Finding]], size: int, rng: random.Random
) -> list[_Item]:
    runs = [{(f.original, f.premise, f.hypothesis): f for f in run} for run in findings.values()]
    shared = [text for run in runs[:1] for text in run if all(text in other for other in runs)]
    if not shared:
        raise InputError("There is nothing to rate: no text was flipped in every one of the runs.")
    items = []
    for example, text in enumerate(rng.sample(shared, min(size, len(shared))), start=1):
        first = runs[0][text]
        authors = {first.original: [ORIGINAL]}
        for system, run in zip(findings, runs, strict=True):
            authors.setdefault(run[text].adversarial, []).append(system)
        items += [
            _Item(
                example=example,
                row=first.row,
                label=first.label,
                premise=first.premise,
                hypothesis=first.hypothesis,
                text=version,
                systems=systems,
            )
            for version, systems in authors.items()
        ]
    return items


def _write_sheets(folder: Path, key: _Key, rng: random.Random) -> None:
    """Each rater gets an order of their own, so that tiredness favours no system."""
    folder.mkdir(parents=True)
    instructions = _INSTRUCTIONS.format(labels=", ".join(key.labels))
    (folder / "instructions.txt").write_text(instructions, encoding="utf-8")
    for task, items in key.items.items():
        order = rng.sample(list(items.items()), len(items))
        if task == "fluency":
            places = {item.example: rng.random() for item in items.values()}
            order.sort(key=lambda entry: places[entry[1].example])
        paired = items.values() if task == "validity" else ()
        has_premise = any(item.premise for item in paired)
        has_hypothesis = any(item.hypothesis for item in paired)
        write_csv(
            folder / f"{task}.csv",
            (
                {"item": name}
                | ({"group": item.example} if task == "fluency" else {})
                | ({"premise": item.premise} if has_premise else {})
                | {"text": item.text}
                | ({"hypothesis": item.hypothesis} if has_hypothesis else {})
                | {"answer": ""}
                for name, item in order
            ),
        )


def score_study(folder: str | Path, *, one_sided: bool = False) -> dict[Task, TaskScores]:
    """Scores of each task that has answers. One-sided tests ask if the first system is better."""
    folder = Path(folder)
    try:
        key = _Key.model_validate_json((folder / "key.json").read_bytes())
    except (OSError, ValidationError) as error:
        raise InputError(f"{folder} has no readable key.json from `study export`.") from error
    answers = {task: _read_answers(folder, key, task) for task in key.items}
    scores = {
        task: _score_task(key, task, given, one_sided) for task, given in answers.items() if given
    }
    if not scores:
        raise InputError(f"No sheet in {folder} has anything in its column 'answer' yet.")
    return scores


def _read_answers(folder: Path, key: _Key, task: Task) -> dict[str, list[str]]:
    """All answers to each item. An empty cell or a missing sheet is no answer."""
    allowed = {
        "validity": [label.strip().casefold() for label in key.labels],
        "naturality": ["1", "2", "3"],
        "fluency": [str(rank) for rank in range(1, len(key.systems) + 1)],
    }[task]
    answers: dict[str, list[str]] = {}
    for rater in range(1, key.raters + 1):
        sheet = folder / f"rater-{rater}" / f"{task}.csv"
        unseen = set(key.items[task])
        for row in read_table(sheet, ("item", "answer")) if sheet.exists() else []:
            if not {"item", "answer"} <= row.keys():
                raise InputError(f"{sheet} has lost its column 'item' or 'answer'.")
            name, answer = row["item"].strip(), row["answer"].strip().casefold()
            if name not in unseen:
                raise InputError(f"In {sheet}, item '{name}' is repeated or not of this study.")
            unseen.remove(name)
            if answer in allowed:
                answers.setdefault(name, []).append(answer)
            elif answer:
                raise InputError(
                    f"In {sheet}, item {name} has the answer '{answer}', "
                    f"which is none of {', '.join(allowed)}."
                )
    return answers


def _score_task(
    key: _Key, task: Task, answers: Mapping[str, Sequence[str]], one_sided: bool
) -> TaskScores:
    values: dict[str, dict[int, float]] = {system: {} for system in key.systems}
    for name, given in answers.items():
        item = key.items[task][name]
        for system in item.systems:
            values[system][item.example] = (
                float(majority(given) == item.label.strip().casefold())
                if task == "validity"
                else fmean(map(int, given))
            )
    rated = {system: scores for system, scores in values.items() if scores}
    return TaskScores(
        systems={system: SystemScore(fmean(s.values()), len(s)) for system, s in rated.items()},
        comparisons=[
            Comparison(first, second, _compare(rated[first], rated[second], task, one_sided))
            for first, second in combinations(rated, 2)
        ],
        agreement=krippendorff_alpha(list(answers.values()), numeric=task != "validity"),
        unanswered=key.raters * len(key.items[task]) - sum(map(len, answers.values())),
    )


def _compare(
    first: Mapping[int, float], second: Mapping[int, float], task: Task, one_sided: bool
) -> float | None:
    if task != "fluency":
        return t_test(list(first.values()), list(second.values()), one_sided=one_sided)
    # Ranks within a group depend on each other, so their test is paired; and lower is better.
    both = sorted(first.keys() & second.keys())
    return t_test(
        [second[example] for example in both],
        [first[example] for example in both],
        one_sided=one_sided,
        paired=True,
    )


def describe_scores(scores: Mapping[Task, TaskScores]) -> str:
    def figure(value: float | None) -> str:
        return "undefined" if value is None else f"{value:.3g}"

    lines = []
    for task, result in scores.items():
        lines += [
            f"{task}: {_MEASURES[task]}",
            *(f"  {name}: {s.mean:.3f} (n = {s.n})" for name, s in result.systems.items()),
            *(
                f"  {c.first} against {c.second}: p = {figure(c.p_value)}"
                for c in result.comparisons
            ),
            f"  agreement (Krippendorff's alpha): {figure(result.agreement)}",
            f"  unanswered: {result.unanswered}",
        ]
    return "\n".join(lines)
