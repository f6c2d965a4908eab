"""What flows and side actions both say: of a stranded booking, a person, or the waiting list."""

from collections.abc import Sequence

from booking import Appointment, Option, Reply, Stop
from booking.appointments.button_values import LEAVE
from booking.appointments.context import IntentContext
from booking.appointments.desk.notices import answers_about
from booking.appointments.schedule.waiting import ALL_DAY, Waiting, Wish
from booking.engine import buttons
from booking.engine.replies import Prompt


def warn_if_stranded(ctx: IntentContext, own: Sequence[Appointment]) -> bool:
    """One that no longer fits the business file is never spoken of as if all were well."""
    if stranded := [each for each in own if each.stranded]:
        text = ctx.message("STRANDED", appointment=ctx.wording.visit(stranded))
        ask_about(ctx, stranded[0], text, Option(ctx.wording.label("person"), buttons.PERSON))
    return bool(stranded)


def needs_a_person(ctx: IntentContext, message: str = "NOT_HERE") -> Reply:
    return Reply(ctx.message(message), [Option(ctx.wording.label("person"), buttons.PERSON)])


def stop_for_a_person(ctx: IntentContext, message: str = "NOT_HERE") -> Stop:
    reply = needs_a_person(ctx, message)
    return Stop(reply.text, reply.options)


async def waiting_for(ctx: IntentContext) -> Reply:
    if not (wishes := [each.wish for each in await entries(ctx)]):
        return Reply(ctx.message("NOT_WAITING"))
    when = "; ".join(", ".join(filter(None, [w.service, _described(ctx, w)])) for w in wishes)
    leave = Option(buttons.shortened(ctx.wording.label("leave_list")), LEAVE)
    return Reply(ctx.message("WAITING", when=when), [leave])


async def entries(ctx: IntentContext) -> list[Waiting]:
    """The customer's own, on the waiting list."""
    return await ctx.desk.waiting(ctx.conversation.customer_id) if ctx.calendar.is_ours else []


def _described(ctx: IntentContext, wish: Wish) -> str:
    if wish.earliest == wish.latest:
        return ctx.wording.when(wish.day, wish.earliest)
    if (wish.earliest, wish.latest) == ALL_DAY:
        return ctx.wording.day(wish.day)
    clock = ctx.language.clock
    return f"{ctx.wording.day(wish.day)} ({clock(wish.earliest)}–{clock(wish.latest)})"


def ask_about(ctx: IntentContext, own: Appointment, text: str, *more: Option) -> None:
    options = [*answers_about(ctx.wording, own)[1:], *more]
    prompt = Prompt("declined", ctx.now.timestamp(), appointment=own.id, options=options)
    ctx.follow_up(Reply(text, options), prompt)
