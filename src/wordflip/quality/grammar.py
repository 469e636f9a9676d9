"""Counting grammar errors, offline with Harper or on the user's own LanguageTool server."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Protocol

import httpx

from wordflip.errors import InputError, import_extra
from wordflip.pretrained import first_line
from wordflip.quality.detokenise import detokenise


class GrammarChecker(Protocol):
    name: str
    """To be shown beside the figure, since checkers differ widely in what they find."""

    def count_errors(self, texts: Sequence[str]) -> list[int]:
        """Errors in each text. Texts are detokenised first, so that `it 's` is none."""


def open_grammar_checker(spec: str) -> GrammarChecker:
    """`harper`, or the address of a LanguageTool server."""
    if spec.lower() == "harper":
        return Harper()
    if spec.lower().startswith(("http://", "https://")):
        return LanguageTool(spec)
    raise InputError(
        "The grammar checker must be 'harper' or the address of a LanguageTool server, "
        "such as http://localhost:8081."
    )


class Harper:
    def __init__(self) -> None:
        self._linter = import_extra("harper", "grammar").Linter()
        self.name = f"Harper (harper-py {version('harper-py')})"

    def count_errors(self, texts: Sequence[str]) -> list[int]:
        return [len(self._linter.lint(detokenise(text), language="plaintext")) for text in texts]


class LanguageTool:
    """A client of `POST /v2/check`. Texts go to the named server alone: no proxy, no redirect."""

    def __init__(self, address: str) -> None:
        try:
            url = httpx.URL(address)
        except httpx.InvalidURL as error:
            raise InputError("The LanguageTool server's address is not a valid URL.") from error
        root = url.path.rstrip("/").removesuffix("/check").removesuffix("/v2")
        self._url = url.copy_with(path=f"{root}/v2/check")
        # The name is written to runs, so it leaves out any password or key in the address.
        self.name = f"LanguageTool at {url.netloc.decode()}"

    def count_errors(self, texts: Sequence[str]) -> list[int]:
        with httpx.Client(timeout=60, trust_env=False) as client:
            return [self._count(client, text) if text else 0 for text in map(detokenise, texts)]

    def _count(self, client: httpx.Client, text: str) -> int:
        try:
            response = client.post(self._url, data={"text": text, "language": "en-US"})
        except httpx.HTTPError as error:
            raise InputError(f"Cannot reach {self.name}: {first_line(error)}") from error
        if response.status_code != httpx.codes.OK:
            raise InputError(
                f"{self.name} answered {response.status_code} {response.reason_phrase}."
            )
        try:
            return len(response.json()["matches"])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{self.name} did not answer with a list of matches.") from error
