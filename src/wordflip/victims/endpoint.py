"""JSON over HTTP, with retries and a rate limit, and without leaking credentials."""

import base64
import json
import os
import re
import threading
import time
import weakref
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import quote, quote_plus

import httpx

from wordflip.errors import InputError, ModelAnswerError, ModelUnavailableError
from wordflip.victims.answers import NoAnswerError
from wordflip.victims.pacing import Pacer
from wordflip.victims.settings import ModelSettings

MAX_ANSWER_BYTES = 16 * 2**20
MAX_RETRY_AFTER_SECONDS = 300
FIRST_BACKOFF_SECONDS = 0.25
_REFUSED_INPUT = (400, 413, 414, 422, 424)
_BUSY = (429, 503)
_NAMES_A_MODEL = re.compile(r"(api.)?version|model(.?(id|name|version))?|revision|variant", re.I)


class _TransientError(Exception):
    """A failure that may pass. `lasting` is the error to raise if it does not."""

    def __init__(self, cause: str, lasting: type[Exception], throttled: bool = False) -> None:
        super().__init__(cause)
        self.lasting = lasting
        self.throttled = throttled


def parse_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        url = httpx.URL()
    # An unescaped "/" in a password would pass the rest of it off as the path.
    if url.scheme not in ("http", "https") or not url.host or "@" in url.path + url.fragment:
        raise InputError("The model's URL is not of the form http(s)://host[:port]/path.")
    return url


def public_url(url: httpx.URL) -> str:
    """The URL without the parts that may hold credentials."""
    return f"{url.scheme}://{url.netloc.decode()}{url.path}"


