"""The `appointment` slot, which cancelling and moving share."""

from collections.abc import Sequence
from datetime import timedelta

from booking import Appointment, FollowUp, IntentContext, Invalid, Option, Reply, Step, Stop
from booking.appointments import prompts
from booking.appointments.draft import Progress
from booking.appointments.found import Among
from booking.appointments.visit import chosen_among, visit_with, visits_of


async def own_appointments(ctx: IntentContext) -> list[Appointment]:
    if not ctx.calendar.can(ctx.kind or "list"):
        raise prompts.stop_for_a_person(ctx)
    if own := await ctx.calendar.upcoming():
        return own
    raise Stop(ctx.message("NO_APPOINTMENTS"))


async def chosen(ctx: IntentContext) -> list[Appointment]:
    """The appointments that the slot names. Only the customer's own can be found."""
    if found := chosen_among(await ctx.calendar.upcoming(), ctx.slots.get("appointment")):
        return found
    raise Stop(ctx.message("NO_SUCH_APPOINTMENT"))


async def summarise(ctx: IntentContext) -> str:
    """The chosen ones in words, remembered so that a yes is for these words alone."""
    shown = ctx.notes(Progress).shown = ctx.wording.visit(await chosen(ctx))
    return shown


async def as_summarised(ctx: IntentContext) -> list[Appointment]:
    """The chosen ones. If the desk has changed one since the summary, refuses, to ask again."""
    appointments = await chosen(ctx)
    if ctx.notes(Progress).shown != ctx.wording.visit(appointments):
        raise Invalid(ctx.message("APPOINTMENT_CHANGED"), understood=True)
    return appointments


async def parting_words(ctx: IntentContext) -> str:
    """On giving up a draft. They name what stands, so that nobody takes it for a cancellation."""
    own = await ctx.calendar.upcoming() if ctx.kind else []
    lines = [ctx.flow_message("GAVE_UP")]
    if standing := chosen_among(own, ctx.slots.get("appointment")):
        key = "STRANDED" if any(each.stranded for each in standing) else "STILL_BOOKED"
        lines.append(ctx.message(key, appointment=ctx.wording.visit(standing)))
    return "\n".join(lines)


def listed(ctx: IntentContext, appointments: Sequence[Appointment]) -> str:
    visits = map(ctx.wording.visit, visits_of(appointments))
    return "\n".join(f"{n}. {visit}" for n, visit in enumerate(visits, 1))


def _which(
    ctx: IntentContext, appointments: Sequence[Appointment], own: list[Appointment]
) -> Reply:
    business, options = ctx.business, []
    for parts in visits_of(appointments):
        start = parts[0].starts_at.astimezone(business.zone)
        day, at = ctx.wording.day(start.date(), short=True), business.language.clock(start.time())
        is_whole = parts == visit_with(own, parts[0].id)
        options.append(Option(f"{day} {at}", f"id{parts[0].id}" if is_whole else _only(parts)))
    text = ctx.message("WHICH_APPOINTMENT", appointments=listed(ctx, appointments))
    return Reply(text, options)


def _only(parts: Sequence[Appointment]) -> str:
    return "only" + "+".join(str(each.id) for each in parts)


async def _ask(ctx: IntentContext) -> Reply:
    own = await own_appointments(ctx)
    return _which(ctx, own, own)


async def _only_visit(ctx: IntentContext) -> object:
    own = await own_appointments(ctx)
    return _as_stored(only) if (only := chosen_among(own, None)) else None


async def _meant(ctx: IntentContext) -> object:
    """An option's "id7" is the whole visit that has appointment 7, and "only7+8" just those."""
    if (found := ctx.found.get("appointment")) is None:
        return None
    own = await own_appointments(ctx)
    match found:
        case Among(ids, every):
            fitting = chosen_among(own, list(ids))
            _ask_if_several(ctx, fitting, own, may_be_several=every)
        case str() if whole := [each.id for each in own if found == f"id{each.id}"]:
            fitting = visit_with(own, whole[0])
        case str() if found.startswith("only"):
            numbers = found.removeprefix("only").split("+")
            fitting = [each for each in own if str(each.id) in numbers]
        case _:
            return found
    return _as_stored(fitting)


async def _step_appointment(ctx: IntentContext, value: object) -> object:
    own = await own_appointments(ctx)
    if not (fitting := chosen_among(own, value)):
        raise Invalid(ctx.message("NO_SUCH_APPOINTMENT"), understood=True)
    _ask_if_several(ctx, fitting, own, may_be_several=True)
    _refuse_too_close(ctx, fitting)
    if ctx.kind == "reschedule" and any(each.stranded == "service" for each in fitting):
        raise prompts.stop_for_a_person(ctx)  # its rules have gone with it
    return _as_stored(fitting)


def _as_stored(appointments: Sequence[Appointment]) -> object:
    """An id or, for a visit or for several that are cancelled at once, a list of them."""
    ids = [each.id for each in appointments]
    return ids[0] if len(ids) == 1 else ids


def _ask_if_several(
    ctx: IntentContext, fitting: list[Appointment], own: list[Appointment], *, may_be_several: bool
) -> None:
    if len(visits_of(fitting)) > 1 and not (may_be_several and ctx.kind == "cancel"):
        question = _which(ctx, fitting, own)
        raise FollowUp(question.text, question.options)


def _refuse_too_close(ctx: IntentContext, appointments: list[Appointment]) -> None:
    """A visit that the business has stranded needs no notice."""
    hours = ctx.business.cancel_notice_hours
    bound = [visit for visit in visits_of(appointments) if not any(a.stranded for a in visit)]
    if bound and bound[0][0].starts_at < ctx.now + timedelta(hours=hours):
        first = ctx.wording.visit(bound[0])
        raise Stop(ctx.message("TOO_LATE_TO_CHANGE", notice=f"{hours:g}", appointment=first))


APPOINTMENT: Step = Step(
    _step_appointment,
    ask=_ask,
    extract=_meant,
    compute=_only_visit,
    recheck=True,
)
