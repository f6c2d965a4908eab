"""Tools for a host's own agent, bound to one customer and one message of theirs.

No tool takes a customer's id or a customer's words, so the agent can neither reach someone else
nor write a yes.
"""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import partial
from typing import Annotated, Any, Literal

import msgspec

from booking import BookingError, Bot, Context, IntentResult, TryAgain
from booking.contrib import arguments_of
from booking.contrib.llm.plans import Entry, Refused, Scope
from booking.contrib.llm.prompts import about_appointment, about_business, as_json
from booking.toolkit import Action

MAX_KEYS, MAX_VALUE_BYTES, MAX_DAYS = 200, 4000, 14
Key = Annotated[str, msgspec.Meta(min_length=1, max_length=100)]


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
        self._bot, self._customer_id, self._sent_at = bot, customer_id, sent_at
        # With an id the message counts once, however often the agent passes it.
        message_id = secrets.token_hex(8) if message_id is None else message_id
        self._turn = partial(
            bot.handle, customer_id, text, message_id=message_id, sent_at=sent_at, payload=payload
        )
        tools: list[Any] = [self._list_services] if bot.business else []
        tools.append(self._pass_message)
        tools += self._store_get, self._store_set, self._store_list, self._store_delete
        if bot.business or bot.calendar:
            tools += self._free_times, self._list_appointments, self._propose
        self._tools = {each.__name__.removeprefix("_"): each for each in tools}

    @property
    def definitions(self) -> list[dict[str, Any]]:
        """For the `tools` argument of a chat completion."""
        return [_definition(name, tool) for name, tool in self._tools.items()]

    async def call(self, name: str, arguments: str | Mapping[str, Any] = "") -> str:
        """Run a tool call, and return JSON for the agent. Its mistakes come back as "error"."""
        if not (tool := self._tools.get(name)):
            return as_json({"error": f"There is no such tool. Use: {', '.join(self._tools)}."})
        try:
            given = arguments if isinstance(arguments, str) else as_json(dict(arguments))
            checked = msgspec.json.decode(given or "{}", type=arguments_of(tool.__func__))
        except (ValueError, TypeError, RecursionError, msgspec.DecodeError) as error:
            return as_json({"error": f"Wrong arguments: {error}."})
        return as_json(await tool(**msgspec.structs.asdict(checked)))

    async def respond(self, text: str) -> IntentResult:
        """Answer in the agent's own words. An open question follows them, so a yes is to that."""
        await self._handle(_Proposal([], text))
        return self.result or IntentResult()

    # The tools. The agent is told each one's docstring and parameters.

    async def _list_services(self) -> object:
        """The business's services, with their lengths and prices, and its staff, hours and FAQ."""
        return about_business(self._bot.business)

    async def _free_times(
        self,
        day: date,
        last_day: date | None = None,
        service: str | None = None,
        staff: str | None = None,
    ) -> object:
        """The free start times on a day (YYYY-MM-DD), or from it to last_day, in local time."""
        count = ((last_day or day) - day).days + 1
        if not 0 < count <= MAX_DAYS:
            return {"error": f"Ask for 1 to {MAX_DAYS} days at a time."}
        days, desk = [day + timedelta(n) for n in range(count)], self._bot.desk
        if self._bot.calendar:  # a host's diary answers only within a turn
            async with self._silent_turn() as ctx:
                free = [await ctx.calendar.free(each) for each in days]
        else:
            try:
                free = [await desk.free_times(each, service=service, staff=staff) for each in days]
            except TryAgain:
                raise
            except BookingError as error:  # no such service or person; it names those that exist
                return {"error": str(error)}
        times = [[f"{at:%H:%M}" for at in each] for each in free]
        return {"days": dict(zip(days, times, strict=True))} if last_day else {"times": times[0]}

    async def _list_appointments(self) -> object:
        """The customer's upcoming appointments, with their ids."""
        if self._bot.calendar:
            async with self._silent_turn() as ctx:
                own = await ctx.calendar.upcoming()
        else:
            own = await self._bot.desk.appointments_of(self._customer_id)
        return {"appointments": [about_appointment(self._bot, each) for each in own]}

    async def _propose(
        self,
        flow: Literal["book", "reschedule", "cancel"],
        values: Mapping[str, str] = {},
        appointments: Sequence[str | int] = [],
    ) -> object:
        """Answer the customer's latest message with a booking, a move or a cancellation for them to
        confirm. values may have date (YYYY-MM-DD), time (HH:MM), name, service and staff.
        appointments are the ids of those to move or cancel. Its reply must reach them unchanged."""
        if self.result:
            return {"error": "This message has its reply already. Send that, and wait."}
        chosen: list[Entry] = [{"choose": appointments}] if appointments else []
        given = [{"give": slot, "value": value} for slot, value in values.items()]
        try:
            return await self._handle(_Proposal([{"start": flow}, *chosen, *given]))
        except Refused as reason:
            return {"error": f"The proposal was refused: {reason}."}

    async def _pass_message(self) -> object:
        """Pass the customer's latest message to the booking flow, which books, moves, cancels and
        lists appointments. Use it for their answer to a proposal. Its reply must reach them
        unchanged."""
        return await self._handle()

    async def _store_get(self, key: Key) -> object:
        """Read one key of what is remembered about this customer."""
        conversation = await self._bot.desk.conversation(self._customer_id)
        return {"value": conversation and conversation.store.get(key)}

    async def _store_list(self) -> object:
        """List the keys that are remembered about this customer."""
        conversation = await self._bot.desk.conversation(self._customer_id)
        return {"keys": sorted(conversation.store) if conversation else []}

    async def _store_set(self, key: Key, value: Any) -> object:
        """Remember a JSON value about this customer."""
        if len(as_json(value).encode()) > MAX_VALUE_BYTES:
            return {"error": f"A value may have up to {MAX_VALUE_BYTES} bytes."}
        async with self._silent_turn() as ctx:
            if not (existed := key in ctx.store) and len(ctx.store) >= MAX_KEYS:
                return {"error": f"There are {MAX_KEYS} keys already. Delete one first."}
            ctx.store[key] = value
        return {"existed": existed}

    async def _store_delete(self, key: Key) -> object:
        """Forget one key about this customer."""
        async with self._silent_turn() as ctx:
            existed = key in ctx.store
            ctx.store.pop(key, None)
        return {"existed": existed}

    def _silent_turn(self) -> Any:
        """At the message's own time, or that message would arrive late when it is passed on."""
        return self._bot.turn(self._customer_id, "", sent_at=self._sent_at)

    async def _handle(self, *acts: Action) -> dict[str, Any]:
        result = await self._turn(acts=acts)
        self.result = self.result or result
        made, zone = result.appointment, self._bot.zone
        return {
            "reply": result.reply and result.reply.text,
            "understood": result.understood,
            "appointment": made
            and {"status": made.status, "start": made.starts_at.astimezone(zone)},
        }


def _definition(name: str, tool: Any) -> dict[str, Any]:
    [schema] = msgspec.json.schema_components([arguments_of(tool.__func__)])[1].values()
    del schema["title"]
    description = " ".join(tool.__doc__.split())
    function = {"name": name, "description": description, "parameters": schema}
    return {"type": "function", "function": function}
