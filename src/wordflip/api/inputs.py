"""The `data` or `text` that every public function takes."""

from typing import Any

from wordflip.errors import InputError


def data_or_text(data: Any, text: str | None) -> Any:
    if (data is None) == (text is None):
        raise InputError("Give either --data FILE or --text TEXT.")
    return [text] if data is None else data
