"""What the model is shown. What customers wrote is never part of the system message."""

import re
from collections.abc import Iterator, Sequence
from datetime import time, timedelta
from pathlib import Path
from typing import Any

import msgspec

from booking import Appointment, Bot, Business, Context, Flow, IntentContext
from booking.contrib.llm.model import Messages
from booking.contrib.llm.plans import Entry, Scope
from booking.toolkit import Act

RECENT_EXCHANGES, DAYS_SHOWN, LONGEST_QUOTE = 4, 15, 500
MESSAGE_LABEL = "Message: "
PLAN = Path(__file__).with_name("plan.txt").read_text("utf-8")
_REWORD = """\
You write one chat message for {name}, in the language {locale}. {task}
Keep every date, time, number, name and quoted word exactly as it is written, in the same order.
If the message asks a question, ask it too. Answer with the new message and nothing else.
{instructions}"""
_REPHRASE = "Say the given message in other words, and add nothing."
_GENERATE = "Replace the given message with one that answers the customer from the sources alone."
_BUILT_IN = {
    "book": "make a new appointment",
    "cancel": "cancel an appointment that is already booked",
    "reschedule": "move or change an appointment that is already booked",
    "list": "tell them what they have booked, when, and with whom",
    "waiting_list": "wait for a day or a time that is taken",
}


async def for_a_plan(scope: Scope, instructions: str, sources: Sequence[str]) -> Messages:
    """The system message is the same on every turn, so that an endpoint can cache it."""
    ctx = scope.ctx
    deeds = ", ".join(f"{name} ({meaning})" for name, (_, meaning) in scope.deeds.items())
    lines = [
        line.replace("{deeds}", deeds)
        for line in PLAN.splitlines()
        if not (act := re.match(r'{"(\w+)"', line)) or act[1] in scope.forms
    ]
    lines += ["", "Flows:", *(_flow(ctx.flows[name], slots) for name, slots in scope.slots.items())]
    if ctx.bot.business:
        lines += ["", f"The business: {as_json(about_business(ctx.bot.business))}"]
    if instructions:
        lines.append(f"The business's notes: {instructions}")
    return _messages("\n".join(lines), as_json(_pruned(await _situation(scope, sources))))


def for_rewording(ctx: Context, static: str, instructions: str, sources: Sequence[str]) -> Messages:
    system = _REWORD.format(
        name=ctx.bot.name or "a business",
        locale=f"{ctx.language.code}-{ctx.language.region}".strip("-"),
        task=_GENERATE if sources else _REPHRASE,
        instructions=instructions,
    )
    more = ["Sources:", *sources, f"Customer: {as_json(ctx.text)}"] if sources else []
    return _messages(system, "\n".join([f"{MESSAGE_LABEL}{static}", *more]))


def about_business(business: Business) -> Any:
    services = [
        {
            "name": each.name,
            "aliases": each.aliases,
            "minutes": each.duration_minutes or business.duration_minutes,
            "price": each.price,
            "description": each.description,
            "class_starts": each.starts,
        }
        for each in business.services
    ]
    answers = [entry.answer for entry in business.faq]
    for name, value in business.variables.items():
        answers = [answer.replace(f"{{{name}}}", str(value)) for answer in answers]
    facts = {
        "name": business.name,
        "locale": business.locale,
        "hours": business.hours,
        "minutes": None if services else business.duration_minutes,
        "services": services,
        "staff": [{"name": each.name, "services": each.services} for each in business.staff],
        "faq": dict(enumerate(answers)),
    }
    return _pruned(facts)


def about_appointment(bot: Bot, own: Appointment) -> Any:
    start = f"{own.starts_at.astimezone(bot.zone):%a %Y-%m-%d %H:%M}"
    about = {key: getattr(own, key) for key in ("name", "service", "staff")}
    return _pruned({"id": str(own.id), "start": start, **about})


def as_json(value: object) -> str:
    return msgspec.json.encode(value, enc_hook=str).decode()


