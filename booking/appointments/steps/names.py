"""For the name step: its question, and the check that nobody is booked twice at once."""

from booking import Appointment, IntentContext, Invalid, Option, Reply
from booking.appointments import draft
from booking.appointments.draft import Progress
from booking.text import words

LONGEST = 100


def ask(ctx: IntentContext) -> Reply:
    day, at = draft.chosen_day(ctx), draft.chosen_time(ctx)
    when = ctx.wording.when(day, at) if day and at else ctx.wording.label("appointment").lower()
    question = ctx.message("ASK_NAME", when=when)
    if ctx.notes(Progress).beside or not isinstance(before := ctx.store.get("name"), str):
        return Reply(question)
    offer = ctx.message("SAME_NAME", options=before)
    return Reply(f"{question} {offer}", [Option(before, before)])


def tidied(ctx: IntentContext, value: object) -> str:
    name = " ".join(value.split()) if isinstance(value, str) else ""
    if len(name) > LONGEST or not any(letter.isalpha() for letter in name):
        raise Invalid(ctx.message("NOT_UNDERSTOOD"))
    return name


def keep_for_next_time(ctx: IntentContext) -> None:
    """Not the name of someone who has only been added to the customer's visit."""
    if ctx.slots.get("name") and not ctx.notes(Progress).beside:
        ctx.store["name"] = ctx.slots["name"]


async def refuse_twice_at_once(ctx: IntentContext, name: str) -> None:
    """Refuse a name that is already booked at this time, but only once: given again, it holds."""
    if ctx.kind != "book":
        return
    clash = await booked_then(ctx, [name, *(guest.name for guest in draft.guests(ctx)[1:])])
    if clash and clash.id != ctx.notes(Progress).clash:
        ctx.notes(Progress).clash = clash.id
        told = ctx.message("ALREADY_THEN", appointment=ctx.wording.appointment(clash))
        raise Invalid(told, [Option(name, name)], understood=True)


async def booked_then(ctx: IntentContext, people: list[str | None]) -> Appointment | None:
    """Another of the customer's appointments at the draft's time, under one of these names."""
    business, day, at = ctx.business, draft.chosen_day(ctx), draft.chosen_time(ctx)
    is_one_chair = len(business.staff) < 2 and not any(each.classes for each in business.services)
    if is_one_chair or not ctx.calendar.is_ours or not day or at is None:
        return None  # which spares the query
    request, names = await draft.request(ctx), [words(each) for each in people if each]
    start = business.instant(day, at)
    end = start + request.length()
    for each in await ctx.calendar.upcoming():
        is_then = each.starts_at < end and start < each.ends_at and each.id not in request.moving
        if is_then and words(each.name or "") in names:
            return each
    return None
