"""Tools for a host's own agent, bound to one customer and one message of theirs.

No tool takes a customer's id or a customer's words, so the agent can neither reach someone else
nor write a yes.
"""

import secrets
from collections.abc import Mapping
from datetime import date, datetime
from typing import Annotated, Any

import msgspec

from booking import BookingError, Bot, IntentResult, TryAgain

MAX_KEYS, MAX_VALUE_BYTES = 200, 4000
Key = Annotated[str, msgspec.Meta(min_length=1, max_length=100)]


class _Call(msgspec.Struct, forbid_unknown_fields=True):
    """Each subclass is a tool: its docstring and fields are what the agent is told."""


class _FreeTimes(_Call):
    """The free start times on a day (YYYY-MM-DD), in the business's local time."""

    day: date
    service: str | None = None
    staff: str | None = None


class _PassMessage(_Call):
    """Pass the customer's latest message to the booking flow, which books, moves, cancels and
    lists appointments. Its reply must reach the customer unchanged."""


class _StoreGet(_Call):
    """Read one key of what is remembered about this customer."""

    key: Key


class _StoreSet(_Call):
    """Remember a JSON value about this customer."""

    key: Key
    value: Any


class _StoreList(_Call):
    """List the keys that are remembered about this customer."""


class _StoreDelete(_Call):
    """Forget one key about this customer."""

    key: Key


_TOOLS: dict[str, type[_Call]] = {
    "free_times": _FreeTimes,
    "pass_message": _PassMessage,
    "store_get": _StoreGet,
    "store_set": _StoreSet,
    "store_list": _StoreList,
    "store_delete": _StoreDelete,
}


class Tools:
    """Takes `bot.handle`'s arguments. `result` is the flow's, once the agent has passed it on."""

    def __init__(
        self,
        bot: Bot,
        customer_id: str,
        text: str,
        *,
        message_id: str | None = None,
        sent_at: datetime | None = None,
        payload: Mapping[str, Any] | None = None,
    ) -> None:
        if not isinstance(bot, Bot):
            raise BookingError("Tools needs a Bot. Behind a switchboard, use one of its bots.")
        self.result: IntentResult | None = None
        self._bot, self._customer_id, self._text = bot, customer_id, text
        self._sent_at, self._payload = sent_at, payload
        # With an id the message counts once, however often the agent passes it.
        self._message_id = secrets.token_hex(8) if message_id is None else message_id

    @property
    def definitions(self) -> list[dict[str, Any]]:
        """For the `tools` argument of a chat completion."""
        return [_definition(name, tool) for name, tool in _TOOLS.items()]

    async def call(self, name: str, arguments: str | Mapping[str, Any] = "") -> str:
        """Run a tool call, and return JSON for the agent. Its mistakes come back as "error"."""
        answer: object
        if name not in _TOOLS:
            return _json({"error": f"There is no such tool. Use one of: {', '.join(_TOOLS)}."})
        try:
            given = arguments if isinstance(arguments, str) else _json(dict(arguments))
            call = msgspec.json.decode(given or "{}", type=_TOOLS[name])
        except (ValueError, TypeError, RecursionError, msgspec.DecodeError) as error:
            return _json({"error": f"Wrong arguments: {error}."})
        match call:
            case _FreeTimes():
                answer = await self._free_times(call)
            case _PassMessage():
                answer = await self._pass_message()
            case _StoreSet() | _StoreDelete():
                answer = await self._write(call)
            case _StoreGet():
                answer = {"value": (await self._store()).get(call.key)}
            case _:
                answer = {"keys": sorted(await self._store())}
        return _json(answer)

    async def _store(self) -> dict[str, Any]:
        conversation = await self._bot.desk.conversation(self._customer_id)
        return conversation.store if conversation else {}

    async def _free_times(self, call: _FreeTimes) -> dict[str, Any]:
        desk = self._bot.desk
        try:
            free = await desk.free_times(call.day, service=call.service, staff=call.staff)
        except TryAgain:
            raise
        except BookingError as error:  # no such service or person, and it names those that exist
            return {"error": str(error)}
        return {"times": [f"{at:%H:%M}" for at in free]}

    async def _pass_message(self) -> dict[str, Any]:
        result = await self._bot.handle(
            self._customer_id,
            self._text,
            message_id=self._message_id,
            sent_at=self._sent_at,
            payload=self._payload,
        )
        self.result = self.result or result
        made, zone = result.appointment, self._bot.business.zone
        return {
            "reply": result.reply and result.reply.text,
            "understood": result.understood,
            "appointment": made
            and {"status": made.status, "start": made.starts_at.astimezone(zone)},
        }

    async def _write(self, call: _StoreSet | _StoreDelete) -> dict[str, Any]:
        if isinstance(call, _StoreSet) and len(_json(call.value).encode()) > MAX_VALUE_BYTES:
            return {"error": f"A value may have up to {MAX_VALUE_BYTES} bytes."}
        # At the message's own time, or that message would arrive late when it is passed on.
        async with self._bot.turn(self._customer_id, "", sent_at=self._sent_at) as ctx:
            existed = call.key in ctx.store
            if isinstance(call, _StoreDelete):
                ctx.store.pop(call.key, None)
            elif existed or len(ctx.store) < MAX_KEYS:
                ctx.store[call.key] = call.value
            else:
                return {"error": f"There are {MAX_KEYS} keys already. Delete one first."}
        return {"existed": existed}


def _definition(name: str, tool: type[_Call]) -> dict[str, Any]:
    schema = msgspec.json.schema_components([tool])[1][tool.__name__]
    del schema["title"]
    description = " ".join(schema.pop("description").split())
    function = {"name": name, "description": description, "parameters": schema}
    return {"type": "function", "function": function}


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
