"""Joining the waiting list: a flow like any other, which a refusal of a taken time offers."""

from datetime import date, time

from booking.appointments import prompts
from booking.appointments.rules.subscriptions import WAITING_LIST
from booking.appointments.schedule import availability
from booking.appointments.schedule.waiting import Wish, free_for, proposal_for
from booking.appointments.steps import days, needs, times
from booking.engine.context import IntentContext, turn_of
from booking.engine.flow import Flow, Step
from booking.engine.replies import Invalid, Prompt, Reply, Stop
from booking.engine.turn import Mentioned

MOST_ENTRIES = 10  # of one customer


async def _step_date(ctx: IntentContext, value: object) -> str | None:
    """Any day on which there are appointments, however full."""
    turn = turn_of(ctx)
    need = await needs.need_of(turn)
    day = await days.meant(turn, need, value)
    if day and (reason := days.why_never(turn, need, day)):
        raise Invalid(reason, understood=True)
    return day.isoformat() if day else None


async def _step_time(ctx: IntentContext, value: object) -> str | None:
    turn = turn_of(ctx)
    need = await needs.need_of(turn)
    day, at = await times.meant(turn, need, value)
    if at is not None and availability.obstacle(need, day, at):
        raise Invalid(times.reason(turn, need, day, at), understood=True)
    return None if at is None else f"{at:%H:%M}"


async def _join(ctx: IntentContext) -> Reply:
    turn, customer_id, wish = turn_of(ctx), ctx.conversation.customer_id, _wish(ctx)
    if free := await free_for(turn.calendar, customer_id, wish):
        question = Reply(turn.message("NO_NEED_TO_WAIT", when=turn.wording.when(wish.day, free[0])))
        prompt = Prompt("free", ctx.now.timestamp(), proposal=proposal_for(wish, free[0]))
        turn.follow_up(question, prompt)
        return Reply("")
    if len(await ctx.desk.waiting(customer_id)) >= MOST_ENTRIES:
        raise Stop(turn.message("WAITING_LIMIT", limit=MOST_ENTRIES))
    await ctx.transaction()
    await ctx.desk.wait(
        customer_id,
        wish.day,
        between=(wish.earliest, wish.latest),
        service=wish.service,
        staff=wish.staff,
        name=wish.name,
        appointment_id=wish.appointment,
    )
    return await prompts.waiting_for(turn)


def _wish(ctx: IntentContext) -> Wish:
    turn, slots = turn_of(ctx), ctx.slots
    at, moving = needs.chosen_time(turn), slots.get("appointment")
    between = turn.draft.wishes.window or (time.min, time(23, 59))
    if at is not None:
        between = at, at
    return Wish(
        date.fromisoformat(slots["date"]),
        *between,
        service=slots.get("service"),
        staff=slots.get("staff"),
        name=slots.get("name"),
        appointment=moving[0] if isinstance(moving, list) else moving,
    )


def _ask_date(ctx: IntentContext) -> str:
    return turn_of(ctx).message("ASK_WAITING_DAY")


WAITING = Flow(
    WAITING_LIST,
    ["date", "time", "name", "appointment"],
    {
        "date": Step(_step_date, ask=_ask_date, extract=Mentioned("date"), recheck=True),
        "time": Step(_step_time, extract=Mentioned("time"), recheck=True),
        # These two only come along from the draft that could not have its time.
        "name": Step(extract=lambda _: None),
        "appointment": Step(extract=lambda _: None),
    },
    finish=_join,
)
