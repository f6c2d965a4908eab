"""Moving an appointment. It has booking's own date and time steps, and keeps what is not said."""

from dataclasses import replace
from datetime import date, datetime, time

from booking.appointments.flows.book import BOOK
from booking.appointments.schedule.availability import instant
from booking.appointments.schedule.calendar import staff_of
from booking.appointments.steps import existing, names, needs, summary, times
from booking.engine.context import IntentContext, handle_flow, turn_of
from booking.engine.flow import Flow, Step
from booking.engine.replies import IntentResult
from booking.engine.turn import Turn


async def handle_reschedule(ctx: IntentContext) -> IntentResult:
    """Take this message into a move, commit the turn and return its result."""
    return await handle_flow(ctx, "reschedule")


async def _move(ctx: IntentContext) -> str:
    turn = turn_of(ctx)
    day, at = _wanted(ctx)
    async with turn.calendar.locked():
        old = await existing.as_summarised(turn)
        moved = await turn.calendar.move_visit(old, await needs.need_of(turn), day, at)
    turn.changed(moved)
    return turn.message("MOVED", appointment=turn.wording.visit(moved))


def _wanted(ctx: IntentContext) -> tuple[date, time]:
    return date.fromisoformat(ctx.slots["date"]), time.fromisoformat(ctx.slots["time"])


async def _old_start(turn: Turn) -> datetime:
    old, *_ = await existing.chosen(turn)
    return old.starts_at.astimezone(turn.ctx.business.zone)


async def _same_day(ctx: IntentContext) -> str | None:
    """The appointment's own day, once the customer has asked only for another time or person."""
    turn = turn_of(ctx)
    wishes, day = turn.draft.wishes, (await _old_start(turn)).date()
    if wishes.period or wishes.rules_out(day):
        return None
    is_named = "time" in ctx.slots or "staff" in ctx.slots or "time" in turn.refusals
    is_wished = wishes.about_time or needs.browsing(turn, "time")
    return day.isoformat() if is_named or is_wished else None


async def _same_time(ctx: IntentContext) -> object:
    """The appointment's own time. It is tried once, unless the customer wants another."""
    turn = turn_of(ctx)
    draft, old = turn.draft, await _old_start(turn)
    if draft.kept_time or draft.wishes.about_time or old.time() in draft.wishes.not_times:
        return times.left_open(ctx)
    draft.kept_time = True
    is_same_place = needs.chosen_day(turn) == old.date() and "staff" not in ctx.slots
    if is_same_place or needs.browsing(turn, "time"):
        return None
    return f"{old:%H:%M}"


async def _ask_confirm(ctx: IntentContext) -> str | None:
    turn = turn_of(ctx)
    day, at = _wanted(ctx)
    when, old = turn.wording.when(day, at), await existing.chosen(turn)
    staff = ctx.business.person(ctx.slots.get("staff"))
    if staff and any(staff is not staff_of(ctx.business, part) for part in old):
        when += " " + turn.message("WITH_STAFF", staff=staff.name)
    elif instant(day, at, ctx.business.zone) == old[0].starts_at:
        # All that was said named the appointment, and not where it should go.
        for slot in "date", "time", "staff":
            ctx.slots.pop(slot, None)
        turn.draft.kept_time, turn.draft.wishes.window = False, None
        return None
    people = [part.name for part in old]
    if clash := await names.booked_then(turn, await needs.need_of(turn), people, day, at):
        turn.say(turn.message("MOVE_OVERLAPS", appointment=turn.wording.appointment(clash)))
    return turn.message("MOVE_CONFIRM", appointment=await existing.summarise(turn), when=when)


def for_a_move(slot: str, booking_step: Step) -> Step:
    """Booking's date or time step, with the appointment's own as its default."""
    return replace(booking_step, compute=_same_day if slot == "date" else _same_time, when=None)


DAY_AND_TIME = {slot: for_a_move(slot, BOOK.steps[slot]) for slot in ("date", "time")}
RESCHEDULE = Flow(
    "reschedule",
    ["appointment", "date", "time", "confirm"],
    {
        "appointment": existing.APPOINTMENT,
        **DAY_AND_TIME,
        "confirm": replace(summary.STEP, ask=_ask_confirm),
    },
    finish=times.losing_gracefully(_move),
    _kind="reschedule",
)
