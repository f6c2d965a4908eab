"""What a model may propose, and the core's acts that it stands for. No act is a yes."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, time
from typing import Annotated, Any

import msgspec

from booking import Context, Flow, IntentContext, read, toolkit
from booking.toolkit import Act, Ask, Clear, Courtesy, Drop, Give, HandOff, Narrow, RuleOut, Start

MAX_ACTS, LONGEST_VALUE = 12, 200
UNCONFIRMED = ("list", "waiting_list")  # the flows that change no appointment
# What "do" can name: its act or the key of its message, and what the model is told of it.
DEEDS: dict[str, tuple[Act | str, str]] = {
    "greeting": (Courtesy("greeting"), "or good wishes"),
    "thanks": (Courtesy("thanks"), "they thank us"),
    "goodbye": (Courtesy("goodbye"), "they leave"),
    "wait": (Courtesy("wait"), "they need a moment"),
    "repeat": (Ask("repeat"), "put the last question again"),
    "help": (Ask("help"), "say what the bot can do"),
    "person": (HandOff(), "they ask for a human, or to be called back"),
    "erase": (HandOff("erase"), "they want their data deleted"),
    "praise": ("PRAISED", "of a past visit"),
    "complaint": (toolkit.OfferPerson("COMPLAINT"), "this offers a person"),
    "emergency": (toolkit.OfferPerson("EMERGENCY"), "someone may be in danger"),
    "cannot_answer": ("OFF_TOPIC", "a question or request that no act meets"),
}
DEEDS_WITH_A_CALENDAR: dict[str, tuple[Act | str, str]] = {
    "late": (toolkit.RunningLate(), "they will be late"),
    "coming": (toolkit.SeeYou(), "they will come as booked"),
    "usual": (toolkit.Usual(), "book the same as last time"),
    "no_reminders": (toolkit.Remind(is_wanted=False), "they want none"),
    "pass": (toolkit.PassOn(), "on a time that the waiting list offered"),
    "leave_waiting_list": (toolkit.StopWaiting(), "for every day"),
}
_TOPICS = [
    *("hours", "services", "staff", "price", "duration", "description"),
    *("places", "notice", "waiting", "bot"),
]
_TEXT = {"type": "string"}
Entry = dict[str, Any]


class Refused(Exception):
    """Says why in words of its own, since it is logged."""


class _Answer(msgspec.Struct):
    # Wrapped, since a strict schema has an object at its root.
    acts: Annotated[list[Entry], msgspec.Meta(max_length=MAX_ACTS)]


class _Part(msgspec.Struct):
    service: Annotated[str, msgspec.Meta(max_length=LONGEST_VALUE)] = ""
    person: str = ""


@dataclass
class Plan:
    acts: list[Act] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)  # the bot's own, by key
    texts: list[str] = field(default_factory=list)  # the model's


def entries_in(answer: str) -> list[Entry]:
    """The plan may be fenced, with prose round it."""
    for part in [*reversed(answer.split("```")[1::2]), answer]:
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
            braced = part[part.find("{") : part.rfind("}") + 1]
            return msgspec.json.decode(braced, type=_Answer).acts
    raise Refused("it is not a list of acts in the agreed form")


class Scope:
    """What a plan may touch. Its `forms` are the same on every turn of a bot."""

    def __init__(
        self, ctx: Context, unconfirmed: Collection[str] = UNCONFIRMED, *, may_say: bool = False
    ) -> None:
        self.ctx, business = ctx, ctx.bot.business
        # A flow that never asks for a yes would run its last action on the model's word.
        flows = [f for f in ctx.flows.values() if _asks_for_a_yes(f) or f.name in unconfirmed]
        self.slots = {flow.name: _settable(flow) for flow in flows}
        slots = list(dict.fromkeys(slot for names in self.slots.values() for slot in names))
        books = isinstance(ctx, IntentContext)
        self._is_abroad = isinstance(ctx, IntentContext) and bool(ctx.wording.zone)
        self.deeds = DEEDS | DEEDS_WITH_A_CALENDAR if books else DEEDS
        # Each is named by its first key: strict mode refuses branches that begin alike.
        forms = [
            flows and _object(start=_one_of(self.slots)),
            slots and _object(give=_one_of(slots), value=_TEXT),
            slots and _object(clear=_one_of(slots)),
            ctx.flows and _object(drop=_one_of(ctx.flows)),
            books and _object(choose=_list(_TEXT)),
            books and _object(first_day=_TEXT, last_day=_TEXT),
            books and _object(earliest=_TEXT, latest=_TEXT),
            books and _object(rule_out=_TEXT),
            business and _object(also=_list(_object(service=_TEXT, person=_TEXT))),
            business and _object(ask=_one_of(_TOPICS), services=_list(_TEXT), days=_list(_TEXT)),
            business and business.faq and _object(faq={"type": "integer"}),
            _object(do=_one_of(self.deeds)),
            may_say and _object(say=_TEXT),
        ]
        self.forms = {form["required"][0]: form for form in forms if form}
        self.schema = _object(acts=_list({"anyOf": list(self.forms.values())}))

    async def plan(self, entries: list[Entry]) -> Plan:
        """Checked here in full, whatever the endpoint enforced."""
        plan, flow = Plan(), self.ctx.conversation.intent
        self._is_abroad |= any(entry.get("give") == "timezone" for entry in entries)
        for entry in entries:
            kind = next((key for key in self.forms if key in entry), None)
            if not kind or not entry.keys() <= self.forms[kind]["properties"].keys():
                raise Refused("an act is unknown")
            try:
                act = await self._act(entry, flow)
            except (ValueError, TypeError, LookupError, msgspec.ValidationError):
                raise Refused(f"its {kind!r} has a value of the wrong form") from None
            if isinstance(act, str):
                (plan.texts if kind == "say" else plan.messages).append(act)
            elif isinstance(act, toolkit.Action) and act.mistake(self.ctx):
                raise Refused(f"its {kind!r} has a value that cannot be")
            elif isinstance(act, toolkit.OfferPerson):
                plan.acts.append(replace(act, is_all=len(entries) == 1))
            elif isinstance(act, Give) and flow:
                _insert_in_order(plan.acts, act, ["timezone", *self.ctx.flows[flow].order])
            else:
                plan.acts.append(act)
            if isinstance(act, Start) or act == Drop(flow):
                flow = act.flow if isinstance(act, Start) else None
        return plan

    async def _act(self, entry: Entry, flow: str | None) -> Act | str:
        ctx: Any = self.ctx
        settable = self.slots.get(flow or "", [])
        order = ctx.flows[flow].order if flow in self.slots else []
        match entry:
            case {"start": "waiting_list"} if "waiting_list" in self.slots:
                if ctx.kind in ("book", "reschedule"):  # it waits for what the draft cannot have
                    return Start("waiting_list", replaces=True, slots=dict(ctx.slots))
                return Start("waiting_list")
            case {"start": name} if name in self.slots:
                return Start(name)
            case {"give": slot, "value": str() | int() | float() as value} if slot in settable:
                return Give(slot, self._as_typed(slot, str(value)))
            case {"clear": slot} if slot in settable:
                return Clear(slot)
            case {"drop": name} if name == flow or name in ctx.paused:
                return Drop(name)
            case {"choose": [_, *_] as ids} if "appointment" in order:
                own = {str(each.id): each.id for each in await ctx.calendar.upcoming()}
                if not own.keys() >= set(map(str, ids)):
                    raise Refused("it names an appointment that is not this customer's")
                return Give("appointment", [own[str(each)] for each in ids])
            case {"first_day": first, "last_day": last} if "date" in settable:
                return Narrow(period=(date.fromisoformat(first), date.fromisoformat(last)))
            case {"earliest": first, "latest": last} if "time" in settable:
                return Narrow(window=(time.fromisoformat(first), time.fromisoformat(last)))
            case {"rule_out": str(value)} if "date" in settable:
                if ctx.business.person(value):
                    return RuleOut(staff=(value,))
                if ":" in value:
                    return RuleOut(times=(time.fromisoformat(value),))
                return RuleOut(days=(toolkit.Day(date.fromisoformat(value)),))
            case {"also": list(parts)} if "also" in order:
                return Give("also", [_part(msgspec.convert(each, _Part)) for each in parts])
            case {"ask": topic} if topic in _TOPICS:
                days = tuple(map(date.fromisoformat, entry.get("days", [])[:7]))
                named = msgspec.convert(entry.get("services", []), tuple[str, ...])
                return Ask(topic, days=days, services=named)
            case {"faq": int(number)}:
                return Ask("faq", number)
            case {"do": name} if name != "usual" or "date" in settable:
                return self.deeds[name][0]
            case {"say": str(text)}:
                return text
        raise Refused("its flow or slot is not the model's to touch")

    def _as_typed(self, slot: str, value: str) -> object:
        """A yes, in any slot, is the customer's alone to give."""
        ctx = self.ctx
        if not 0 < len(value) <= LONGEST_VALUE:
            raise ValueError
        for locale in "en", ctx.language:
            if read(value, locale=locale, now=ctx.now, asked="confirm").confirm:
                raise Refused("it says yes for the customer")
        if (
            isinstance(ctx, IntentContext)
            and slot in ("date", "time")
            and value in ("first", "last")
        ):
            return toolkit.Extreme(is_last=value == "last")
        if slot == "time" and self._is_abroad:  # a bare HH:MM would be on the business's clock
            return f"{time.fromisoformat(value):%I:%M %p}"
        return value


