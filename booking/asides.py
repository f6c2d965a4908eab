"""What is answered on the way: a welcome, small talk, the FAQ and the opening hours."""

import re

from booking import handling, routing
from booking.context import IntentContext
from booking.phrases import Phrases, phrases
from booking.replies import IntentResult
from booking.schedule.availability import periods
from booking.steps import CONFIRM
from booking.text import words

_CLAUSE = re.compile(r"[¿¡]?(?:[^,.;!?¿¡\n]|[.,](?=\w))+[,.;!?\n]*")


async def welcome(ctx: IntentContext) -> None:
    if ctx.is_first and not ctx.flow:
        ctx.say(ctx.message("WELCOME"))


async def small_talk(ctx: IntentContext) -> IntentResult | None:
    """Only when it is the whole message. "No thanks" may be an answer."""
    kinds = {
        "wait": "TAKE_YOUR_TIME",
        "greeting": "GREETING",
        "thanks": "THANKS",
        "goodbye": "GOODBYE",
    }
    kinds |= {} if ctx.flow else {"give_up": "ACKNOWLEDGED"}
    key = next((key for name, key in kinds.items() if ctx.is_only(name)), None)
    if not key or ctx.is_late or (key == "ACKNOWLEDGED" and routing.fitting(ctx, hints=True)):
        return None
    step = ctx.flow and ctx.flow.steps.get(ctx.asked or "")
    with ctx.as_answer(CONFIRM, ctx.text, direct=False):
        takes_a_yes = ctx.asked == CONFIRM or (step and not step.extract)
        if ctx.asked and (ctx.reading.confirm is False or (ctx.reading.confirm and takes_a_yes)):
            return None
    if not (key == "GREETING" and ctx.said):
        ctx.say(ctx.message(key))
    if key == "GREETING" and not ctx.flow:
        ctx.say(ctx.message("CAPABILITIES"))
    return await ctx.proceed()


async def questions_about_the_business(ctx: IntentContext) -> None:
    """Says the answers, and leaves the rest of the message for the handlers that follow."""
    asked = [(phrases(*entry.triggers), entry.answer) for entry in ctx.business.faq]
    asked = [(triggers, answer) for triggers, answer in asked if triggers.score(ctx.words)]
    lists_services = ctx.business.services and ctx.mentions("which_services")
    if not asked and not lists_services and not ctx.mentions("hours"):
        return
    is_yes = ctx.reading.confirm
    own_name = set(words(ctx.reading.name or ""))
    said = ["" if word in own_name else word for word in ctx.words]
    topics = [(found, ctx.render(answer)) for found, answer in asked if found.score(said)]
    if ctx.mentions("hours"):
        topics.append((ctx.language.phrases["hours"], _hours(ctx)))
    if lists_services:
        names = ", ".join(service.name for service in ctx.business.services)
        topics.append(
            (ctx.language.phrases["which_services"], ctx.message("SERVICES", services=names))
        )
    for triggers, answer in topics:
        ctx.say(answer)
        # Under a summary only the whole message can be a yes: "ok, if there is parking" is none.
        with ctx.as_answer(ctx.asked, _without(ctx, triggers), direct=False):
            rest, looks_like_a_yes = ctx.text, ctx.asked == CONFIRM and ctx.reading.agrees
        ctx.text = "" if looks_like_a_yes and not is_yes else rest
        ctx.answered_aside = True


async def nothing_more(ctx: IntentContext) -> IntentResult | None:
    """After an aside the pending question follows. A late message is not for the fallbacks."""
    if ctx.answered_aside:
        return await ctx.proceed()
    return await handling.miss(ctx) if ctx.is_late else None


async def see_you_then(ctx: IntentContext) -> IntentResult | None:
    """An "ok" to a booking or a reminder. It names the appointment, so as to promise no other."""
    if ctx.flow or "expired" in ctx.conversation.memo or not ctx.reading.confirm:
        return None
    own = await ctx.calendar.upcoming(ctx.conversation.customer_id)
    if not own or ctx.reading.question:
        return None
    return await ctx.respond(ctx.message("SEE_YOU", appointment=ctx.wording.appointment(own[0])))


def _hours(ctx: IntentContext) -> str:
    """The weekly hours alone would mislead someone who asks about a holiday."""
    shut = [day for day in ctx.reading.dates if not periods(ctx.business, day)]
    lines = [ctx.message("DAY_CLOSED", day=ctx.wording.day(day)) for day in shut]
    return " ".join([*lines, ctx.message("HOURS")])


def _without(ctx: IntentContext, triggers: Phrases) -> str:
    """Drop the clause that asks, so that "can I park on Friday?" does not choose Friday."""
    kept = []
    for clause in _clauses(ctx):
        if not triggers.score(words(clause)):
            kept.append(clause)
            continue
        with ctx.as_answer(ctx.asked, clause, direct=False):
            if routing.fitting(ctx, hints=False):
                kept.append(clause)
            else:
                kept.append(_before_the_question(ctx, clause))
    return " ".join(filter(None, kept)).strip(" ,")


def _clauses(ctx: IntentContext) -> list[str]:
    """Split at punctuation, and at an "and" that a question follows ("4 y media" stays whole)."""
    clauses: list[str] = []
    joins, opens = (ctx.language.phrases[name] for name in ("conjunctions", "question_openers"))
    for part in _CLAUSE.findall(ctx.text):
        tokens, start = part.split(), 0
        for index, token in enumerate(tokens):
            following = words(" ".join(tokens[index + 1 : index + 4]))
            if joins.score(words(token)) and any(m[0] == 0 for m in opens.matches(following)):
                clauses.append(" ".join(tokens[start:index]))
                start = index + 1
        clauses.append(" ".join(tokens[start:]))
    return [clause for clause in clauses if clause]


def _before_the_question(ctx: IntentContext, clause: str) -> str:
    """ "2pm is there parking" keeps "2pm"; with no question word in it, the clause stays."""
    tokens, opens = clause.split(), ctx.language.phrases["question_openers"]
    for index in range(len(tokens)):
        following = words(" ".join(tokens[index : index + 3]))
        if tokens[index].startswith("¿") or any(m[0] == 0 for m in opens.matches(following)):
            return " ".join(tokens[:index])
    return clause if ctx.reading.dates or ctx.reading.times else ""
