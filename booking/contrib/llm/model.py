"""One model at an OpenAI-compatible endpoint. Any failure is an answer of None."""

import asyncio
import logging
from typing import Any, Self
from urllib.parse import urlsplit

from booking import BookingError
from booking.contrib.extras import needs_extra

Messages = list[dict[str, str]]
log = logging.getLogger("booking")


class Model:
    """`options` go into each request as they are, such as `temperature=0`.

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
        with needs_extra("llm"):
            from openai import AsyncOpenAI, Omit

        # Left to itself, the client would send the environment's OpenAI account to any endpoint.
        unsent: Any = {"OpenAI-Organization": Omit(), "OpenAI-Project": Omit()}
        self._client = AsyncOpenAI(
            base_url=base_url, api_key=api_key or "none", default_headers=unsent, max_retries=0
        )
        self._completions = self._client.chat.completions  # a slow import, kept out of the turns
        self._name, self._timeout, self._structured = name, timeout, structured
        self._options = options

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    # From here on, not part of the public API.

    async def complete(self, messages: Messages, schema: object = None) -> str | None:
        request: dict[str, Any] = {"model": self._name, "messages": messages}
        if schema and self._structured:
            described = {"name": "plan", "strict": True, "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": described}
        try:
            # The client's own limit is per read, so a trickling answer would outlast it.
            async with asyncio.timeout(self._timeout):
                answer = await self._completions.create(**request, extra_body=self._options)
            choice = answer.choices[0]
            text: str = choice.message.content.strip()
        except Exception as error:
            # The type alone, since the error's text may quote the customer or the key.
            log.warning("The model failed with %s.", type(error).__name__)
            return None
        if choice.finish_reason in ("length", "content_filter"):
            log.warning("The model's answer was cut short (%s).", choice.finish_reason)
            return None
        return text


def _is_web_address(url: object) -> bool:
    try:
        parts = urlsplit(url if isinstance(url, str) else "")
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
