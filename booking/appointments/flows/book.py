"""Booking an appointment: four slots, four steps and a last action.

A step gets what its `extract` found in the message or, when it is rechecked, the value that it
stored. To add a slot, extend `SLOT_ORDER` and declare its step just like these.
"""

from datetime import date, time

from booking.appointments.business import BUILT_IN_SLOTS
from booking.appointments.steps import days, names, summary, time_offers, times, visits
from booking.appointments.steps.needs import need_of, services_of
from booking.engine.context import IntentContext, handle_flow, turn_of
from booking.engine.flow import Flow, Slots
from booking.engine.replies import IntentResult, Stop
from booking.engine.turn import Mentioned, Turn

SLOT_ORDER = ["date", "time", "name", "confirm"]


async def handle_book(ctx: IntentContext) -> IntentResult:
    """Take this message into the customer's booking, commit the turn and return its result."""
    return await handle_flow(ctx, "book")


async def _book(ctx: IntentContext) -> str:
    """The last action: check the time once more under the calendar's lock, and take it."""
    turn = turn_of(ctx)
    day, at = date.fromisoformat(ctx.slots["date"]), time.fromisoformat(ctx.slots["time"])
    people = [guest.name for guest in turn.guests for _ in guest.services]
    async with turn.calendar.locked():
        await _refuse_over_limit(ctx)
        need = await need_of(turn)
        joining = await visits.joined(turn, need, day, at)
        booked = await turn.calendar.book_visit(
            need,
            day,
            at,
            names=people,
            customer_id=ctx.conversation.customer_id,
            details=_details(turn),
            joining=joining,
        )
    turn.changed(booked)
    if people[0] and not joining:
        ctx.store["name"] = people[0]
    return turn.message("BOOK_CONFIRMED", appointment=turn.wording.visit(booked))


def _details(turn: Turn) -> Slots:
    """The slots that have no column of their own."""
    return {
        slot: turn.slots[slot]
        for slot, step in turn.steps.items()
        if turn.slots.get(slot) is not None and not step.only_says
        if slot not in BUILT_IN_SLOTS and not turn.has_built_in(slot)
    }


async def _refuse_over_limit(ctx: IntentContext) -> None:
    turn, limit = turn_of(ctx), ctx.business.max_bookings
    if len(await turn.upcoming()) + len(services_of(turn)) > limit:
        raise Stop(turn.message("BOOK_LIMIT", limit=limit))


BOOK = Flow(
    "book",
    SLOT_ORDER,
    finish=times.losing_gracefully(_book),
    on_start=_refuse_over_limit,  # before they have answered anything
    _kind="book",
)


@BOOK.step("date", ask=days.ask, extract=Mentioned("date"), recheck=True, show=days.show)
async def _step_date(ctx: IntentContext, value: object) -> str | None:
    turn = turn_of(ctx)
    need = await need_of(turn)
    if not (day := await days.meant(turn, need, value)):
        return None  # "the earliest", where nothing is free
    if not await turn.calendar.is_free(need, day):
        raise await days.refusal(turn, need, day)
    return day.isoformat()


@BOOK.step(
    "time",
    ask=time_offers.ask,
    extract=Mentioned("time"),
    compute=times.left_open,
    recheck=True,
    show=times.show,
)
async def _step_time(ctx: IntentContext, value: object) -> str | None:
    turn = turn_of(ctx)
    need = await need_of(turn)
    day, at = await times.meant(turn, need, value)
    if at is None:
        return None  # "at 8" waits for its day
    if not await times.is_possible(turn, need, day, at):
        raise await times.refusal(turn, need, day, at)
    if day:
        ctx.slots["date"] = day.isoformat()  # a time's button carries its own day
    return f"{at:%H:%M}"


@BOOK.step("name", ask=names.ask, extract=Mentioned("name"), free_text=True, recheck=True)
async def _step_name(ctx: IntentContext, value: object) -> str:
    name = names.tidied(turn_of(ctx), value)
    await names.refuse_twice_at_once(turn_of(ctx), name)
    return name


@BOOK.step("confirm", ask=summary.ask, extract=Mentioned("confirm"))
def _step_confirm(ctx: IntentContext, value: object) -> bool:
    """True for a yes. A no asks what to change."""
    return summary.validate(ctx, value)
