"""One model at an OpenAI-compatible endpoint. Any failure is an answer of None, and a warning."""

import asyncio
import logging
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from time import monotonic
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from booking import BookingError
from booking.contrib import needs_extra

Messages = list[dict[str, Any]]
PATIENCE = 180  # seconds for a trial request. Ollama stops loading a model if its client leaves.
FIRST_PAUSE, LONGEST_PAUSE = 1.0, 300.0  # seconds between trials
_ADVICE = {401: "Check the key.", 403: "Check the key.", 404: "Check the URL and the model's name."}
_MALFORMED = (ValueError, TypeError, AttributeError, LookupError, RecursionError)
log = logging.getLogger("booking")


class _Failed(Exception):
    """Says why in words of its own. The endpoint's may quote the customer or the key."""


class Model:
    """`options` go into each request as they are, such as `max_completion_tokens=300`."""

    def __init__(
        self,
        base_url: str,
        name: str,
        *,
        api_key: str | None = None,
        timeout: float = 10,
        structured: bool = True,
        extra_headers: Mapping[str, str] | None = None,
        **options: Any,
    ) -> None:
        if not _is_web_address(base_url):
            raise BookingError('base_url must be the endpoint, as in "http://localhost:8080/v1".')
        if not isinstance(name, str) or not name.strip():
            raise BookingError("name must be the model's name at that endpoint.")
        if not isinstance(timeout, int | float) or not timeout > 0:
            raise BookingError("timeout must be a number of seconds above 0.")
        if api_key and not (isinstance(api_key, str) and api_key.isascii()):
            raise BookingError("api_key must be the endpoint's key, in ASCII.")
        with needs_extra("llm"):
            import openai

        query = dict(parse_qsl(urlsplit(base_url).query))
        self._client = openai.AsyncOpenAI(
            base_url=base_url.partition("?")[0],
            default_query=query,
            api_key="unused",
            timeout=None,  # its limits are per read, so a trickling answer would outlast them
            max_retries=0,
        )
        # The client's own headers include the environment's OpenAI account, whatever the endpoint.
        self._headers: dict[str, Any] = dict.fromkeys(self._client.default_headers, openai.omit)
        self._headers |= {"Content-Type": "application/json", "Authorization": openai.omit}
        if key := (api_key or "").strip():
            is_azure = "api-version" in query
            self._headers |= {"api-key": key} if is_azure else {"Authorization": f"Bearer {key}"}
        self._headers |= extra_headers or {}
        self._name, self._structured, self._options = name, structured, options
        self._trials: asyncio.Task[None] | None = None
        self._timeout = timeout
        self.failure: str | None = None  # why the endpoint is taken to be down, while it is
        self.usage: Counter[str] = Counter()  # requests, their milliseconds and their tokens

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._trials:
            self._trials.cancel()
            await asyncio.wait([self._trials])
        await self._client.close()

    # From here on, not part of the public API.

    async def complete(self, messages: Messages, schema: object = None) -> str | None:
        """After a failure nobody waits for the endpoint, until it has passed a trial."""
        if self.failure:
            return None
        try:
            return await self._answer(messages, schema, self._timeout)
        except _Failed as reason:
            log.warning("%s", reason)
            if not self.failure:
                self.failure = str(reason)
                trial = [messages[0], {"role": "user", "content": "{}"}]  # no customer's words
                self._trials = asyncio.create_task(self._try_until_well(trial, schema))
            return None

    async def check(self) -> str | None:
        """What is wrong with the endpoint, if anything. It has the time to load its model."""
        try:
            await self._answer([{"role": "user", "content": "Say OK."}], None, PATIENCE)
        except _Failed as reason:
            return str(reason)
        return None

    async def _answer(self, messages: Any, schema: object, timeout: float) -> str | None:
        """None if the endpoint works, but the model gave no usable text."""
        import openai

        body, started = dict(self._options), monotonic()
        if schema and self._structured:
            described = {"name": "plan", "strict": True, "schema": schema}
            body.setdefault("response_format", {"type": "json_schema", "json_schema": described})
        try:
            async with asyncio.timeout(timeout):
                completion = await self._client.chat.completions.create(
                    model=self._name,
                    messages=messages,
                    extra_body=body,
                    extra_headers=self._headers,
                )
            self.usage.update(requests=1, milliseconds=int(1000 * (monotonic() - started)))
            return self._text_of(completion)
        except openai.APIStatusError as error:
            is_about_us = error.status_code in (400, 422)
            rejected = [name for name in body if is_about_us and name in error.response.text]
            if "response_format" in rejected and self._structured:
                self._structured = False  # the prompt describes the form too
                return await self._answer(messages, schema, timeout)
            raise _Failed(_rejection(error.status_code, error.code, rejected)) from None
        except TimeoutError:
            raise _Failed(f"The model did not answer within {timeout:g} seconds.") from None
        except openai.APIConnectionError:
            raise _Failed("The model's endpoint cannot be reached.") from None
        except (openai.OpenAIError, *_MALFORMED):
            raise _Failed("The endpoint's answer is no chat completion. Check the URL.") from None

    def _text_of(self, completion: Any) -> str | None:
        """The client checks nothing, so any part may be missing or of another type."""
        choice = completion.choices[0]
        for kind in "prompt_tokens", "completion_tokens":
            self.usage[kind] += getattr(completion.usage, kind, None) or 0
        content = choice.message.content or ""
        if isinstance(content, list):  # Mistral's has its reasoning as a part of its own
            content = "".join(part["text"] for part in content if part["type"] == "text")
        # Some chat templates open the reasoning themselves, so only its end is sure to be there.
        text: str = content.rpartition("</think>")[2].strip()
        if choice.finish_reason in ("length", "content_filter"):
            log.warning("The model's answer was cut short (%s).", choice.finish_reason)
        elif not text or text.startswith("<think>"):
            log.warning("The model declined to answer, or its answer has no text.")
        else:
            return text
        return None

    async def _try_until_well(self, trial: Messages, schema: object) -> None:
        pause = FIRST_PAUSE
        while self.failure:
            await asyncio.sleep(pause)
            pause, started = min(2 * pause, LONGEST_PAUSE), monotonic()
            with suppress(_Failed):
                await self._answer(trial, schema, max(PATIENCE, self._timeout))
                if monotonic() - started <= self._timeout:
                    self.failure = None


def _rejection(status: int, code: object, parameters: list[str]) -> str:
    coded = f" ({code})" if re.fullmatch("[a-z_]{1,40}", str(code)) else ""
    advice = [f"It rejects {name}. Leave it out." for name in parameters]
    lines = [f"The endpoint answered HTTP {status}{coded}.", *advice, _ADVICE.get(status, "")]
    return " ".join(lines).strip()


def _is_web_address(url: object) -> bool:
    try:
        parts = urlsplit(url if isinstance(url, str) else "")
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
