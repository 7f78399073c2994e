"""One request to a language model, through its vendor's client library.

No error quotes the endpoint's reply or the library's message: either may repeat the key.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Self
from urllib.parse import urlsplit

_DEFAULT_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
# Every attempt at one tool has to fit in the worker's time limit.
_LONGEST_TIMEOUT = 80
_MAX_TOKENS = 2000
_ADVICE = {
    401: "Check TRIGATE_MODEL_KEY.",
    403: "Check TRIGATE_MODEL_KEY.",
    404: "Check TRIGATE_MODEL and TRIGATE_MODEL_URL.",
}


class ModelError(Exception):
    """The model gave no usable answer about one tool."""


class RequestRefusedError(ModelError):
    """The endpoint does not take this request, as when it cannot hold an answer to a schema."""


class OutageError(ModelError):
    """No other tool would fare better just now."""

    def __init__(self, message: str, *, may_pass: bool = False, wait: float = 0) -> None:
        super().__init__(message)
        self.may_pass, self.wait = may_pass, wait


@dataclass(frozen=True)
class Endpoint:
    model: str
    api: str
    url: str
    timeout: float
    key: str = field(repr=False)

    @classmethod
    def configured(cls) -> Self | None:
        """None unless TRIGATE_MODEL is set. Raises OutageError for a setting that cannot be used."""
        if not (model := _setting("TRIGATE_MODEL")):
            return None
        api = _setting("TRIGATE_MODEL_API").lower() or "openai"
        if api not in _DEFAULT_URLS:
            raise OutageError("TRIGATE_MODEL_API must be openai or anthropic.")
        url, key = _setting("TRIGATE_MODEL_URL"), _setting("TRIGATE_MODEL_KEY")
        if not (url or key):
            raise OutageError("Set TRIGATE_MODEL_URL for a server of your own, or TRIGATE_MODEL_KEY for the vendor's.")
        if url and not _is_plain_url(url):
            raise OutageError("TRIGATE_MODEL_URL must look like http://127.0.0.1:8080/v1, with no password or query.")
        if not (key.isascii() and key.isprintable()):
            raise OutageError("TRIGATE_MODEL_KEY holds a character that cannot go in a header.")
        url = url.rstrip("/") or _DEFAULT_URLS[api]
        # Anthropic's library adds the version itself.
        return cls(model, api, url.removesuffix("/v1") if api == "anthropic" else url, _timeout(), key)


@contextmanager
def _vendor_variables_hidden() -> Iterator[None]:
    """The libraries take keys, headers and logging from these as they load, and no option of theirs stops that."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith(("OPENAI_", "ANTHROPIC_"))}
    try:
        yield
    finally:
        os.environ.update(hidden)


class ModelClient:
    """Threads may share it."""

    @_vendor_variables_hidden()
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        try:
            self._library = import_module(endpoint.api)
        except ImportError:
            raise OutageError(
                f'The {endpoint.api} library is missing. Install Trigate with its extra: pip install ".[model]".'
            ) from None
        self._client = (self._library.OpenAI if endpoint.api == "openai" else self._library.Anthropic)(
            # Given no key, Anthropic's library would look for one in the user's files.
            api_key=endpoint.key or "none",
            base_url=endpoint.url,
            timeout=endpoint.timeout,
            max_retries=0,
            http_client=self._library.DefaultHttpxClient(follow_redirects=False),
            **({"open_telemetry": False} if endpoint.api == "anthropic" else {}),
        )

    def close(self) -> None:
        self._client.close()

    def complete(self, instructions: str, question: str, schema: dict[str, Any] | None) -> str:
        ask = self._ask_openai if self.endpoint.api == "openai" else self._ask_anthropic
        try:
            return ask(instructions, [{"role": "user", "content": question}], schema)
        except self._library.APITimeoutError:
            message = f"The endpoint did not answer within {self.endpoint.timeout:g} s."
            raise OutageError(message, may_pass=True) from None
        except self._library.APIConnectionError:
            raise OutageError("The endpoint could not be reached. Check TRIGATE_MODEL_URL.", may_pass=True) from None
        except self._library.APIStatusError as error:
            raise _failure(error.status_code, error.response.headers.get("retry-after", "")) from None
        except (self._library.APIError, AttributeError, LookupError, TypeError, ValueError, RecursionError):
            raise OutageError(f"The endpoint's reply does not follow the {self.endpoint.api} API.") from None

    def _ask_openai(self, instructions: str, messages: list[dict[str, str]], schema: dict[str, Any] | None) -> str:
        shape = {"type": "json_schema", "json_schema": {"name": "labels", "strict": True, "schema": schema}}
        reply = self._client.chat.completions.create(
            model=self.endpoint.model,
            messages=[{"role": "system", "content": instructions}, *messages],
            max_completion_tokens=_MAX_TOKENS,
            **({"response_format": shape} if schema else {}),
        )
        return str(reply.choices[0].message.content or "")

    def _ask_anthropic(self, instructions: str, messages: list[dict[str, str]], schema: dict[str, Any] | None) -> str:
        reply = self._client.messages.create(
            model=self.endpoint.model,
            system=instructions,
            messages=messages,
            max_tokens=_MAX_TOKENS,
            **({"output_config": {"format": {"type": "json_schema", "schema": schema}}} if schema else {}),
        )
        return "".join(block.text for block in reply.content if block.type == "text")


def _failure(status: int, retry_after: str) -> ModelError:
    message = f"The endpoint answered with status {status}. {_ADVICE.get(status, '')}".strip()
    if status in (400, 413, 422):
        return RequestRefusedError(message)
    wait = float(retry_after) if retry_after.isdecimal() else 0
    return OutageError(message, may_pass=status in (408, 409, 429) or status >= 500, wait=wait)


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip()


def _is_plain_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return is_web and url.isprintable() and "@" not in parts.netloc and not parts.query


def _timeout() -> float:
    try:
        seconds = float(_setting("TRIGATE_MODEL_TIMEOUT") or 60)
    except ValueError:
        seconds = 0
    if not 0 < seconds <= _LONGEST_TIMEOUT:
        raise OutageError(f"TRIGATE_MODEL_TIMEOUT must be a number of seconds, up to {_LONGEST_TIMEOUT}.")
    return seconds
