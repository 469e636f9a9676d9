"""`wordflip.train_lm`: the paper's LSTM language models, from a corpus to a folder."""

from pathlib import Path
from typing import Any

from pydantic import PositiveInt

from wordflip.engine.settings import validate
from wordflip.errors import InputError
from wordflip.language.training import TrainingSettings, train_models
from wordflip.resources import replacing
from wordflip.runs.data import DataSettings, load_rows


class _Settings(DataSettings, TrainingSettings):
    limit: PositiveInt | None = None


def train_lm(data: Any, out: str | Path, **options: Any) -> dict[str, float]:
    """Train a forward and a backward LSTM on `data`, into the new folder `out`.

    Returns their perplexities on held-out texts. `options` are those of `wordflip train-lm`, with
    underscores. Give the folder to `attack` as `language_model`.
    """
    settings, folder = validate(_Settings, options), Path(out).resolve()
    if folder.exists():
        raise InputError(f"{out} exists already; choose a new folder for --out.")
    rows = load_rows(data, settings, settings.limit)
    texts = [text for row in rows for text in (row.text, row.context) if text]
    with replacing(folder) as draft:
        models, perplexities = train_models(texts, settings)
        draft.mkdir()
        models.save(draft)
    return perplexities