def _insert_in_order(acts: list[Act], give: Give, order: list[str]) -> None:
    """A day is judged for its service, and a time for its day, in whichever order they came."""
    later, place = order[order.index(give.slot) + 1 :], len(acts)
    while place and isinstance(before := acts[place - 1], Give) and before.slot in later:
        place -= 1
    acts.insert(place, give)


def _part(part: _Part) -> dict[str, str | None]:
    whose = {"name": None if part.person == "?" else part.person} if part.person else {}
    return {"service": part.service or None, **whose}


def _asks_for_a_yes(flow: Flow) -> bool:
    own = flow.steps.get("confirm")
    return "confirm" in flow.order and (own is None or bool(own.ask and not own.when))


def _settable(flow: Flow) -> list[str]:
    """What a customer could type. An appointment, and a visit's parts, have acts of their own."""
    is_built_in = flow.kind or flow.name == "waiting_list"
    withheld = ["confirm", "also", "appointment"] if is_built_in else ["confirm"]
    steps = {slot: flow.steps[slot] for slot in flow.order if slot not in withheld}
    return [slot for slot, step in steps.items() if step.ask or step.extract]


def _object(**properties: object) -> dict[str, Any]:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def _list(items: object) -> dict[str, Any]:
    return {"type": "array", "items": items}


def _one_of(names: Collection[str]) -> dict[str, Any]:
    return {"type": "string", "enum": list(names)}
