"""Which flow gets the message."""

from booking import drafts, handling, questions
from booking.context import IntentContext
from booking.flow import Flow
from booking.intents.services import services_in
from booking.replies import IntentResult, Option, Reply
from booking.steps import CONFIRM

_TRIGGER, _HINT, _IMPLIED = 3, 2, 1
_START = "start"


def label_of(ctx: IntentContext, flow: Flow) -> str:
    return flow.label or ctx.wording.label(flow.name)


def fitting(ctx: IntentContext, *, hints: bool) -> list[Flow]:
    """The flows that the message fits best; more than one if they fit equally well."""
    scores = {flow: _score(ctx, flow, hints) for flow in ctx.flows.values()}
    best = max(scores.values())
    return [flow for flow, score in scores.items() if score == best and score[1]]


async def chosen_intent(ctx: IntentContext) -> IntentResult | None:
    """The answer to "which would you like?" sends the original message on to that flow."""
    held = None if ctx.is_late else ctx.conversation.memo.pop("held", None)
    offered = [ctx.flows[name] for name in held["flows"] if name in ctx.flows] if held else []
    if (button := questions.tapped(ctx)) and button[1:] == (_START, ""):
        chosen = [ctx.flows[button[0]]]
    elif held:
        index = questions.described(ctx, [label_of(ctx, flow) for flow in offered])
        chosen = [offered[index]] if index is not None else fitting(ctx, hints=True)
    else:
        return None
    if len(chosen) != 1 or not (button or chosen[0] in offered):
        return None
    ctx.text = held["text"] if held and chosen[0] in offered else ""
    return await enter(ctx, chosen[0])


async def chosen_option(ctx: IntentContext) -> IntentResult | None:
    if not questions.tapped(ctx) and not questions.chosen_option(ctx):
        return None
    if not ctx.flow:
        ctx.say(ctx.message("OLD_OPTION"))
        ctx.say(ctx.message("CAPABILITIES"))
        return await ctx.proceed()
    return await handling.continue_flow(ctx) or await handling.miss(ctx)


async def free_text_answer(ctx: IntentContext) -> IntentResult | None:
    """Ahead of every trigger, since "Grace Park" is a name; only a whole message starts a flow."""
    if not ctx.flow or ctx.is_late:
        return None
    for flow in ctx.flows.values():
        for triggers in handling.triggers_of(ctx, flow) if flow is not ctx.flow else ():
            if triggers.is_whole(ctx.words, ctx.language.filler):
                return None
    return await ctx.proceed() if await ctx.flow.take_answer(ctx) else None


async def new_intent(ctx: IntentContext) -> IntentResult | None:
    current = ctx.flow
    found = fitting(ctx, hints=not current and not (ctx.answered_aside and not ctx.reading.dates))
    if current and not found and _cancels_by_its_time(ctx):
        found = [ctx.flows["cancel"]]
    if not found or handling.is_obsolete(ctx):
        return None
    if current and (current in found or (ctx.asked == CONFIRM and ctx.reading.agrees)):
        return None
    if len(found) > 1:
        return await _ask_which(ctx, found)
    if current and current.name == "book" and await _means_the_draft(ctx, found[0]):
        return await _about_the_draft(ctx, current, found[0])
    return await enter(ctx, found[0])


async def enter(ctx: IntentContext, flow: Flow) -> IntentResult:
    await flow.open(ctx)
    if ctx.flow is flow:
        await flow.take(ctx)
    return await ctx.proceed()


async def _means_the_draft(ctx: IntentContext, wanted: Flow) -> bool:
    """ "This booking" is the one that is being made. So is any, if the customer has no other."""
    if wanted.name not in ("cancel", "reschedule"):
        return False
    is_impersonal = wanted.name == "reschedule" and "date" in ctx.slots and not ctx.mentions("mine")
    if ctx.mentions("this_one") or (is_impersonal and not ctx.reading.rejected_dates):
        return True
    return not await ctx.calendar.upcoming(ctx.conversation.customer_id)


def _cancels_by_its_time(ctx: IntentContext) -> bool:
    """ "Cancel my 1pm" does not ask for 1pm; "cancel that, make it 1pm" does."""
    if not ctx.mentions("bare_cancel") or ctx.mentions("not_cancel"):
        return False
    reading = ctx.reading
    return bool(reading.dates or reading.times) and not ctx.mentions("scrap_that")


def _score(ctx: IntentContext, flow: Flow, hints: bool) -> tuple[int, int]:
    if (veto := f"not_{flow.name}") in ctx.language.phrases and ctx.mentions(veto):
        return 0, 0
    if words := max(triggers.score(ctx.words) for triggers in handling.triggers_of(ctx, flow)):
        return _TRIGGER, words
    if hints and (words := _hinted(ctx, flow.name)):
        return _HINT, words
    return (_IMPLIED, 1) if hints and flow.name == "book" and _implies_booking(ctx) else (0, 0)


def _hinted(ctx: IntentContext, name: str) -> int:
    score = ctx.language.hints[name].score(ctx.words) if name in ctx.language.hints else 0
    if name == "reschedule" and (cancelling := _hinted(ctx, "cancel")):
        reading = ctx.reading  # "I can't make it on Tuesday, can we do Friday?" is a move
        if (reading.rejected_dates or reading.rejected_times) and (reading.dates or reading.times):
            return len(ctx.words) + cancelling  # more specific than any phrase
    return score


def _implies_booking(ctx: IntentContext) -> bool:
    """It names a service, or wants something at a time: "I need a trim tomorrow"."""
    if services_in(ctx):
        return True
    reading = ctx.reading
    return ctx.mentions("wanting") and bool(reading.dates or reading.times or reading.period)


async def _about_the_draft(ctx: IntentContext, draft: Flow, wanted: Flow) -> IntentResult:
    if wanted.name == "cancel":
        drafts.end(ctx, ctx.flow_message("GAVE_UP"))
    else:
        await draft.take(ctx)
    return await ctx.proceed()


async def _ask_which(ctx: IntentContext, flows: list[Flow]) -> IntentResult:
    ctx.conversation.memo["held"] = {"text": ctx.text, "flows": [flow.name for flow in flows]}
    ctx.notes.pop("summary", None)  # a yes now would not be a yes to it
    labels = [label_of(ctx, flow) for flow in flows]
    options = [
        Option(questions.short_label(label), f"{flow.name}:{_START}:")
        for label, flow in zip(labels, flows, strict=True)
    ]
    text = ctx.message("WHICH_INTENT", options=ctx.language.either(labels))
    return await ctx.respond(Reply(text, options[: questions.MAX_OPTIONS]))
