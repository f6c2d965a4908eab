"""What the slots so far ask of the calendar. A value that is not usable counts as not given."""

from datetime import date, time

from msgspec.structs import replace

from booking.appointments.business import Service
from booking.appointments.rules import value_for
from booking.appointments.rules.situation import Situation, as_day, as_time
from booking.appointments.schedule.calendar import need_to_move_visit
from booking.appointments.schedule.need import Need
from booking.appointments.visit import chosen_among
from booking.db.models import Appointment
from booking.engine.turn import Turn


def as_if_typed(turn: Turn, slot: str, text: object) -> object:
    """What a text that was given for one slot ("9pm", "Vega") holds for it, or else the text."""
    if not isinstance(text, str) or text != turn.ctx.text:  # a stored value must be exact
        return text
    return value_for(turn.read(text, slot), Situation(turn.calendar.today, asked=slot))


async def need_of(turn: Turn) -> Need:
    """What the open draft is looking for."""
    business, without = turn.ctx.business, turn.draft.wishes.not_staff
    staff = business.person(turn.slots.get("staff"))
    if turn.kind != "reschedule":
        first, *rest = services_of(turn)
        return Need(business, first, staff, without=without, then=rest)
    if not (old := await to_move(turn)):
        # Until it is known which one moves, any of them might give up its time.
        moving = [each.id for each in await turn.upcoming()]
        return Need(business, None, staff, moving, without)
    need = need_to_move_visit(business, old, staff)
    if need.staff and need.staff.name in without:
        need = replace(need, staff=None)
    return replace(need, without=without)


def services_of(turn: Turn) -> list[Service | None]:
    """The service of each part of the visit, or None where it is not known."""
    business = turn.ctx.business
    only = business.services[0] if len(business.services) == 1 else None
    return [only or business.service(name) for guest in turn.guests for name in guest.services]


async def to_move(turn: Turn) -> list[Appointment]:
    """The appointments being moved, once that is known. Only the customer's own can be found."""
    own = await turn.upcoming() if turn.kind == "reschedule" else []
    return chosen_among(own, turn.slots.get("appointment"))


def chosen_day(turn: Turn) -> date | None:
    return as_day(turn.slots.get("date"))


def chosen_time(turn: Turn) -> time | None:
    return as_time(turn.slots.get("time"))


def on_offer(turn: Turn, slot: str) -> list[str]:
    """The values of this slot's options in the last question."""
    question = turn.draft.question
    return [each.value for each in question.options if each.slot == slot] if question else []


def browsing(turn: Turn, slot: str) -> str | None:
    """Which way the customer wants to look for this slot's other options."""
    return turn.browsing.towards if turn.browsing and turn.browsing.slot == slot else None
