"""`also` and `companion`: the further parts of a visit, and the names of the people in it."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from booking import IntentContext, Invalid, found_for
from booking.appointments import draft
from booking.appointments.draft import AddedStep, Progress
from booking.appointments.found import Beside
from booking.appointments.own_calendar import adjoining
from booking.appointments.schedule.request import Request
from booking.appointments.steps import names, services
from booking.appointments.visit import ALSO, COMPANION, also_for, guests_in, visit_with


async def start_beside(ctx: IntentContext, wish: Beside) -> datetime:
    """When a booking must start to adjoin that visit, on the business's clock."""
    if not ctx.calendar.is_ours:  # a diary does not say when an appointment ends
        raise Invalid(ctx.message("NOT_HERE"), understood=True)
    if not (visit := visit_with(await ctx.calendar.upcoming(), wish.appointment)):
        raise Invalid(ctx.message("NO_SUCH_APPOINTMENT"), understood=True)
    ctx.notes(Progress).beside = wish.appointment
    after, before = adjoining(visit, await draft.request(ctx))
    return (before if wish.is_before else after).astimezone(ctx.business.zone)


async def _step_also(ctx: IntentContext, value: object) -> list[dict[str, str | None]] | None:
    limit = ctx.business.max_bookings
    guests = guests_in({**ctx.slots, ALSO: value})
    if not (also := also_for(guests)):
        ctx.slots.pop(ALSO, None)
        return None
    for part in also:
        if part.get("service"):
            part["service"] = services.checked(ctx, part["service"])
        if part.get("name") is not None:
            part["name"] = names.tidied(ctx, part["name"])
    for service in ctx.business.services:
        if service.capacity and sum(service.name in g.services for g in guests) > service.capacity:
            ctx.slots.pop(ALSO, None)
            holds = ctx.message("CLASS_HOLDS", service=service.name, count=service.capacity)
            raise Invalid(holds, understood=True)
    if len(await ctx.calendar.upcoming()) + 1 + len(also) > limit:
        raise Invalid(ctx.message("VISIT_LIMIT", limit=limit), understood=True)
    return also


def _show_also(ctx: IntentContext, _: object) -> str:
    """Each further part: when it starts, whose it is, and its service."""
    day, at = draft.chosen_day(ctx), draft.chosen_time(ctx)
    first, *rest = draft.services(ctx)
    people = draft.people(ctx)
    if ctx.is_one_class:
        return ", ".join(filter(None, people[1:]))
    lines = {}
    for leg in Request(ctx.business, first, then=rest).legs():
        for part in leg.parts:
            whose = people[part] if len(draft.guests(ctx)) > 1 else None
            about = ", ".join(filter(None, [whose, leg.service.name if leg.service else None]))
            lines[part] = about
            if day and at is not None:
                start = ctx.business.instant(day, at) + timedelta(minutes=leg.offset)
                clock = ctx.wording.clock(day, start.astimezone(ctx.business.zone).time())
                lines[part] = f"{clock} {about}"
    return "; ".join(lines[part] for part in sorted(lines)[1:])


def _lacks_a_name(slots: Mapping[str, Any]) -> bool:
    return slots.get(ALSO) is not None and any(not each.name for each in guests_in(slots)[1:])


def _step_companion(ctx: IntentContext, value: object) -> None:
    """The name goes into `also`, so this slot stays empty, and is asked while one is missing."""
    unnamed = next(part for part in ctx.slots[ALSO] if part.get("name", "") is None)
    unnamed["name"] = names.tidied(ctx, value)


def _ask_companion(ctx: IntentContext) -> str:
    return ctx.message("ASK_COMPANION")


STEPS = {
    ALSO: AddedStep(_step_also, extract=found_for(ALSO), recheck=True, show=_show_also),
    COMPANION: AddedStep(
        _step_companion, ask=_ask_companion, extract=found_for(COMPANION), when=_lacks_a_name
    ),
}
