"""The functions that need no model under test: substitutes, check and augment."""

import json
import random
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Literal

from pydantic import Field, PositiveInt

from wordflip.api.inputs import data_or_text
from wordflip.engine.settings import JudgeSettings, validate
from wordflip.errors import InputError
from wordflip.quality.validity import Rewrite
from wordflip.runs.data import DataSettings, cell_text, choose_columns, load_records, load_rows
from wordflip.runs.row import Row
from wordflip.substitutes.builder import SpaceBuilder
from wordflip.substitutes.settings import SpaceSettings
from wordflip.substitutes.space import Space, change_cap
from wordflip.text.words import count_words

_CHUNK = 64
_TRIES_PER_VARIANT = 4


class _ListingSettings(DataSettings, SpaceSettings):
    limit: PositiveInt | None = None


class _CheckSettings(DataSettings, JudgeSettings):
    validity: Literal["strict", "standard"] = "standard"
    limit: PositiveInt | None = None


class _AugmentSettings(_ListingSettings, JudgeSettings):
    variants: PositiveInt = 2
    max_change: float = Field(0.1, gt=0, le=1)
    seed: int = 0


def list_substitutes(
    data: Any = None, *, text: str | None = None, **options: Any
) -> list[dict[str, Any]]:
    """What each word may become: per row, `{"row", "words"}` as `wordflip substitutes` prints."""
    settings = validate(_ListingSettings, options)
    rows = load_rows(data_or_text(data, text), settings, settings.limit)
    return [
        {
            "row": row.index,
            "words": [
                {
                    "start": slot.start,
                    "end": slot.end,
                    "word": slot.word,
                    "pos": slot.pos,
                    "substitutes": [
                        {"word": each.word, "lemma": each.lemma, "score": round(each.score, 4)}
                        for each in slot.substitutes
                    ],
                }
                for slot in space.slots
            ],
        }
        for chunk in _with_spaces(rows, settings)
        for row, space in chunk
    ]


def check(data: Any, **options: Any) -> list[dict[str, Any]]:
    """Does each row's `edited` mean what its `text` or `hypothesis` does?

    Returns `{"row", "valid", "score", "scores"}` per row, as `wordflip check` prints.
    """
    settings = validate(_CheckSettings, options)
    rows, records = load_records(data, settings, settings.limit)
    rewrites = []
    for row, record in zip(rows, records, strict=True):
        if "edited" not in record:
            raise InputError(
                f"Row {row.index} has no 'edited' field to judge, only: {', '.join(record)}."
            )
        rewrites.append(Rewrite.of(row, cell_text(record["edited"])))
    judge = settings.make_judge(settings.validity)
    verdicts = [
        verdict
        for first in range(0, len(rewrites), _CHUNK)
        for verdict in judge.judge(rewrites[first : first + _CHUNK])
    ]
    return [
        {"row": row.index, "valid": verdict.valid, "score": verdict.score, "scores": verdict.scores}
        for row, verdict in zip(rows, verdicts, strict=True)
    ]


def augment(data: Any = None, *, text: str | None = None, **options: Any) -> list[dict[str, Any]]:
    """Up to `variants` meaning-preserving variants of each row, with no model under test.

    Each is a copy of its row with the text changed and `source_row` added. A row that has no valid
    variant gives none.
    """
    settings = validate(_AugmentSettings, options)
    rows, records = load_records(data_or_text(data, text), settings, settings.limit)
    columns = choose_columns(records, settings)
    column = columns.get("text") or columns[settings.edit]
    kept: dict[int, list[str]] = {row.index: [] for row in rows}
    judge = None if settings.validity == "off" else settings.make_judge(settings.validity)
    for chunk in _with_spaces(rows, settings):
        drafts = [(row, _drafts(space, settings)) for row, space in chunk]
        while wanted := [
            (row, draft)
            for row, remaining in drafts
            for draft in islice(remaining, settings.variants - len(kept[row.index]))
        ]:
            if judge:
                verdicts = judge.judge([Rewrite.of(row, new) for row, new in wanted])
                wanted = [pair for pair, each in zip(wanted, verdicts, strict=True) if each.valid]
            for row, draft in wanted:
                kept[row.index].append(draft)
    return [
        {**record, column: variant, "source_row": row.index}
        for row, record in zip(rows, records, strict=True)
        for variant in kept[row.index]
    ]


def _with_spaces(rows: Sequence[Row], settings: SpaceSettings) -> Iterator[list[tuple[Row, Space]]]:
    builder = SpaceBuilder(settings)
    for first in range(0, len(rows), _CHUNK):
        chunk = rows[first : first + _CHUNK]
        spaces = builder.build([row.text for row in chunk], [row.substitutes for row in chunk])
        yield list(zip(chunk, spaces, strict=True))


def _drafts(space: Space, settings: _AugmentSettings) -> Iterator[str]:
    """Distinct random texts of the space, favouring the substitutes that fit best."""
    rng = random.Random(json.dumps([settings.seed, space.text]))
    cap = min(change_cap(count_words(space.text), settings.max_change), len(space.slots))
    seen = {space.text}
    for _ in range(settings.variants * _TRIES_PER_VARIANT if cap else 0):
        point = [0] * len(space.slots)
        for slot in rng.sample(range(len(point)), rng.randint(1, cap)):
            weights = [each.score**3 + 1e-9 for each in space.slots[slot].substitutes]
            point[slot] = 1 + rng.choices(range(len(weights)), weights)[0]
        if (draft := space.render(point)) not in seen:
            seen.add(draft)
            yield draft
