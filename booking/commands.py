"""Commands: handlers that run when the message is one of their triggers."""

from collections.abc import Awaitable, Callable, Iterable

from booking import drafts, handling, routing, summary
from booking.context import Handler, IntentContext
from booking.phrases import Phrases, phrases
from booking.replies import IntentResult
from booking.steps import is_filled


def command(
    triggers: Iterable[str],
    handler: Handler,
    *,
    flow: str | None = None,
    step: str | None = None,
) -> Handler:
    """A gate that runs `handler` when the whole message is a trigger, apart from filler words."""
    wanted = Phrases([triggers] if isinstance(triggers, str) else triggers)

    async def gate(ctx: IntentContext) -> IntentResult | None:
        in_place = flow in (None, ctx.conversation.intent) and step in (None, ctx.asked)
        if in_place and not ctx.is_late and wanted.is_whole(ctx.words, ctx.language.filler):
            return await handler(ctx)
        return None

    return gate


def _built_in(name: str, handler: Callable[[IntentContext], Awaitable[IntentResult]]) -> Handler:
    """The same, with the triggers of the business's language."""

    async def entry(ctx: IntentContext) -> IntentResult | None:
        if ctx.is_late or not ctx.is_only(name):
            return None
        is_the_hosts = any(phrases(*flow.triggers).score(ctx.words) for flow in ctx.flows.values())
        return None if is_the_hosts else await handler(ctx)

    return entry


async def _start_over(ctx: IntentContext) -> IntentResult:
    drafts.restart(ctx)
    ctx.say(ctx.message("STARTED_OVER"))
    return await _repeat(ctx)


async def _back(ctx: IntentContext) -> IntentResult:
    steps = list(ctx.plan.items())
    upcoming = ctx.flow and ctx.flow.next_step(ctx.slots)
    before = steps[: next((n for n, (slot, _) in enumerate(steps) if slot == upcoming), None)]
    for slot in [slot for slot, step in before if step.ask and is_filled(ctx.slots, slot)][-1:]:
        summary.reopen(ctx, slot)
    return await _repeat(ctx)


async def _repeat(ctx: IntentContext) -> IntentResult:
    if not ctx.flow:
        ctx.say(ctx.message("CAPABILITIES"))
    return await ctx.proceed()


async def _repeat_last(ctx: IntentContext) -> IntentResult:
    last = [] if ctx.flow else await ctx.transcript(1)
    return await (ctx.respond(last[0].reply) if last and last[0].reply else _repeat(ctx))


async def _help(ctx: IntentContext) -> IntentResult:
    ctx.say(ctx.message("HELP"))
    return await _repeat(ctx)


async def asks_for_a_person(ctx: IntentContext) -> IntentResult | None:
    if ctx.mentions("ask_for_person") and not ctx.mentions("refusing"):
        return await ctx.hand_off()
    return None


async def paused_flow_by_name(ctx: IntentContext) -> IntentResult | None:
    """ "Back to my booking", and "forget the booking"."""
    paused = [ctx.flows[draft["intent"]] for draft in ctx.conversation.paused]
    if not paused or ctx.is_late or len(ctx.words) > 8:
        return None
    for flow in reversed(paused):
        names = [phrases(flow.name, routing.label_of(ctx, flow)), *handling.triggers_of(ctx, flow)]
        names += [hints] if (hints := ctx.language.hints.get(flow.name)) else []
        is_named = any(name.score(ctx.words) for name in names)
        if is_named and ctx.mentions("drop"):
            ctx.drop(flow.name)
            ctx.say(ctx.message("DROPPED", flow=routing.label_of(ctx, flow)))
            return await _repeat(ctx)
        if is_named and ctx.mentions("resume"):
            ctx.say(ctx.message("RESUMED"))
            return await ctx.start(flow.name)
    return None


BUILT_IN = [
    _built_in("start_over", _start_over),
    _built_in("back", _back),
    _built_in("repeat", _repeat_last),
    _built_in("help", _help),
    _built_in("person", IntentContext.hand_off),
    _built_in("ask_for_person", IntentContext.hand_off),
]
