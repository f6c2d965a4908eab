"""Tools for a host's own agent, bound to one customer and one message of theirs.

No tool takes a customer's id or a customer's words, so the agent can neither reach someone else
nor write a yes.
"""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Annotated, Any, Literal

import msgspec

from booking import BookingError, Bot, Context, IntentResult, TryAgain
from booking.contrib.llm.plans import Entry, Refused, Scope
from booking.contrib.llm.prompts import about_appointment, about_business, as_json
from booking.toolkit import Action

MAX_KEYS, MAX_VALUE_BYTES, MAX_DAYS = 200, 4000, 14
Key = Annotated[str, msgspec.Meta(min_length=1, max_length=100)]


class _Call(msgspec.Struct, forbid_unknown_fields=True):
    """Each subclass is a tool: its docstring and fields are what the agent is told."""


class _ListServices(_Call):
    """The business's services, with their lengths and prices, and its staff, hours and FAQ."""


class _FreeTimes(_Call):
    """The free start times on a day (YYYY-MM-DD), or from it to last_day, in local time."""

    day: date
    last_day: date | None = None
    service: str | None = None
    staff: str | None = None


class _ListAppointments(_Call):
    """The customer's upcoming appointments, with their ids."""


class _Propose(_Call):
    """Answer the customer's latest message with a booking, a move or a cancellation for them to
    confirm. values may have date (YYYY-MM-DD), time (HH:MM), name, service and staff.
    appointments are the ids of those to move or cancel. Its reply must reach them unchanged."""

    flow: Literal["book", "reschedule", "cancel"]
    values: dict[str, str] = {}
    appointments: list[str | int] = []


class _PassMessage(_Call):
    """Pass the customer's latest message to the booking flow, which books, moves, cancels and
    lists appointments. Use it for their answer to a proposal. Its reply must reach them
    unchanged."""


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


_CALENDAR_TOOLS: dict[str, type[_Call]] = {
    "free_times": _FreeTimes,
    "list_appointments": _ListAppointments,
    "propose": _Propose,
}
_TOOLS: dict[str, type[_Call]] = {
    "pass_message": _PassMessage,
    "store_get": _StoreGet,
    "store_set": _StoreSet,
    "store_list": _StoreList,
    "store_delete": _StoreDelete,
}


@dataclass(frozen=True)
class _Proposal(Action):
    """An agent's values meet the same checks as a model's plan."""

    entries: list[Entry]
    text: str = ""

    def mistake(self, ctx: Context) -> None:
        return None

    async def apply(self, ctx: Context) -> None:
        ctx.say(self.text, lasting=True)
        await ctx.apply(*(await Scope(ctx).plan(self.entries)).acts)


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
        self._tools = {"list_services": _ListServices} | _TOOLS if bot.business else dict(_TOOLS)
        if bot.business or bot.calendar:
            self._tools |= _CALENDAR_TOOLS

    @property
    def definitions(self) -> list[dict[str, Any]]:
        """For the `tools` argument of a chat completion."""
        return [_definition(name, tool) for name, tool in self._tools.items()]

    async def call(self, name: str, arguments: str | Mapping[str, Any] = "") -> str:
        """Run a tool call, and return JSON for the agent. Its mistakes come back as "error"."""
        if name not in self._tools:
            return as_json({"error": f"There is no such tool. Use: {', '.join(self._tools)}."})
        try:
            given = arguments if isinstance(arguments, str) else as_json(dict(arguments))
            call = msgspec.json.decode(given or "{}", type=self._tools[name])
        except (ValueError, TypeError, RecursionError, msgspec.DecodeError) as error:
            return as_json({"error": f"Wrong arguments: {error}."})
        return as_json(await self._answer(call))

    async def respond(self, text: str) -> IntentResult:
        """Answer in the agent's own words. An open question follows them, so a yes is to that."""
        await self._handle(_Proposal([], text))
        return self.result or IntentResult()

    async def _answer(self, call: _Call) -> object:
        match call:
            case _ListServices():
                return about_business(self._bot.business)
            case _FreeTimes():
                return await self._free_times(call)
            case _ListAppointments():
                return await self._appointments()
            case _Propose():
                return await self._propose(call)
            case _PassMessage():
                return await self._handle()
            case _StoreSet() | _StoreDelete():
                return await self._write(call)
        conversation = await self._bot.desk.conversation(self._customer_id)
        store = conversation.store if conversation else {}
        if isinstance(call, _StoreGet):
            return {"value": store.get(call.key)}
        return {"keys": sorted(store)}

    def _silent_turn(self) -> Any:
        """At the message's own time, or that message would arrive late when it is passed on."""
        return self._bot.turn(self._customer_id, "", sent_at=self._sent_at)

    async def _free_times(self, call: _FreeTimes) -> dict[str, Any]:
        count = ((call.last_day or call.day) - call.day).days + 1
        if not 0 < count <= MAX_DAYS:
            return {"error": f"Ask for 1 to {MAX_DAYS} days at a time."}
        days = [call.day + timedelta(n) for n in range(count)]
        if self._bot.calendar:  # a host's diary answers only within a turn
            async with self._silent_turn() as ctx:
                free = [await ctx.calendar.free(day) for day in days]
        else:
            desk, service, staff = self._bot.desk, call.service, call.staff
            try:
                free = [await desk.free_times(day, service=service, staff=staff) for day in days]
            except TryAgain:
                raise
            except BookingError as error:  # no such service or person; it names those that exist
                return {"error": str(error)}
        times = [[f"{at:%H:%M}" for at in each] for each in free]
        return (
            {"days": dict(zip(days, times, strict=True))} if call.last_day else {"times": times[0]}
        )

    async def _appointments(self) -> dict[str, Any]:
        if self._bot.calendar:
            async with self._silent_turn() as ctx:
                own = await ctx.calendar.upcoming()
        else:
            own = await self._bot.desk.appointments_of(self._customer_id)
        return {"appointments": [about_appointment(self._bot, each) for each in own]}

    async def _propose(self, call: _Propose) -> dict[str, Any]:
        if self.result:
            return {"error": "This message has its reply already. Send that, and wait."}
        chosen: list[Entry] = [{"choose": call.appointments}] if call.appointments else []
        values = [{"give": slot, "value": value} for slot, value in call.values.items()]
        try:
            return await self._handle(_Proposal([{"start": call.flow}, *chosen, *values]))
        except Refused as reason:
            return {"error": f"The proposal was refused: {reason}."}

    async def _handle(self, *acts: Action) -> dict[str, Any]:
        result = await self._bot.handle(
            self._customer_id,
            self._text,
            message_id=self._message_id,
            sent_at=self._sent_at,
            payload=self._payload,
            acts=acts,
        )
        self.result = self.result or result
        made, zone = result.appointment, self._bot.zone
        return {
            "reply": result.reply and result.reply.text,
            "understood": result.understood,
            "appointment": made
            and {"status": made.status, "start": made.starts_at.astimezone(zone)},
        }

    async def _write(self, call: _StoreSet | _StoreDelete) -> dict[str, Any]:
        if isinstance(call, _StoreSet) and len(as_json(call.value).encode()) > MAX_VALUE_BYTES:
            return {"error": f"A value may have up to {MAX_VALUE_BYTES} bytes."}
        async with self._silent_turn() as ctx:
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
