"""What the slots so far ask of the calendar. A value that is not usable counts as not given."""

from datetime import date, datetime, time

from booking.context import IntentContext
from booking.db.models import Appointment
from booking.reading.result import Reading
from booking.schedule.availability import Need
from booking.schedule.calendar import need_to_move

WHOLE_DAY = time.min, time.max


async def need_of(ctx: IntentContext) -> Need:
    business = ctx.business
    staff = business.person(ctx.slots.get("staff"))
    if ctx.conversation.intent == "reschedule":
        if old := await _to_move(ctx):
            return need_to_move(business, old, staff)
        own = await ctx.calendar.upcoming(ctx.conversation.customer_id)
        # Until it is known which one moves, any of them might give up its time.
        return Need(business, None, staff, moving=[each.id for each in own])
    only = business.services[0] if len(business.services) == 1 else None
    return Need(business, only or business.service(ctx.slots.get("service")), staff)


async def chosen_appointment(ctx: IntentContext) -> Appointment | None:
    """Looked up among the customer's own, so no value of the slot reaches another's."""
    own = await ctx.calendar.upcoming(ctx.conversation.customer_id)
    return next((each for each in own if each.id == ctx.slots.get("appointment")), None)


def local_start(ctx: IntentContext, appointment: Appointment) -> datetime:
    return appointment.starts_at.astimezone(ctx.business.zone)


async def agreed(ctx: IntentContext) -> tuple[date | None, time | None]:
    """What "an hour later" counts from: the draft, or else the appointment that is to move."""
    day, at = chosen_day(ctx), chosen_time(ctx)
    if ctx.conversation.intent == "reschedule" and (old := await _to_move(ctx)):
        start = local_start(ctx, old)
        return day or start.date(), at or start.time()
    return day, at


async def _to_move(ctx: IntentContext) -> Appointment | None:
    own = await ctx.calendar.upcoming(ctx.conversation.customer_id)
    return own[0] if len(own) == 1 else await chosen_appointment(ctx)


def about_the_offer(ctx: IntentContext, slot: str) -> Reading | None:
    """ "You choose" takes the first of this slot's options; "none of those" asks for the next."""
    if ctx.asked != slot or ctx.direct:
        return None
    if ctx.is_only("whichever"):
        return Reading(wish="earliest")
    return Reading(wish="later") if ctx.mentions("others") else None


def chosen_day(ctx: IntentContext) -> date | None:
    return as_day(ctx.slots.get("date"))


def chosen_time(ctx: IntentContext) -> time | None:
    return as_time(ctx.slots.get("time"))


def wanted_window(ctx: IntentContext) -> tuple[time, time]:
    """The part of the day that the customer last asked for."""
    if "window" not in ctx.notes:
        return WHOLE_DAY
    first, last = map(time.fromisoformat, ctx.notes["window"])
    return first, last


def as_day(value: object) -> date | None:
    try:
        return date.fromisoformat(str(value)) if len(str(value)) == 10 else None
    except ValueError:
        return None


def as_time(value: object) -> time | None:
    try:
        at = time.fromisoformat(str(value)) if str(value)[2:3] == ":" else None
    except ValueError:
        return None
    return None if at is None or at.tzinfo or at.second or at.microsecond else at
