"""The `appointment` slot, which cancelling and moving share."""

from collections.abc import Sequence
from datetime import timedelta

from booking.appointments.found import Among
from booking.appointments.visit import chosen_among, visit_with, visits_of
from booking.db.models import Appointment
from booking.engine.context import IntentContext, turn_of
from booking.engine.flow import Step
from booking.engine.replies import FollowUp, Invalid, Option, Reply, Stop
from booking.engine.turn import Mentioned, Turn


async def own_appointments(turn: Turn) -> list[Appointment]:
    if own := await turn.upcoming():
        return own
    raise Stop(turn.message("NO_APPOINTMENTS"))


async def chosen(turn: Turn) -> list[Appointment]:
    """The appointments that the slot names. Only the customer's own can be found."""
    if found := chosen_among(await turn.upcoming(), turn.slots.get("appointment")):
        return found
    raise Stop(turn.message("NO_SUCH_APPOINTMENT"))


async def summarise(turn: Turn) -> str:
    """The chosen ones in words, remembered so that a yes is for these words alone."""
    turn.draft.shown = turn.wording.visit(await chosen(turn))
    return turn.draft.shown


async def as_summarised(turn: Turn) -> list[Appointment]:
    """The chosen ones. If the desk has changed one since the summary, refuses, to ask again."""
    appointments = await chosen(turn)
    if turn.draft.shown != turn.wording.visit(appointments):
        raise Invalid(turn.message("APPOINTMENT_CHANGED"), understood=True)
    return appointments


def listed(turn: Turn, appointments: Sequence[Appointment]) -> str:
    visits = map(turn.wording.visit, visits_of(appointments))
    return "\n".join(f"{n}. {visit}" for n, visit in enumerate(visits, 1))


def _which(turn: Turn, appointments: Sequence[Appointment], own: list[Appointment]) -> Reply:
    business, options = turn.ctx.business, []
    for parts in visits_of(appointments):
        start = parts[0].starts_at.astimezone(business.zone)
        day, at = turn.wording.day(start.date(), short=True), business.language.clock(start.time())
        is_whole = parts == visit_with(own, parts[0].id)
        options.append(Option(f"{day} {at}", f"id{parts[0].id}" if is_whole else _only(parts)))
    text = turn.message("WHICH_APPOINTMENT", appointments=listed(turn, appointments))
    return Reply(text, options)


def _only(parts: Sequence[Appointment]) -> str:
    return "only" + "+".join(str(each.id) for each in parts)


async def _ask(ctx: IntentContext) -> Reply:
    own = await own_appointments(turn_of(ctx))
    return _which(turn_of(ctx), own, own)


async def _only_visit(ctx: IntentContext) -> list[int] | None:
    own = await own_appointments(turn_of(ctx))
    return [each.id for each in chosen_among(own, None)] or None


async def _step_appointment(ctx: IntentContext, value: object) -> int | list[int]:
    """An id or, for a visit or for several that are cancelled at once, a list of them."""
    turn = turn_of(ctx)
    own = await own_appointments(turn)
    if not (fitting := _named(own, value)):
        raise Invalid(turn.message("NO_SUCH_APPOINTMENT"), understood=True)
    is_every = turn.kind == "cancel" and (not isinstance(value, Among) or value.every)
    if len(visits_of(fitting)) > 1 and not is_every:
        question = _which(turn, fitting, own)
        raise FollowUp(question.text, question.options)
    _refuse_too_close(turn, fitting)
    ids = [each.id for each in fitting]
    return ids if len(ids) > 1 else ids[0]


def _named(own: list[Appointment], value: object) -> list[Appointment]:
    """An option's "id7" is the whole visit that has appointment 7, and "only7+8" just those."""
    match value:
        case Among(ids):
            return chosen_among(own, list(ids))
        case str() if value.startswith("only"):
            numbers = value.removeprefix("only").split("+")
            return [each for each in own if str(each.id) in numbers]
        case str():
            number = next((each.id for each in own if value == f"id{each.id}"), None)
            return visit_with(own, number)
    return chosen_among(own, value)


def _refuse_too_close(turn: Turn, appointments: list[Appointment]) -> None:
    hours = turn.ctx.business.cancel_notice_hours
    if appointments[0].starts_at < turn.ctx.now + timedelta(hours=hours):
        first = turn.wording.visit(visits_of(appointments)[0])
        raise Stop(turn.message("TOO_LATE_TO_CHANGE", notice=f"{hours:g}", appointment=first))


APPOINTMENT = Step(
    _step_appointment,
    ask=_ask,
    extract=Mentioned("appointment"),
    compute=_only_visit,
    recheck=True,
)