async def _situation(scope: Scope, sources: Sequence[str]) -> dict[str, Any]:
    """What changes least comes first."""
    ctx = scope.ctx
    read = ctx.reading.acts if ctx.reading else ()
    today = ctx.sent_at.astimezone(ctx.bot.zone)
    own = await ctx.calendar.upcoming() if isinstance(ctx, IntentContext) else []
    exchanges = [
        {
            "customer": each.text[:LONGEST_QUOTE],
            "bot": each.reply and each.reply.text[:LONGEST_QUOTE],
        }
        for each in await ctx.transcript(RECENT_EXCHANGES)
    ]
    return {
        "days": ", ".join(f"{today + timedelta(n):%a %Y-%m-%d}" for n in range(DAYS_SHOWN)),
        "now": f"{today:%A %Y-%m-%d %H:%M}",
        "appointments": [about_appointment(ctx.bot, each) for each in own],
        "paused": ctx.paused,
        "transcript": exchanges,
        "draft": ctx.flow and {"flow": ctx.flow.name, "slots": ctx.slots},
        "asked": ctx.asked,
        "offered": [each.label for each in ctx.offered],
        "knowledge": sources,
        "message": ctx.text,
        "proposal": [entry for act in read for entry in _as_planned(act, scope)],
    }


def _flow(flow: Flow, slots: list[str]) -> str:
    purpose = _BUILT_IN.get(flow.name) or flow.label or ", ".join(flow.triggers) or flow.name
    asks = {slot: flow.steps[slot].ask for slot in slots}
    named = [f"{slot} ({ask})" if isinstance(ask, str) else slot for slot, ask in asks.items()]
    return f"- {flow.name}: {purpose}. Slots: {', '.join(named) or 'none'}"


def _pruned(value: Any) -> Any:
    """Without its empty parts, which would only cost tokens."""
    if isinstance(value, dict):
        pairs = [(str(key), _pruned(each)) for key, each in value.items()]
        return {key: each for key, each in pairs if each not in (None, "", [], {})}
    if isinstance(value, list | tuple):
        return [each for each in map(_pruned, value) if each != {}]
    return value


def _messages(system: str, user: str) -> Messages:
    return [{"role": "system", "content": system.strip()}, {"role": "user", "content": user}]


def _as_planned(act: Act, scope: Scope) -> Iterator[Entry]:
    """The rules' reading, written as nearly as it can be in the acts of a plan."""
    kind, fields = type(act).__name__, msgspec.to_builtins(act, enc_hook=str, builtin_types=[time])
    deed = next((name for name, (each, _) in scope.deeds.items() if each == act), None)
    match kind, fields:
        case _ if deed:
            yield {"do": deed}
        case "Start" | "Drop", {"flow": flow}:
            yield {kind.lower(): flow or scope.ctx.conversation.intent}
        case "Mention", {"found": found}:
            yield from (_given(slot, value) for slot, value in found.items())
        case "Narrow", {"period": days, "window": times}:
            if days:
                yield {"first_day": days[0], "last_day": days[1]}
            if times:
                yield {"earliest": _shown(times[0]), "latest": _shown(times[1])}
        case "RuleOut", {"days": days, "times": times, "staff": staff}:
            values = [*(day["on"] for day in days), *times, *staff]
            yield from ({"rule_out": _shown(each)} for each in values)
        case "Visit", {"also": parts}:
            people = [(each["name"] or "?") if "name" in each else "" for each in parts]
            pairs = zip(parts, people, strict=True)
            yield {"also": [{"service": each.get("service"), "person": who} for each, who in pairs]}
        case "Ask", {"topic": "faq", "entry": number}:
            yield {"faq": number}
        case "Ask", {"topic": topic, "services": services, "days": days}:
            yield {"ask": topic, "services": services, "days": days}
        case "Confirm", {"is_yes": is_yes}:
            yield {"customer_said": "yes" if is_yes else "no"}
        case "Unread", {"kind": what}:
            yield {"not_understood": what}
        case "Say" | "OfferPerson", {"message": key}:
            yield {"reply": key.lower()}
        case _:
            yield {"other": kind, **fields}


def _given(slot: str, found: Any) -> Entry:
    match found:
        case {"ids": ids}:
            return {"choose": [str(each) for each in ids]}
        case {"is_last": is_last}:
            found = "last" if is_last else "first"
        case {"options": values} | {"wanted": values}:
            found = " or ".join(map(_shown, values)) or "any"
    return {"give": slot, "value": found}


def _shown(value: object) -> str:
    return f"{value:%H:%M}" if isinstance(value, time) else str(value)
