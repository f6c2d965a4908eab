"""`also` and `companion`: the further parts of a visit, and the names of the people in it."""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from typing import Any

from booking.appointments.found import Beside
from booking.appointments.schedule.availability import instant
from booking.appointments.schedule.need import Need, length_of
from booking.appointments.steps import names, needs
from booking.appointments.visit import ALSO, COMPANION, also_for, guests_in, visit_with
from booking.db.models import Appointment
from booking.engine.context import IntentContext, turn_of
from booking.engine.flow import Step
from booking.engine.replies import Invalid
from booking.engine.turn import Mentioned, Turn


async def start_beside(turn: Turn, need: Need, wish: Beside) -> datetime:
    """When a booking must start to adjoin that visit, on the business's clock."""
    turn.draft.beside = wish.appointment
    after, before = await _adjoining(turn, need)
    return (before if wish.is_before else after).astimezone(need.business.zone)


async def joined(turn: Turn, need: Need, day: date | None, at: time) -> Appointment | None:
    """The appointment whose visit a booking at this time becomes part of."""
    visit = visit_with(await turn.upcoming(), turn.draft.beside) if turn.draft.beside else []
    if not visit or not day:
        return None
    is_adjoining = instant(day, at, need.business.zone) in await _adjoining(turn, need)
    return visit[-1] if is_adjoining else None


async def _adjoining(turn: Turn, need: Need) -> tuple[datetime, datetime]:
    """The starts that put the booking straight after that visit, and straight before it."""
    if not (visit := visit_with(await turn.upcoming(), turn.draft.beside)):
        raise Invalid(turn.message("NO_SUCH_APPOINTMENT"), understood=True)
    end = max(each.ends_at + timedelta(minutes=each.buffer_minutes) for each in visit)
    return end, visit[0].starts_at - timedelta(minutes=length_of(need))


async def _step_also(ctx: IntentContext, value: object) -> list[dict[str, str | None]] | None:
    turn, limit = turn_of(ctx), ctx.business.max_bookings
    guests = guests_in({**ctx.slots, ALSO: value})
    if not (also := also_for(guests)):
        ctx.slots.pop(ALSO, None)
        return None
    for part in also:
        if part.get("service") and not ctx.business.service(part["service"]):
            raise Invalid(turn.message("NOT_OFFERED", choice=part["service"]), understood=True)
        if part.get("name") is not None:
            part["name"] = names.tidied(turn, part["name"])
    if len(await turn.upcoming()) + 1 + len(also) > limit:
        raise Invalid(turn.message("VISIT_LIMIT", limit=limit), understood=True)
    return also


def _show_also(ctx: IntentContext, _: object) -> str:
    """Each further part: when it starts, whose it is, and its service."""
    turn = turn_of(ctx)
    day, at = needs.chosen_day(turn), needs.chosen_time(turn)
    first, *rest = needs.services_of(turn)
    people = [guest.name for guest in turn.guests for _ in guest.services]
    lines = {}
    for leg in Need(ctx.business, first, then=rest).legs():
        for part in leg.parts:
            whose = people[part] if len(turn.guests) > 1 else None
            about = ", ".join(filter(None, [whose, leg.service.name if leg.service else None]))
            lines[part] = about
            if day and at is not None:
                start = instant(day, at, ctx.business.zone) + timedelta(minutes=leg.offset)
                clock = turn.wording.clock(day, start.astimezone(ctx.business.zone).time())
                lines[part] = f"{clock} {about}"
    return "; ".join(lines[part] for part in sorted(lines)[1:])


def _lacks_a_name(slots: Mapping[str, Any]) -> bool:
    return slots.get(ALSO) is not None and any(not each.name for each in guests_in(slots)[1:])


def _step_companion(ctx: IntentContext, value: object) -> None:
    """The name goes into `also`, so this slot stays empty, and is asked while one is missing."""
    unnamed = next(part for part in ctx.slots[ALSO] if part.get("name", "") is None)
    unnamed["name"] = names.tidied(turn_of(ctx), value)


def _ask_companion(ctx: IntentContext) -> str:
    return turn_of(ctx).message("ASK_COMPANION")


STEPS = {
    ALSO: Step(_step_also, extract=Mentioned(ALSO), recheck=True, show=_show_also),
    COMPANION: Step(
        _step_companion, ask=_ask_companion, extract=Mentioned(COMPANION), when=_lacks_a_name
    ),
}
