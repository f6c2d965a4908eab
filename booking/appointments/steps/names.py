"""For the name step: its question, and the check that nobody is booked twice at once."""

from datetime import date, time, timedelta

from booking.appointments.schedule.availability import instant
from booking.appointments.schedule.need import Need, length_of
from booking.appointments.steps import needs
from booking.db.models import Appointment
from booking.engine.context import IntentContext, turn_of
from booking.engine.replies import Invalid, Option, Reply
from booking.engine.turn import Turn
from booking.text import words

LONGEST = 100


def ask(ctx: IntentContext) -> Reply:
    turn = turn_of(ctx)
    day, at = needs.chosen_day(turn), needs.chosen_time(turn)
    when = turn.wording.when(day, at) if day and at else turn.wording.label("appointment").lower()
    question = turn.message("ASK_NAME", when=when)
    if turn.draft.beside or not isinstance(before := ctx.store.get("name"), str):
        return Reply(question)
    offer = turn.message("SAME_NAME", options=before)
    return Reply(f"{question} {offer}", [Option(before, before)])


def tidied(turn: Turn, value: object) -> str:
    name = " ".join(value.split()) if isinstance(value, str) else ""
    if len(name) > LONGEST or not any(letter.isalpha() for letter in name):
        raise Invalid(turn.message("NOT_UNDERSTOOD"))
    return name


async def refuse_twice_at_once(turn: Turn, name: str) -> None:
    """Refuse a name that is already booked at this time, but only once: given again, it holds."""
    day, at = needs.chosen_day(turn), needs.chosen_time(turn)
    if not day or at is None or turn.kind != "book":
        return
    people = [name, *(guest.name for guest in turn.guests[1:])]
    clash = await booked_then(turn, await needs.need_of(turn), people, day, at)
    if clash and clash.id != turn.draft.clash:
        turn.draft.clash = clash.id
        told = turn.message("ALREADY_THEN", appointment=turn.wording.appointment(clash))
        raise Invalid(told, [Option(name, name)], understood=True)


async def booked_then(
    turn: Turn, need: Need, people: list[str | None], day: date, at: time
) -> Appointment | None:
    """Another of the customer's appointments at the same time, under one of these names."""
    business = need.business
    if len(business.staff) < 2 and not any(part and part.classes for part in need.parts):
        return None  # one chair cannot hold two, so spare the query
    start, names = instant(day, at, business.zone), [words(each) for each in people if each]
    end = start + timedelta(minutes=length_of(need))
    for each in await turn.upcoming():
        is_then = each.starts_at < end and start < each.ends_at and each.id not in need.moving
        if is_then and words(each.name or "") in names:
            return each
    return None
