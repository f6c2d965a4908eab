"""Moving an appointment. It has booking's own date and time steps, and keeps what is not said."""

from dataclasses import replace
from datetime import datetime

from booking import Flow, IntentContext, IntentResult, Invalid, Step, handle_flow
from booking.appointments import draft
from booking.appointments.draft import Progress, Wishes
from booking.appointments.flows.book import BOOK
from booking.appointments.schedule.request import staff_of
from booking.appointments.steps import existing, names, summary, times
from booking.engine import passing

_IN_PLACE = {"staff", "service"}  # changes that can keep both the day and the time


async def handle_reschedule(ctx: IntentContext) -> IntentResult:
    """Take this message into a move, commit the turn and return its result."""
    return await handle_flow(ctx, "reschedule")


async def _move(ctx: IntentContext) -> str:
    async with times.taking(ctx) as start:
        ctx.changed = await ctx.calendar.move(await existing.as_summarised(ctx), start)
    done = "SERVICE_CHANGED" if _is_for_another_service(ctx) else "MOVED"
    return ctx.message(done, appointment=ctx.wording.visit(ctx.appointments))


def _is_for_another_service(ctx: IntentContext) -> bool:
    return "service" in ctx.slots and draft.has_built_in(ctx, "service")


async def _old_start(ctx: IntentContext) -> datetime:
    old, *_ = await existing.chosen(ctx)
    return old.starts_at.astimezone(ctx.business.zone)


async def _same_day(ctx: IntentContext) -> str | None:
    """The appointment's own day, once the customer has asked only for some other change."""
    wishes, day = ctx.notes(Wishes), (await _old_start(ctx)).date()
    if wishes.period or wishes.rules_out(day):
        return None
    is_named = ctx.slots.keys() & {"time", *_IN_PLACE} or "time" in ctx.refusals
    is_wished = wishes.about_time or draft.browsing(ctx, "time")
    return day.isoformat() if is_named or is_wished else None


async def _same_time(ctx: IntentContext) -> str | None:
    """The appointment's own time. It is tried once, unless the customer wants another."""
    wishes, progress, old = ctx.notes(Wishes), ctx.notes(Progress), await _old_start(ctx)
    if progress.kept_time or wishes.about_time or old.time() in wishes.not_times:
        return await times.left_open(ctx)
    progress.kept_time = True
    is_same_place = draft.chosen_day(ctx) == old.date() and _IN_PLACE.isdisjoint(ctx.slots)
    return None if is_same_place or draft.browsing(ctx, "time") else f"{old:%H:%M}"


async def _ask_confirm(ctx: IntentContext) -> str | None:
    start, old = times.chosen_start(ctx), await existing.chosen(ctx)
    when = ctx.wording.when(start.date(), start.time())
    staff = ctx.business.person(ctx.slots.get("staff"))
    if staff and any(staff is not staff_of(ctx.business, part) for part in old):
        when += " " + ctx.message("WITH_STAFF", staff=staff.name)
    elif start.timestamp() == old[0].starts_at.timestamp() and not _is_for_another_service(ctx):
        # All that was said named the appointment, and not where it should go.
        for slot in "date", "time", "staff":
            ctx.slots.pop(slot, None)
        ctx.notes(Progress).kept_time, ctx.notes(Wishes).window = False, None
        return None
    if clash := await names.booked_then(ctx, [part.name for part in old]):
        ctx.say(ctx.message("MOVE_OVERLAPS", appointment=ctx.wording.appointment(clash)))
    appointment = await existing.summarise(ctx)
    if not _is_for_another_service(ctx):
        return ctx.message("MOVE_CONFIRM", appointment=appointment, when=when)
    price, service = summary.quote(ctx), ctx.slots["service"]
    service += f" ({price})" if price else ""
    return ctx.message(
        "SERVICE_CHANGE_CONFIRM", appointment=appointment, service=service, when=when
    )


def for_a_move(slot: str, booking_step: Step) -> Step:
    """Booking's date or time step, with the appointment's own as its default."""
    return replace(booking_step, compute=_same_day if slot == "date" else _same_time, when=None)


def unchangeable(booking_step: Step) -> Step:
    """A move cannot take "with Dr Patel", and must not seem to."""

    def refuse(ctx: IntentContext, value: object) -> None:
        raise Invalid(ctx.message("ONLY_THE_TIME_MOVES"), understood=True)

    return Step(refuse, extract=lambda ctx: passing.find(ctx, booking_step, ctx.text))


DAY_AND_TIME = {slot: for_a_move(slot, BOOK.steps[slot]) for slot in ("date", "time")}
RESCHEDULE = Flow(
    "reschedule",
    ["appointment", "date", "time", "confirm"],
    {
        "appointment": existing.APPOINTMENT,
        **DAY_AND_TIME,
        "confirm": replace(BOOK.steps["confirm"], ask=_ask_confirm),
    },
    finish=_move,
    kind="reschedule",
)
