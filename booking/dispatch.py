"""The dispatcher: one ordered list of handlers. The first to return a result ends the turn."""

from collections.abc import Iterable, Sequence

from booking import asides, commands, handling, rethinking, routing, saving
from booking.context import Handler, IntentContext
from booking.errors import BookingError
from booking.replies import IntentResult


def handlers(gates: Iterable[Handler], fallbacks: Iterable[Handler]) -> list[Handler]:
    return [
        handling.already_handled,
        *gates,
        handling.too_long,
        asides.welcome,
        routing.chosen_intent,
        routing.chosen_option,
        commands.paused_flow_by_name,
        rethinking.second_thoughts,
        handling.give_up,
        *commands.BUILT_IN,
        asides.small_talk,
        routing.free_text_answer,
        commands.asks_for_a_person,
        asides.questions_about_the_business,
        rethinking.cancel_and_book,
        rethinking.another_time,
        rethinking.limits_of_a_newcomer,
        routing.new_intent,
        handling.continue_flow,
        asides.nothing_more,
        *fallbacks,
        asides.see_you_then,
        handling.miss,
    ]


async def dispatch(ctx: IntentContext, in_order: Sequence[Handler]) -> IntentResult:
    for handler in in_order:
        result = await handler(ctx)
        if ctx.result:
            return ctx.result
        if isinstance(result, IntentResult):
            return await saving.commit(ctx, result)
        if result is not None:
            raise BookingError(f"{handler!r} must return `await ctx.respond(...)` or None.")
    raise AssertionError("the last handler always answers")
