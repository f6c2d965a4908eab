"""Moving an appointment. It has booking's own date and time steps, and keeps what is not said."""

from dataclasses import replace
from datetime import date, time

from booking import summary
from booking.context import IntentContext
from booking.flow import Flow
from booking.handling import handle_flow
from booking.intents import existing, times
from booking.intents.book import BOOK
from booking.intents.needs import chosen_day, local_start, need_of
from booking.replies import IntentResult
from booking.schedule.availability import instant
from booking.schedule.calendar import staff_of
from booking.steps import Step


async def handle_reschedule(ctx: IntentContext) -> IntentResult:
    return await handle_flow(ctx, "reschedule")


async def _move(ctx: IntentContext) -> str:
    day, at = _wanted(ctx)
    async with ctx.calendar.locked():
        old, need = await existing.as_summarised(ctx), await need_of(ctx)
        free = await times.secure(ctx, need, day, at)
        start = instant(day, at, ctx.business.zone)
        ctx.appointment = await ctx.calendar.move(old, need, start, free)
    return ctx.message("MOVED", appointment=ctx.wording.appointment(ctx.appointment))


def _wanted(ctx: IntentContext) -> tuple[date, time]:
    return date.fromisoformat(ctx.slots["date"]), time.fromisoformat(ctx.slots["time"])


async def _same_day(ctx: IntentContext) -> str | None:
    """Only once the customer has said something about the time."""
    if not ({"time"} & {*ctx.slots, *ctx.refusals} or {"open", "window"} & ctx.notes.keys()):
        return None
    return local_start(ctx, await existing.the_appointment(ctx)).date().isoformat()


async def _same_time(ctx: IntentContext) -> object:
    old = local_start(ctx, await existing.the_appointment(ctx))
    if "open" in ctx.notes or "window" in ctx.notes or "kept_time" in ctx.notes:
        return times.left_open(ctx)
    ctx.notes["kept_time"] = True
    return None if chosen_day(ctx) == old.date() and "staff" not in ctx.slots else f"{old:%H:%M}"


async def _ask_confirm(ctx: IntentContext) -> str | None:
    day, at = _wanted(ctx)
    when, old = ctx.wording.when(day, at), await existing.the_appointment(ctx)
    staff, current = ctx.business.person(ctx.slots.get("staff")), staff_of(ctx.business, old)
    if staff and staff is not current:
        when += " " + ctx.message("WITH_STAFF", staff=staff.name)
    elif instant(day, at, ctx.business.zone) == old.starts_at:
        # "Move my 4pm on Tuesday" named the appointment, not where it should go.
        del ctx.slots["date"], ctx.slots["time"]
        ctx.notes.pop("kept_time", None)
        return None
    return ctx.message("MOVE_CONFIRM", appointment=await existing.described(ctx), when=when)


RESCHEDULE = Flow(
    "reschedule",
    ["appointment", "date", "time", "confirm"],
    {
        "appointment": existing.APPOINTMENT,
        "confirm": replace(summary.STEP, ask=_ask_confirm, extract=existing.yes_or_no),
    },
    finish=times.losing_gracefully(_move),
)


def share_steps(book: Flow, reschedule: Flow) -> None:
    """A host's own rules for a booking's day and time hold for a move too."""
    for slot, kept in ("date", _same_day), ("time", _same_time):
        step = book.steps.get(slot)
        reschedule.steps[slot] = replace(
            step if isinstance(step, Step) else BOOK.steps[slot], compute=kept, when=None
        )
