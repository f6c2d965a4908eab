"""One model at an OpenAI-compatible endpoint. Any failure is an answer of None, and a warning.

It is one POST. OpenAI's own client is not used, since it adds the environment's account and
headers to a request for any endpoint.
"""

import asyncio
import logging
import re
from collections.abc import Iterable
from typing import Any, Self
from urllib.parse import urlsplit

import msgspec

from booking import BookingError
from booking.contrib.extras import needs_extra

Messages = list[dict[str, str]]
_ERROR_CODE = re.compile(r'"code"\s*:\s*"([a-z_]{1,40})"')
_ADVICE = {
    401: "Check api_key.",
    403: "Check api_key.",
    404: "Check base_url and the model's name.",
}
log = logging.getLogger("booking")


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]


class _Failed(Exception):
    """Says why in words of its own. The endpoint's may quote the customer or the key."""


class Model:
    """`options` go into each request as they are, such as `max_completion_tokens=300`.

    `structured=False` is for an endpoint that refuses a JSON schema as `response_format`.
    """

    def __init__(
        self,
        base_url: str,
        name: str,
        *,
        api_key: str | None = None,
        timeout: float = 10,
        structured: bool = True,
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
            import httpx

        headers = {"Authorization": f"Bearer {api_key.strip()}"} if api_key else {}
        # Its own time limits are per read, so a trickling answer would outlast them.
        self._client = httpx.AsyncClient(
            base_url=base_url, headers=headers, timeout=None, follow_redirects=True
        )
        self._name, self._timeout, self._structured = name, timeout, structured
        self._options = options

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.aclose()

    # From here on, not part of the public API.

    async def complete(self, messages: Messages, schema: object = None) -> str | None:
        parameters: dict[str, Any] = {}
        if schema and self._structured:
            described = {"name": "plan", "strict": True, "schema": schema}
            parameters["response_format"] = {"type": "json_schema", "json_schema": described}
        try:
            async with asyncio.timeout(self._timeout):
                return await self._answer(messages, parameters | self._options)
        except _Failed as reason:
            log.warning("%s", reason)
        except Exception as error:
            log.warning("The model failed with %s.", type(error).__name__)
        return None

    async def _answer(self, messages: Messages, parameters: dict[str, Any]) -> str:
        request = {"model": self._name, "messages": messages, **parameters}
        response = await self._client.post("chat/completions", json=request)
        if not response.is_success:
            raise _Failed(_rejection(response.status_code, response.text, parameters))
        try:
            choice = msgspec.json.decode(response.content, type=_Completion).choices[0]
        except (msgspec.DecodeError, IndexError):
            raise _Failed("The endpoint's answer is no chat completion. Check base_url.") from None
        if choice.message.refusal:
            raise _Failed("The model declined to answer.")
        if choice.finish_reason in ("length", "content_filter"):
            raise _Failed(f"The model's answer was cut short ({choice.finish_reason}).")
        # Some chat templates open the reasoning themselves, so only its end is sure to be there.
        text = (choice.message.content or "").rpartition("</think>")[2].strip()
        if not text or text.startswith("<think>"):
            raise _Failed("The model's answer has no text.")
        return text


def _rejection(status: int, body: str, parameters: Iterable[str]) -> str:
    """With the error's code, and those of our own parameters that it names."""
    code = _ERROR_CODE.search(body)
    lines = [f"The endpoint answered HTTP {status}" + (f" ({code[1]})." if code else ".")]
    for name in parameters if status in (400, 422) else ():
        if re.search(rf"\b{re.escape(name)}\b", body):
            remedy = "Pass structured=False." if name == "response_format" else "Leave it out."
            lines.append(f"It rejects {name}. {remedy}")
    return " ".join([*lines, _ADVICE.get(status, "")]).strip()


def _is_web_address(url: object) -> bool:
    try:
        parts = urlsplit(url if isinstance(url, str) else "")
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
