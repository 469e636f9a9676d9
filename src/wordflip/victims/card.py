"""`wordflip.json`, which marks a folder that `train` or `harden` wrote."""

import json
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, PositiveInt

from wordflip.errors import InputError

CARD = "wordflip.json"
FORMAT_VERSION = 1
RECURRENT = ("bilstm", "bidaf")


class Card(BaseModel):
    format_version: int = FORMAT_VERSION
    arch: str | None
    """`bilstm`, `bidaf`, or the encoder that training started from; None if that is not known."""

    labels: list[str]
    pairs: bool
    pooling: Literal["max", "mean"] = "max"
    max_tokens: PositiveInt = 400
    freeze_vectors: bool = False
    """These three describe a recurrent network only."""

    trained_on: list[str] = []
    """A short digest of each text that was trained on, so that none is later taken as held out."""

    history_known: bool = True
    """False if the model was first trained elsewhere, on rows that `trained_on` lacks."""

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        path = folder / CARD
        if not path.is_file():
            return None
        try:
            stored = json.loads(path.read_bytes())
            if stored["format_version"] <= FORMAT_VERSION:
                return cls.model_validate(stored)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged, or was not written by wordflip.") from error
        raise InputError(f"{folder} was written by a newer wordflip; upgrade to open it.")

    def write(self, folder: Path) -> None:
        (folder / CARD).write_text(self.model_dump_json(indent=1), encoding="utf-8")
