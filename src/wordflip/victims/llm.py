"""A language model as a classifier, through the OpenAI-compatible chat completions API."""

import re
import threading
from collections.abc import Mapping
from typing import Any

import httpx

from wordflip.errors import InputError, ModelAnswerError, ModelUnavailableError
from wordflip.victims.answers import NoAnswerError
from wordflip.victims.base import Input, Probabilities
from wordflip.victims.fingerprints import digest
from wordflip.victims.remote import RemoteVictim
from wordflip.victims.replies import find_label, label_probabilities
from wordflip.victims.settings import ModelSettings

TEXT_PROMPT = (
    "Classify the text as one of: {labels}.\n\nText: {text}\n\nAnswer with the label only."
)
PAIR_PROMPT = (
    "Classify how the hypothesis relates to the premise, as one of: {labels}.\n\n"
    "Premise: {premise}\nHypothesis: {hypothesis}\n\nAnswer with the label only."
)
_PLACEHOLDER = re.compile(r"\{(text|premise|hypothesis|labels)\}")


class LlmVictim(RemoteVictim):
    """Scores by the label's log-probabilities where they are served, else by the bare label."""

    def __init__(self, url: httpx.URL, settings: ModelSettings) -> None:
        if settings.llm_model is None or settings.labels is None:
            raise InputError(
                "An LLM needs its name (--llm-model) and its choices (--labels negative,positive)."
            )
        self._fields = set(_PLACEHOLDER.findall(settings.prompt or "")) - {"labels"}
        if settings.prompt is not None and self._fields not in (
            {"text"},
            {"premise", "hypothesis"},
        ):
            raise InputError("--prompt must hold {text}, or else {premise} and {hypothesis}.")
        path = url.path.rstrip("/").removesuffix("/chat/completions") if url.path != "/" else "/v1"
        super().__init__(url.copy_with(path=f"{path}/chat/completions"), settings)
        self.name = f"{settings.llm_model} at {self.endpoint.name}"
        self._options: Mapping[str, Any] = {
            "temperature": 0,
            "max_tokens": settings.max_tokens,
            "logprobs": True,
            "top_logprobs": 20,
        }

    def ask(self, item: Input, cancelled: threading.Event) -> str | list[float]:
        completion = self._complete(self._prompt(item), cancelled)
        try:
            choice = completion["choices"][0]
            reply = str(choice["message"].get("content") or "")
            tokens = (choice.get("logprobs") or {}).get("content") or []
            found = find_label(reply, self.labels)
            if found is not None:
                return label_probabilities(tokens, found[0], self.labels) or found[0]
        except (LookupError, TypeError, AttributeError):
            raise ModelAnswerError(
                f"The model {self.name} did not answer with a chat completion."
            ) from None
        advice = (
            " and was cut off at --max-tokens" if choice.get("finish_reason") == "length" else ""
        )
        raise NoAnswerError(f"The reply {reply[:80]!r} names no single label{advice}.")

    def read(self, answers: Any, count: int) -> Probabilities:
        """A server may leave out the log-probabilities of some replies only."""
        if not all(isinstance(answer, str) for answer in answers):
            self.label_only = False
            answers = [
                [float(label == answer) for label in self.labels]
                if isinstance(answer, str)
                else answer
                for answer in answers
            ]
        return super().read(answers, count)

    def fingerprint(self) -> str:
        prompt = self.settings.prompt or (TEXT_PROMPT, PAIR_PROMPT)
        return digest([self.endpoint.identity, self.settings.llm_model, prompt, self.labels])

    def _prompt(self, item: Input) -> str:
        if isinstance(item, str):
            template, values = TEXT_PROMPT, {"text": item}
        else:
            template, values = PAIR_PROMPT, {"premise": item[0], "hypothesis": item[1]}
        if self._fields and self._fields != values.keys():
            needed = " and ".join(f"{{{name}}}" for name in values)
            raise ModelUnavailableError(f"For this data, --prompt must hold {needed}.")
        values["labels"] = ", ".join(self.labels)
        # In one pass, so that braces in the text, or JSON in the prompt, stay as they are.
        return _PLACEHOLDER.sub(lambda found: values[found[1]], self.settings.prompt or template)

    def _complete(self, prompt: str, cancelled: threading.Event) -> Any:
        """Servers differ in the options that they accept; a refusal names the one to give up."""
        body = {"model": self.settings.llm_model, "messages": [{"role": "user", "content": prompt}]}
        options = first_options = self._options
        while True:
            try:
                completion = self.endpoint.post({**body, **options}, cancelled)
            except (NoAnswerError, ModelUnavailableError) as refusal:
                fewer = _without_refused(options, str(refusal))
                if fewer == options:
                    raise
                options = fewer
            else:
                if options is not first_options:
                    self._options = options
                return completion


def _without_refused(options: Mapping[str, Any], refusal: str) -> dict[str, Any]:
    fewer = dict(options)
    refusal = refusal.casefold()
    if "logprobs" in refusal and "logprobs" in fewer:
        if fewer["top_logprobs"] > 5:
            fewer["top_logprobs"] = 5
        else:
            del fewer["logprobs"], fewer["top_logprobs"]
    elif "max_completion_tokens" in refusal and "max_tokens" in fewer:
        fewer["max_completion_tokens"] = fewer.pop("max_tokens")
    elif "temperature" in refusal:
        fewer.pop("temperature", None)
    return fewer
