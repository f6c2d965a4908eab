"""Cancel, move or book? Where the words alone do not tell, the customer's appointments do."""

import re

from booking import drafts, handling, routing
from booking.context import IntentContext
from booking.intents.needs import local_start
from booking.replies import FollowUp, IntentResult

_MOST_WORDS = 40  # bounds the search for where a message divides


async def second_thoughts(ctx: IntentContext) -> IntentResult | None:
    """ "No, move it instead" replaces a cancellation, and "just cancel it" a move."""
    other = {"cancel": "reschedule", "reschedule": "cancel"}.get(ctx.conversation.intent or "")
    if not other or ctx.is_late or ctx.is_only("bare_cancel", filler=False):
        return None
    is_named = _fitting(ctx, hints=True) == [other]
    if other == "cancel" and not (is_named and ctx.mentions("cancel_it")):
        return None  # "I can't make Friday" is an answer
    if not is_named and not await _wants_another_time(ctx):
        return None
    appointment = ctx.slots.get("appointment")
    drafts.end(ctx, resume=False)
    await drafts.start(ctx, other, {"appointment": appointment})
    return await routing.enter(ctx, ctx.flows[other])


async def another_time(ctx: IntentContext) -> IntentResult | None:
    """From someone with an appointment, "Thursday instead" or "an hour later" is a move."""
    if ctx.flow or handling.is_obsolete(ctx) or not await _wants_another_time(ctx):
        return None
    if set(_fitting(ctx, hints=True)) - {"book", "cancel", "reschedule"}:
        return None
    return await routing.enter(ctx, ctx.flows["reschedule"])


async def cancel_and_book(ctx: IntentContext) -> IntentResult | None:
    """In "cancel Tuesday and book Thursday at 2", the booking waits as a draft for its turn."""
    if ctx.flow or ctx.is_late or not (halves := _cancellation_and_booking(ctx)):
        return None
    cancellation, ctx.text = halves
    await drafts.start(ctx, "book", {})
    await ctx.flows["book"].take(ctx)
    for refusal in ctx.refusals.values():  # heard before they give up the time that they have
        if not isinstance(refusal, FollowUp):
            ctx.say(refusal.text)
    ctx.text = cancellation
    return await routing.enter(ctx, ctx.flows["cancel"])


async def limits_of_a_newcomer(ctx: IntentContext) -> IntentResult | None:
    """With no appointment to give up, "I can't come before 5" narrows a new booking."""
    if ctx.flow or not ctx.reading.window or ctx.reading.rejected_dates or ctx.is_late:
        return None
    if _fitting(ctx, hints=False) or ctx.mentions("cancel_it") or ctx.mentions("reschedule_it"):
        return None
    if _fitting(ctx, hints=True) not in (["cancel"], ["reschedule"]):
        return None
    if await ctx.calendar.upcoming(ctx.conversation.customer_id):
        return None
    return await routing.enter(ctx, ctx.flows["book"])


def _fitting(ctx: IntentContext, *, hints: bool) -> list[str]:
    return [flow.name for flow in routing.fitting(ctx, hints=hints)]


async def _wants_another_time(ctx: IntentContext) -> bool:
    """Naming an appointment's own day or time only points at it."""
    if not (ctx.mentions("instead") or ctx.reading.shift) or _fitting(ctx, hints=False):
        return False
    if any(map(ctx.mentions, ("one_more", "not_reschedule", "cancel_it"))):
        return False
    with ctx.as_answer("time", ctx.text, direct=False):  # "make it 5" is about the hour
        said = ctx.reading
    if not (said.shift or said.dates or said.times or said.period or said.window):
        return False
    own = await ctx.calendar.upcoming(ctx.conversation.customer_id)
    is_its_own = (said.dates or said.times) and any(
        (not said.dates or said.could_mean(start.date()))
        and (not said.times or start.time() in said.times)
        for start in (local_start(ctx, each) for each in own)
    )
    return bool(own and (said.shift or not is_its_own))


def _cancellation_and_booking(ctx: IntentContext) -> tuple[str, str] | None:
    """The message's two halves."""
    if not ctx.mentions("and") or len(ctx.words) > _MOST_WORDS:
        return None
    for token in re.finditer(r"\w+", ctx.text):
        if not ctx.language.phrases["and"].score([token[0].casefold()]):
            continue
        halves = ctx.text[: token.start()], ctx.text[token.end() :]
        for cancellation, booking in halves, halves[::-1]:
            if _books(ctx, booking) and _cancels(ctx, cancellation):
                return cancellation, booking
    return None


def _books(ctx: IntentContext, text: str) -> bool:
    """A booking that names no day or time is too vague to be one."""
    with ctx.as_answer(None, text, direct=False):
        is_named = _fitting(ctx, hints=False) == ["book"]
        return is_named and bool(ctx.reading.dates or ctx.reading.times)


def _cancels(ctx: IntentContext, text: str) -> bool:
    with ctx.as_answer(None, text, direct=False):
        return _fitting(ctx, hints=True) == ["cancel"]
