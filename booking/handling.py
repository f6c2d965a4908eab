"""What surrounds any flow's turn, with or without the dispatcher: guards, giving up, misses."""

import re

from booking import drafts, questions, saving
from booking.context import IntentContext
from booking.flow import Flow
from booking.phrases import Phrases, phrases
from booking.replies import IntentResult
from booking.steps import Step
from booking.text import words

MAX_MISSES = 3
_SENTENCE_END = re.compile(r"[.!\n]\s")
_CLAUSE_END = re.compile(r"[,.;!\n]")


async def handle_flow(ctx: IntentContext, name: str) -> IntentResult:
    """Open or continue a flow with this message, and commit the turn."""
    async with saving.undoable(ctx):
        for guard in already_handled, too_long:
            if result := await guard(ctx):
                return result
        if is_obsolete(ctx):
            return await ctx.respond(None)
        await drafts.start(ctx, name, {})
        if ctx.conversation.intent != name:  # it stopped as it opened
            return await ctx.proceed()
        return await give_up(ctx) or await continue_flow(ctx) or await miss(ctx)


async def already_handled(ctx: IntentContext) -> IntentResult | None:
    """A redelivery gets its first result again; a customer who is with a person gets silence."""
    return await ctx.respond(None) if ctx.previous or ctx.conversation.handed_off_until else None


async def too_long(ctx: IntentContext) -> IntentResult | None:
    if not ctx.is_too_long:
        return None
    return await ctx.respond(ctx.message("TOO_LONG"), understood=False)


def is_obsolete(ctx: IntentContext) -> bool:
    """A late message must not reopen a flow that the customer has ended since."""
    return ctx.is_late and ctx.sent_at.timestamp() < ctx.conversation.memo.get("ended", 0)


def triggers_of(ctx: IntentContext, flow: Flow) -> list[Phrases]:
    built_in = ctx.language.triggers.get(flow.name)
    return [phrases(*flow.triggers), *([built_in] if built_in else [])]


async def give_up(ctx: IntentContext) -> IntentResult | None:
    if not ctx.flow or ctx.is_late or not _wants_to_stop(ctx) or questions.chosen_option(ctx):
        return None
    drafts.end(ctx, ctx.flow_message("GAVE_UP"))
    return await ctx.proceed()


async def continue_flow(ctx: IntentContext) -> IntentResult | None:
    """None if no step made sense of the message."""
    flow, before = ctx.flow, dict(ctx.slots)
    if not flow:
        return None
    if questions.tapped(ctx) and not questions.chosen_option(ctx):
        ctx.say(ctx.message("OLD_OPTION"))
    elif not await flow.take(ctx):
        # A later handler may yet understand it, and then these would be out of place.
        for slot in [slot for slot, refusal in ctx.refusals.items() if not refusal.understood]:
            ctx.unread[slot] = ctx.refusals.pop(slot)
        return None
    elif ctx.is_late and ctx.slots == before and not ctx.refusals:
        return None
    return await ctx.proceed()


async def miss(ctx: IntentContext) -> IntentResult:
    """Only an unreadable answer to a question that the customer has seen costs a retry."""
    flow, ctx.refusals = ctx.flow, ctx.refusals | ctx.unread
    if ctx.is_late and not ctx.said and (not flow or "asked" in ctx.notes):
        return await ctx.respond(None)
    if flow and (not ctx.asked or _is_idle_talk(ctx, flow)):
        return await ctx.proceed()
    if flow and ctx.asked and _answers_and_then_asks(ctx, flow.plan[ctx.asked]):
        await flow.give(ctx, ctx.asked, ctx.text.strip())
        return await ctx.proceed()
    if flow and not ctx.refusals and (ctx.mentions("wait") or ctx.mentions("doubt")):
        ctx.say(ctx.message("TAKE_YOUR_TIME"))
        return await ctx.proceed()
    ctx.understood = False
    if ctx.payload and not ctx.words:
        if ctx.payload.get("type") != "card":
            ctx.say(ctx.message("NOT_TEXT"))
    elif ctx.reading.question:
        ctx.say(ctx.message("OFF_TOPIC"))
    elif flow:
        ctx.notes["misses"] = ctx.notes.get("misses", 0) + 1
        if ctx.notes["misses"] >= MAX_MISSES:
            drafts.end(ctx, ctx.flow_message("RETRY_EXHAUSTED"))
        elif not ctx.refusals:
            ctx.say(ctx.message("NOT_UNDERSTOOD"))
    if not flow:
        ctx.say(ctx.message("CAPABILITIES"))
    return await ctx.proceed()


def _is_idle_talk(ctx: IntentContext, flow: Flow) -> bool:
    """Readable, though it adds nothing: "hello", "same time", or "book" said again."""
    if ctx.refusals:
        return False
    again = any(triggers.score(ctx.words) for triggers in triggers_of(ctx, flow))
    return again or any(map(ctx.is_only, ("same", "greeting", "thanks")))


def _answers_and_then_asks(ctx: IntentContext, step: Step) -> bool:
    """ "The screen is cracked. Can you fix it?" is a free-text answer, if nothing else."""
    first, *rest = _SENTENCE_END.split(ctx.text, 1)
    if step.extract or ctx.refusals or not rest or len(words(first)) < 3:
        return False
    with ctx.as_answer(ctx.asked, first, direct=False):
        return not ctx.reading.question


def _wants_to_stop(ctx: IntentContext) -> bool:
    stop = ctx.language.phrases["give_up"]
    if not stop.score(ctx.words):
        return False
    own_verb = f"{ctx.conversation.intent}_it"  # "cancel it" does not give up cancelling
    if own_verb in ctx.language.phrases and ctx.is_only(own_verb):
        return False
    if ctx.is_only("give_up"):
        return True
    # "Never mind, I'll phone" gives up; "never mind, make it Friday" does not.
    reading, step = ctx.reading, ctx.flow and ctx.flow.steps.get(ctx.asked or "")
    if (step and not step.extract) or reading.dates or reading.times or reading.window:
        return False
    clauses = map(words, _CLAUSE_END.split(ctx.text))
    return any(stop.score(c) > 1 and stop.is_whole(c, ctx.language.filler) for c in clauses)
