"""The `appointment` slot, which cancelling and moving share."""

from collections.abc import Sequence

from booking.context import IntentContext, turn_of
from booking.db.models import Appointment
from booking.dialogue.acts import Among
from booking.dialogue.turn import Turn
from booking.flow import Step
from booking.intents.slots import needs
from booking.replies import FollowUp, Invalid, Option, Reply, Stop


async def own_appointments(turn: Turn) -> list[Appointment]:
    if own := await turn.upcoming():
        return own
    raise Stop(turn.message("NO_APPOINTMENTS"))


async def chosen(turn: Turn) -> list[Appointment]:
    """Looked up among the customer's own, so no value of the slot reaches another's."""
    value = turn.slots.get("appointment")
    ids = value if isinstance(value, list) else [value]
    if found := [each for each in await turn.upcoming() if each.id in ids]:
        return found
    raise Stop(turn.message("NO_SUCH_APPOINTMENT"))


async def summarise(turn: Turn) -> str:
    """The chosen ones in words, remembered so that a yes is for these words alone."""
    turn.draft.shown = described(turn, await chosen(turn))
    return turn.draft.shown


async def as_summarised(turn: Turn) -> list[Appointment]:
    """If the front desk has changed one since the summary, the customer is asked again."""
    appointments = await chosen(turn)
    if turn.draft.shown != described(turn, appointments):
        raise Invalid(turn.message("APPOINTMENT_CHANGED"), understood=True)
    return appointments


def described(turn: Turn, appointments: Sequence[Appointment]) -> str:
    return "; ".join(map(turn.wording.appointment, appointments))


def listed(turn: Turn, appointments: Sequence[Appointment]) -> str:
    return "\n".join(f"{n}. {turn.wording.appointment(a)}" for n, a in enumerate(appointments, 1))


def _which(turn: Turn, appointments: Sequence[Appointment]) -> Reply:
    business, options = turn.ctx.business, []
    for each in appointments:
        start = each.starts_at.astimezone(business.zone)
        day, at = turn.wording.day(start.date(), short=True), business.language.clock(start.time())
        options.append(Option(f"{day} {at}", f"id{each.id}"))
    text = turn.message("WHICH_APPOINTMENT", appointments=listed(turn, appointments))
    return Reply(text, options)


async def _ask(ctx: IntentContext) -> Reply:
    return _which(turn_of(ctx), await own_appointments(turn_of(ctx)))


async def _only_one(ctx: IntentContext) -> int | None:
    own = await own_appointments(turn_of(ctx))
    return own[0].id if len(own) == 1 else None


async def _step_appointment(ctx: IntentContext, value: object) -> int | list[int]:
    """An id or, where several are cancelled at once, a list of them."""
    turn = turn_of(ctx)
    given = value.ids if isinstance(value, Among) else value if isinstance(value, list) else [value]
    own = await own_appointments(turn)
    fitting = [each for each in own if each.id in given or f"id{each.id}" in given]
    if not fitting:
        raise Invalid(turn.message("NO_SUCH_APPOINTMENT"), understood=True)
    if len(fitting) == 1:
        return fitting[0].id
    if turn.kind == "cancel" and (not isinstance(value, Among) or value.every):
        return [each.id for each in fitting]
    question = _which(turn, fitting)
    raise FollowUp(question.text, question.options)


APPOINTMENT = Step(
    _step_appointment,
    ask=_ask,
    extract=needs.mentioned("appointment"),
    compute=_only_one,
    recheck=True,
)
