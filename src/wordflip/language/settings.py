"""Which language models guide a search."""

from pathlib import Path

from pydantic import BaseModel

from wordflip.language.base import LanguageModel

LSTM_MANIFEST = "language_model.json"


class LanguageSettings(BaseModel):
    language_model: str = "distilbert/distilgpt2"
    """A causal model, or a folder from `wordflip train-lm`, which serves both directions."""

    masked_model: str = "distilbert/distilbert-base-uncased"
    """Beside a causal model, MHA's judge of the right-hand context."""

    device: str | None = None

    @property
    def language_names(self) -> tuple[str, ...]:
        """The forward model's short name, then the backward model's if that is another."""
        names = [self.language_model, *([] if self._is_lstm() else [self.masked_model])]
        return tuple(Path(name).name for name in names)

    def make_language_model(self) -> LanguageModel:
        if self._is_lstm():
            from wordflip.language.lstm import LstmModels

            return LstmModels.load(Path(self.language_model), self.device)
        from wordflip.language.hub import HubModels

        return HubModels(self.language_model, self.masked_model, self.device)

    def _is_lstm(self) -> bool:
        return (Path(self.language_model) / LSTM_MANIFEST).is_file()
