"""What the model is shown. What customers wrote is never part of the system message."""

import json
from collections.abc import Sequence

from booking import Business, IntentContext
from booking.contrib.llm.model import Messages
from booking.contrib.llm.plans import Scope

RECENT_EXCHANGES = 4
MESSAGE_LABEL = "Message: "
_LONGEST_QUOTE = 500

_PLAN = """\
You help the booking assistant of {name} with a customer's message that it did not fully understand.
Answer with JSON and nothing else: {{"acts": [...]}}, a list of any of these, in order.
{{"start": "book"}} opens a flow that the customer wants, or returns to a paused one.
{{"give": "time", "value": "16:30"}} gives or corrects a slot of the active or just started flow.
{{"clear": "date"}} empties a slot that they no longer want, if they name no other value.
{{"first_day": "2030-01-07", "last_day": "2030-01-11"}} says that any of these days would do.
{{"earliest": "14:00", "latest": "17:00"}} says that any of these times would do.
{{"drop": "book"}} gives up the active or a paused flow.
{{"ask": "hours"}} has one of these told to them: {topics}.
{{"faq": 0}} has that numbered answer told to them.
{{"say": "..."}} answers a question from the knowledge, or returns small talk.
If there is nothing to add, or you are not sure, answer {{"acts": []}}.
With "partly_understood", the active slots hold what was understood of this message already.
Give only values that the customer gave. Write dates as YYYY-MM-DD and times as 24-hour HH:MM.
You cannot confirm, book or cancel anything, so never say that you have.
Write text in the language {locale}, in one or two sentences, and ask no question.

Flows and their slots:
{flows}

Knowledge:
{knowledge}

Numbered answers:
{faq}"""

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
    "reschedule": "move an appointment that is already booked",
    "list": "show the customer's appointments",
}


def knowledge_of(business: Business, instructions: str) -> str:
    facts = {
        "Business": business.name,
        "Opening hours": _json(business.hours),
        "Services": ", ".join(each.name for each in business.services),
        "Staff": ", ".join(each.name for each in business.staff),
    }
    lines = [f"{name}: {fact}" for name, fact in facts.items() if fact]
    for each in business.services:
        if about := ". ".join(filter(None, [each.price, each.description])):
            lines.append(f"{each.name}: {about}")
    return "\n".join([*lines, instructions]).strip()


def faq_of(business: Business) -> list[str]:
    answers = [entry.answer for entry in business.faq]
    for name, value in business.variables.items():
        answers = [answer.replace(f"{{{name}}}", str(value)) for answer in answers]
    return answers


async def for_a_plan(
    ctx: IntentContext, scope: Scope, knowledge: str, sources: Sequence[str]
) -> Messages:
    """The system message is the same on every turn, so that an endpoint can cache it."""
    flows = "\n".join(_described(ctx, name, slots) for name, slots in scope.slots.items())
    system = _PLAN.format(
        name=ctx.business.name,
        locale=ctx.business.locale,
        topics=", ".join(scope.topics),
        flows=flows,
        knowledge=knowledge,
        faq="\n".join(f"{n}: {text}" for n, text in enumerate(faq_of(ctx.business))) or "none",
    )
    flow = ctx.flow
    situation = {
        "now": f"{ctx.now:%A %Y-%m-%d %H:%M}",
        "active": flow and {"flow": flow.name, "slots": ctx.slots},
        "next_slot": flow and flow.next_step(ctx.slots),
        "paused": [{"flow": d["intent"], "slots": d["slots"]} for d in ctx.conversation.paused],
        "transcript": [
            {
                "customer": each.text[:_LONGEST_QUOTE],
                "assistant": each.reply and each.reply.text[:_LONGEST_QUOTE],
            }
            for each in await ctx.transcript(RECENT_EXCHANGES)
            if each.text or each.reply
        ],
        "knowledge": sources,
        "partly_understood": ctx.is_partly_understood,
        "message": ctx.text,
    }
    return _messages(system, _json({key: value for key, value in situation.items() if value}))


def for_rewording(
    ctx: IntentContext, static: str, instructions: str, sources: Sequence[str]
) -> Messages:
    system = _REWORD.format(
        name=ctx.business.name,
        locale=ctx.business.locale,
        task=_GENERATE if sources else _REPHRASE,
        instructions=instructions,
    )
    if not sources:
        return _messages(system, f"{MESSAGE_LABEL}{static}")
    parts = [f"{MESSAGE_LABEL}{static}", "Sources:", *sources, f"Customer: {_json(ctx.text)}"]
    return _messages(system, "\n".join(parts))


def _described(ctx: IntentContext, name: str, slots: list[str]) -> str:
    flow = ctx.flows[name]
    purpose = flow.label or _BUILT_IN.get(name) or ", ".join(flow.triggers) or name
    asks = {slot: flow.steps[slot].ask for slot in slots}
    named = [f"{slot} ({ask})" if isinstance(ask, str) else slot for slot, ask in asks.items()]
    return f"- {name}: {purpose}. Slots: {', '.join(named) or 'none'}"


def _messages(system: str, user: str) -> Messages:
    return [{"role": "system", "content": system.strip()}, {"role": "user", "content": user}]


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
