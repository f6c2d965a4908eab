"""Request bodies, checked before the bot sees them, so that a client's mistake is a 4xx."""

import asyncio
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta
from starlette.exceptions import HTTPException
from starlette.requests import Request

MAX_BYTES = 64 * 1024
MAX_SECONDS = 10
MAX_PAYLOAD_DEPTH = 32
Id = Annotated[str, Meta(max_length=255)]
T = TypeVar("T", bound=msgspec.Struct)


class VisitorMessage(msgspec.Struct, forbid_unknown_fields=True):
    """A visitor does not get to say who they are, when it is, or what is attached."""

    text: str
    message_id: Id
    seen: Id | None = None  # the last line on the page when it was typed; "" for none

    def __post_init__(self) -> None:
        _check_id("message_id", self.message_id)


class HostMessage(msgspec.Struct, forbid_unknown_fields=True):
    customer_id: Id
    text: str
    message_id: Id | None = None
    sent_at: Annotated[datetime, Meta(tz=True)] | None = None
    payload: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        _check_id("customer_id", self.customer_id)
        _check_id("message_id", self.message_id)
        if self.sent_at and self.sent_at < datetime.fromtimestamp(0, UTC):
            raise ValueError("`sent_at` is before 1970")
        if _is_deeper(self.payload, MAX_PAYLOAD_DEPTH):
            raise ValueError(f"`payload` is nested more than {MAX_PAYLOAD_DEPTH} deep")


async def from_a_page(request: Request) -> VisitorMessage:
    # Another site's form or script cannot send this type without our consent.
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise HTTPException(415, "Send `Content-Type: application/json`.")
    return await read(request, VisitorMessage)


async def read(request: Request, kind: type[T]) -> T:
    """The JSON of a POST, or else the parameters of the query string that `kind` has."""
    try:
        if request.method != "POST":
            query = {k: v for k, v in request.query_params.items() if k in kind.__struct_fields__}
            return msgspec.convert(query, kind, strict=False)
        async with asyncio.timeout(MAX_SECONDS):
            return msgspec.json.decode(await _bytes(request), type=kind)
    except TimeoutError:
        raise HTTPException(408, f"The body did not arrive in {MAX_SECONDS} seconds.") from None
    except msgspec.ValidationError as error:
        raise HTTPException(400, f"{error}.") from None
    except msgspec.DecodeError as error:
        raise HTTPException(400, f"The body is not valid JSON. {error}.") from None
    except UnicodeDecodeError:
        raise HTTPException(400, "The body is not UTF-8.") from None
    except RecursionError:
        raise HTTPException(400, "The body is nested too deeply.") from None


async def _bytes(request: Request) -> bytearray:
    too_large = HTTPException(413, f"The body is larger than {MAX_BYTES} bytes.")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > MAX_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():  # a chunked body declares no length
        body += chunk
        if len(body) > MAX_BYTES:
            raise too_large
    return body


def _check_id(name: str, value: str | None) -> None:
    if value is not None and (not value.strip() or "\0" in value):
        raise ValueError(f"`{name}` is blank or contains NUL")


def _is_deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(item, levels - 1) for item in items)
