"""Joining the waiting list: a flow like any other, which a refusal of a taken time offers."""

import re
from dataclasses import replace
from datetime import date

from booking import UNCHANGED, Flow, IntentContext, Invalid, Option, Reply, Step, Stop, found_for
from booking.appointments import draft, prompts
from booking.appointments.business import Business
from booking.appointments.desk.offers import free_for
from booking.appointments.draft import Wishes
from booking.appointments.rules.subscriptions import WAITING_LIST
from booking.appointments.schedule.waiting import ALL_DAY, Wish
from booking.appointments.steps import days, names, questions, times
from booking.engine.replies import Prompt
from booking.reading import read_contacts

MOST_ENTRIES = 10  # of one customer
_CONTACT = "reach_at"


async def _step_date(ctx: IntentContext, value: str) -> str:
    """Any day on which there are appointments, however full."""
    if reason := await days.why_never(ctx, day := days.parsed(ctx, value)):
        raise Invalid(reason, understood=True)
    return day.isoformat()


async def _time_meant(ctx: IntentContext) -> object:
    if (found := ctx.found.get("time")) is None:
        return None
    _, at = await times.day_and_time(ctx, found)
    return UNCHANGED if at is None else f"{at:%H:%M}"


async def _step_time(ctx: IntentContext, value: str) -> str:
    day, at = times.parsed(ctx, value)
    if await ctx.calendar.obstacle(day, at):
        raise Invalid(await times.reason(ctx, day, at), understood=True)
    return f"{at:%H:%M}"


async def _join(ctx: IntentContext) -> Reply:
    customer_id, wish = ctx.conversation.customer_id, _wish(ctx)
    stored = ctx.calendar.stored
    if stored and (free := await free_for(stored, customer_id, wish)):
        question = Reply(ctx.message("NO_NEED_TO_WAIT", when=ctx.wording.when(wish.day, free[0])))
        prompt = Prompt("free", ctx.now.timestamp(), proposal=wish.proposal(free[0]))
        ctx.follow_up(question, prompt)
        return Reply("")
    if len(await ctx.desk.waiting(customer_id)) >= MOST_ENTRIES:
        raise Stop(ctx.message("WAITING_LIMIT", limit=MOST_ENTRIES))
    await ctx.desk.wait(
        customer_id,
        wish.day,
        between=(wish.earliest, wish.latest),
        service=wish.service,
        staff=wish.staff,
        name=wish.name,
        details=wish.details,
        appointment_id=wish.appointment,
    )
    return await prompts.waiting_for(ctx)


async def give_up_what_is_held(ctx: IntentContext) -> None:
    """To drop the draft that an offer began is to decline the offer."""
    for entry in await prompts.entries(ctx) if ctx.business.waiting_list else ():
        if entry.held_until and entry.wish.day.isoformat() == ctx.slots.get("date"):
            await ctx.desk.pass_on(entry.customer_id, entry_id=entry.id)


def _wish(ctx: IntentContext) -> Wish:
    slots, asked = ctx.slots, _contact_slots(ctx.business)
    at, moving = draft.chosen_time(ctx), slots.get("appointment")
    between = ctx.notes(Wishes).window or ALL_DAY
    if at is not None:
        between = at, at
    return Wish(
        date.fromisoformat(slots["date"]),
        *between,
        service=slots.get("service"),
        staff=slots.get("staff"),
        name=slots.get("name") or None,
        appointment=moving[0] if isinstance(moving, list) else moving,
        details=slots.get(_CONTACT) or {slot: slots[slot] for slot in asked if slots.get(slot)},
    )


def _ask_date(ctx: IntentContext) -> str:
    return ctx.message("ASK_WAITING_DAY")


def _ask_name(ctx: IntentContext) -> str:
    return ctx.message("ASK_WAITING_NAME")


def _ask_contact(ctx: IntentContext) -> Reply:
    no = ctx.wording.label("pass_offer")
    return Reply(ctx.message("ASK_WAITING_CONTACT"), [Option(no, no)])


def _step_contact(ctx: IntentContext, value: str) -> dict[str, str]:
    """An answer with no attempt at either declines to give one."""
    given = {kind: found[0] for kind, found in read_contacts(str(value)).items() if found}
    if not given and re.search(r"[@\d]", str(value)):
        raise Invalid(ctx.message("NOT_UNDERSTOOD"))
    return given


def _contact_slots(business: Business) -> list[str]:
    return [each.slot for each in business.questions if each.kind in ("phone", "email")]


def contact_steps(business: Business) -> dict[str, Step]:
    """The business's own questions for a number or an address, or else one for either."""
    steps = questions.steps_for(business)
    own = {slot: steps[slot] for slot in _contact_slots(business)}
    either = {_CONTACT: Step(_step_contact, ask=_ask_contact, free_text=True)}
    return {slot: _to_reach_them(step) for slot, step in (own or either).items()}


def _to_reach_them(step: Step) -> Step:
    """Asked of a page's visitor, who may leave, and where a booking would ask how to reach them.

    Otherwise the slot is left blank. A booking that is to move has its answers already.
    """

    def blank_unless_asked(ctx: IntentContext) -> str | None:
        is_wanted = ctx.origin or _contact_slots(ctx.business)
        return None if is_wanted and not ctx.slots.get("appointment") else ""

    def validate(ctx: IntentContext, value: object) -> object:
        return value and step.validate(ctx, value)

    return replace(step, validate=validate, compute=blank_unless_asked)


WAITING = Flow(
    WAITING_LIST,
    ["date", "time", "name", "appointment"],
    {
        "date": Step(_step_date, ask=_ask_date, extract=days.meant, recheck=True),
        "time": Step(_step_time, extract=_time_meant, recheck=True),
        "name": _to_reach_them(
            Step(names.tidied, ask=_ask_name, extract=found_for("name"), free_text=True)
        ),
        # It only comes along from the draft that could not have its time.
        "appointment": Step(extract=lambda _: None),
    },
    finish=_join,
)
