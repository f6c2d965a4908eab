"""What cancelling and moving share: which appointment is meant, and a yes or no about it."""

from collections.abc import Callable, Sequence

from booking import summary
from booking.context import IntentContext
from booking.db.models import Appointment
from booking.intents.needs import chosen_appointment, local_start
from booking.intents.services import services_in, staff_in
from booking.questions import numbered
from booking.reading.result import Reading
from booking.replies import FollowUp, Invalid, Option, Reply, Stop
from booking.steps import CONFIRM, Step
from booking.text import words


async def own_appointments(ctx: IntentContext) -> list[Appointment]:
    if own := await ctx.calendar.upcoming(ctx.conversation.customer_id):
        return own
    raise Stop(ctx.message("NO_APPOINTMENTS"))


async def the_appointment(ctx: IntentContext) -> Appointment:
    if chosen := await chosen_appointment(ctx):
        return chosen
    raise Stop(ctx.message("NO_SUCH_APPOINTMENT"))


async def as_summarised(ctx: IntentContext) -> Appointment:
    """If the front desk has moved it since the summary, the customer is asked again."""
    chosen = await the_appointment(ctx)
    if ctx.notes.get("shown") != ctx.wording.appointment(chosen):
        raise Invalid(ctx.message("APPOINTMENT_CHANGED"), understood=True)
    return chosen


async def described(ctx: IntentContext) -> str:
    text = ctx.notes["shown"] = ctx.wording.appointment(await the_appointment(ctx))
    return text


def listed(ctx: IntentContext, appointments: Sequence[Appointment]) -> str:
    return "\n".join(f"{n}. {ctx.wording.appointment(a)}" for n, a in enumerate(appointments, 1))


def _which(ctx: IntentContext, appointments: Sequence[Appointment]) -> Reply:
    starts = [local_start(ctx, each) for each in appointments]
    options = [
        Option(
            f"{ctx.wording.day(at.date(), short=True)} {ctx.language.clock(at.time())}", f"id{a.id}"
        )
        for a, at in zip(appointments, starts, strict=True)
    ]
    return Reply(ctx.message("WHICH_APPOINTMENT", appointments=listed(ctx, appointments)), options)


async def _ask(ctx: IntentContext) -> Reply:
    return _which(ctx, await own_appointments(ctx))


async def _only_one(ctx: IntentContext) -> int | None:
    own = await own_appointments(ctx)
    return own[0].id if len(own) == 1 else None


async def _mentioned(ctx: IntentContext) -> object:
    is_asked, is_moving = ctx.asked == "appointment", ctx.conversation.intent == "reschedule"
    if ctx.direct or (is_moving and not is_asked and "appointment" in ctx.slots):
        return None
    if value := numbered(ctx, "appointment"):
        return value
    reading = ctx.reading
    # "I can't make Tuesday" names it too. In a move, the plain date is where to.
    if reading.rejected_dates or reading.rejected_times:
        reading = reading.rejected()
    elif is_moving and not is_asked:
        reading = Reading()
    own = await ctx.calendar.upcoming(ctx.conversation.customer_id)
    fitting = _matching(ctx, own, reading, by_staff=is_asked or not is_moving)
    if fitting is None and "appointment" not in ctx.slots and ctx.mentions("all_of_them"):
        return own
    return fitting


def _matching(
    ctx: IntentContext,
    own: Sequence[Appointment],
    reading: Reading,
    by_staff: bool,
) -> list[Appointment] | None:
    """Those that fit every clue in the message; None if it holds no clue."""
    said = {word for word in ctx.words if len(word) > 1 and not ctx.language.is_common(word)}
    said |= {word.removesuffix("s") for word in said}  # "Bob's"
    shared = {each.id: len(said & set(words(each.name or ""))) for each in own}
    services, staff = services_in(ctx), staff_in(ctx).wanted if by_staff else []
    days, times = reading.dates, reading.times
    clues: list[tuple[object, Callable[[Appointment], bool]]] = [
        (days, lambda each: reading.could_mean(local_start(ctx, each).date())),
        (times, lambda each: local_start(ctx, each).time() in times),
        (services, lambda each: each.service in services),
        (staff, lambda each: each.staff in staff),
        (any(shared.values()), lambda each: shared[each.id] == max(shared.values())),
    ]
    tests = [test for given, test in clues if given]
    return [each for each in own if all(test(each) for test in tests)] if tests else None


async def _step_appointment(ctx: IntentContext, value: object) -> int:
    own = await own_appointments(ctx)
    fitting = value if isinstance(value, list) else [a for a in own if value in (a.id, f"id{a.id}")]
    if len(fitting) == 1:
        return int(fitting[0].id)
    if fitting:
        if ctx.mentions("all_of_them"):
            ctx.say(ctx.message("ONE_AT_A_TIME"))
        question = _which(ctx, fitting)
        raise FollowUp(question.text, question.options)
    raise Invalid(ctx.message("NO_SUCH_APPOINTMENT"), understood=True)


def yes_or_no(ctx: IntentContext) -> bool | str | None:
    """Here "yes, cancel it" is a yes, and "ok, keep it" is not."""
    if ctx.direct or ctx.asked != CONFIRM:
        return summary.extract(ctx)
    if ctx.reading.question or ctx.answered_aside:  # "yes, is there a fee?" must not give it up
        return None
    if ctx.conversation.intent == "cancel":
        if ctx.mentions("keep"):
            return False
        if ctx.mentions("fine_as_it_is") and not ctx.mentions("plain_yes"):
            return summary.UNCLEAR
    verb = ctx.language.phrases[f"{ctx.conversation.intent}_it"]
    matched = {index for match in verb.matches(ctx.words) for index in match}
    if not matched:
        return summary.extract(ctx)
    rest = [word for index, word in enumerate(ctx.words) if index not in matched]
    if not rest:  # a bare "cancel" could also mean "stop this"
        return True if len(matched) > 1 or not ctx.mentions("bare_cancel") else summary.UNCLEAR
    with ctx.as_answer(CONFIRM, " ".join(rest), direct=False):
        if ctx.reading.confirm:
            return True
    return summary.UNCLEAR if ctx.language.filler.issuperset(rest) else None


APPOINTMENT = Step(
    _step_appointment, ask=_ask, extract=_mentioned, compute=_only_one, free_text=True, recheck=True
)
