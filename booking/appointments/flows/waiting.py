"""Joining the waiting list: a flow like any other, which a refusal of a taken time offers."""

from datetime import date, time

from booking.appointments import draft, prompts
from booking.appointments.context import IntentContext
from booking.appointments.draft import Wishes
from booking.appointments.rules.subscriptions import WAITING_LIST
from booking.appointments.schedule.waiting import Wish, free_for, proposal_for
from booking.appointments.steps import days, times
from booking.engine.flow import UNCHANGED, Flow, Step
from booking.engine.replies import Invalid, Prompt, Reply, Stop

MOST_ENTRIES = 10  # of one customer


async def _step_date(ctx: IntentContext, value: str) -> str:
    """Any day on which there are appointments, however full."""
    if reason := await days.why_never(ctx, day := days.parsed(ctx, value)):
        raise Invalid(reason, understood=True)
    return day.isoformat()


async def _time_meant(ctx: IntentContext) -> object:
    if (found := ctx.found.get("time")) is None:
        return None
    _, at = await times.day_and_time(ctx, found)
    return UNCHANGED if at is None else f"{at:%H:%M}"


async def _step_time(ctx: IntentContext, value: str) -> str:
    day, at = times.parsed(ctx, value)
    if await ctx.calendar.obstacle(day, at):
        raise Invalid(await times.reason(ctx, day, at), understood=True)
    return f"{at:%H:%M}"


async def _join(ctx: IntentContext) -> Reply:
    customer_id, wish = ctx.conversation.customer_id, _wish(ctx)
    stored = prompts.stored_calendar(ctx)
    if stored and (free := await free_for(stored, customer_id, wish)):
        question = Reply(ctx.message("NO_NEED_TO_WAIT", when=ctx.wording.when(wish.day, free[0])))
        prompt = Prompt("free", ctx.now.timestamp(), proposal=proposal_for(wish, free[0]))
        ctx.follow_up(question, prompt)
        return Reply("")
    if len(await ctx.desk.waiting(customer_id)) >= MOST_ENTRIES:
        raise Stop(ctx.message("WAITING_LIMIT", limit=MOST_ENTRIES))
    await ctx.desk.wait(
        customer_id,
        wish.day,
        between=(wish.earliest, wish.latest),
        service=wish.service,
        staff=wish.staff,
        name=wish.name,
        appointment_id=wish.appointment,
    )
    return await prompts.waiting_for(ctx)


def _wish(ctx: IntentContext) -> Wish:
    slots = ctx.slots
    at, moving = draft.chosen_time(ctx), slots.get("appointment")
    between = ctx.notes(Wishes).window or (time.min, time(23, 59))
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
    return ctx.message("ASK_WAITING_DAY")


WAITING = Flow(
    WAITING_LIST,
    ["date", "time", "name", "appointment"],
    {
        "date": Step(_step_date, ask=_ask_date, extract=days.meant, recheck=True),
        "time": Step(_step_time, extract=_time_meant, recheck=True),
        # These two only come along from the draft that could not have its time.
        "name": Step(extract=lambda _: None),
        "appointment": Step(extract=lambda _: None),
    },
    finish=_join,
)