class Endpoint:
    """One URL, to which many threads may post."""

    def __init__(self, url: httpx.URL, settings: ModelSettings) -> None:
        self.name = public_url(url)
        query = url.params.multi_items()
        self.identity = [self.name, [item for item in query if _NAMES_A_MODEL.fullmatch(item[0])]]
        self._url = url.copy_with(userinfo=b"")
        self._settings = settings
        self._pacer = Pacer(settings.rate_limit)
        self._last_success = 0.0

        scheme, token = _authorization(url, settings.api_key_env)
        secrets = {token, url.password or url.username, *(value or name for name, value in query)}
        spellings = {
            spelling
            for secret in secrets - {""}
            for spelling in (secret, quote(secret), quote_plus(secret), json.dumps(secret)[1:-1])
        }
        self._secrets = sorted(spellings, key=len, reverse=True)
        self._client = httpx.Client(
            headers={"Authorization": f"{scheme} {token}"} if token else {},
            timeout=settings.timeout,
            limits=httpx.Limits(
                max_connections=settings.concurrency, max_keepalive_connections=settings.concurrency
            ),
            trust_env=url.host not in ("localhost", "127.0.0.1", "::1"),  # A proxy's are not ours.
        )
        weakref.finalize(self, self._client.close)

    def post(self, body: Any, cancelled: threading.Event) -> Any:
        """The server's JSON answer. `NoAnswerError` blames this body; an `InputError`, the run."""
        failures = 0
        previous_try = time.monotonic()
        while True:
            try:
                with self._pacer.request(cancelled):
                    return self._send(body)
            except _TransientError as failure:
                # Being throttled while others are served is a queue, not a failure.
                failures += not (failure.throttled and self._last_success > previous_try)
                if failures > self._settings.retries:
                    raise failure.lasting(
                        f"{self.name} {failure} (tried {failures} times)."
                    ) from None
                previous_try = time.monotonic()
                # A server that did answer is worth a longer wait than a mistyped address is.
                is_outage = self._last_success and failure.lasting is ModelUnavailableError
                growth = (4 if is_outage else 2) ** max(failures - 1, 0)
                cancelled.wait(min(FIRST_BACKOFF_SECONDS * growth, 60))

    def _send(self, body: Any) -> Any:
        try:
            response, text = self._exchange(body)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            cause = f"cannot be reached: {self._redact(str(error))}"
            raise _TransientError(cause, ModelUnavailableError) from None
        except httpx.TimeoutException:
            cause = f"gave no answer within --timeout {self._settings.timeout:g} seconds"
            raise _TransientError(cause, NoAnswerError) from None
        except httpx.RequestError as error:
            raise _TransientError(f"broke off ({type(error).__name__})", NoAnswerError) from None
        if not response.is_success:
            raise self._failure(response, text)
        self._last_success = time.monotonic()
        try:
            # Only long secrets, since a short one may well be part of an honest answer.
            return json.loads(self._redact(text, shortest=16))
        except (ValueError, RecursionError):
            raise ModelAnswerError(
                f"The model {self.name} did not answer in JSON: {self._excerpt(text)}"
            ) from None

    def _exchange(self, body: Any) -> tuple[httpx.Response, str]:
        deadline = time.monotonic() + self._settings.timeout
        content = bytearray()
        with self._client.stream("POST", self._url, json=body) as response:
            for chunk in response.iter_bytes():
                content += chunk
                if time.monotonic() > deadline:  # httpx times each read, not the whole answer.
                    raise httpx.ReadTimeout("")
                if len(content) > MAX_ANSWER_BYTES:
                    raise ModelAnswerError(
                        f"The model {self.name} answered with more than "
                        f"{MAX_ANSWER_BYTES // 2**20} MiB."
                    )
        return response, content.decode(errors="replace")

    def _failure(self, response: httpx.Response, text: str) -> Exception:
        status = response.status_code
        cause = f"answered {status} {self._excerpt(text)}".rstrip()
        if response.has_redirect_location:
            # Following would hand the key and the texts to an address that the user never named.
            target = self._redact(public_url(response.url.join(response.headers["location"])), 8)
            return ModelUnavailableError(f"{self.name} redirects to {target}; name that URL.")
        if status == 401:  # Without the body, in which servers quote parts of the key.
            return ModelUnavailableError(
                f"{self.name} answered 401: it wants a valid key, in the environment variable "
                "that --api-key-env names."
            )
        if status in (408, 429) or status >= 500:
            delay = _retry_after(response)
            if delay > MAX_RETRY_AFTER_SECONDS:
                return ModelUnavailableError(
                    f"{self.name} asks to wait {delay:.0f} seconds; continue the run after that."
                )
            self._pacer.pause(delay)
            lasting = ModelUnavailableError if status in _BUSY else NoAnswerError
            return _TransientError(cause, lasting, throttled=status == 429)
        # A 403 among answers is a firewall that dislikes this one text.
        blames_input = status in _REFUSED_INPUT or (status == 403 and self._last_success)
        return (NoAnswerError if blames_input else ModelUnavailableError)(f"{self.name} {cause}")

    def _redact(self, text: str, shortest: int = 3) -> str:
        for secret in self._secrets:
            if len(secret) >= shortest:
                text = text.replace(secret, "***")
        return text

    def _excerpt(self, text: str) -> str:
        return "".join(filter(str.isprintable, " ".join(self._redact(text).split())[:300]))


def _authorization(url: httpx.URL, variable: str | None) -> tuple[str, str]:
    if variable is None:
        login = f"{url.username}:{url.password}" if url.userinfo else ""
        return "Basic", base64.b64encode(login.encode()).decode()
    key = os.environ.get(variable, "").strip()
    if not key or not (key.isascii() and key.isprintable()):
        # The name is not repeated, in case it is the key itself.
        raise InputError(
            "--api-key-env must be the name of an environment variable that is set to the key."
        )
    return "Bearer", key


def _retry_after(response: httpx.Response) -> float:
    """The header's delay: seconds, or an HTTP date (RFC 9110, section 10.2.3)."""
    value = response.headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    try:
        return max(0.0, float(parsedate_to_datetime(value).timestamp()) - time.time())
    except ValueError:
        return 0.0
