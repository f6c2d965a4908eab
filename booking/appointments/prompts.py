"""What a customer says about their own booking, often in answer to a reminder or a notice."""

from collections.abc import Sequence

from booking.appointments.button_values import LEAVE
from booking.appointments.context import IntentContext
from booking.appointments.desk.notices import answers_about
from booking.appointments.own_calendar import OwnCalendar
from booking.appointments.schedule.stored import StoredCalendar
from booking.appointments.schedule.waiting import ALL_DAY, Waiting, Wish
from booking.appointments.visit import chosen_among, visit_with, visits_of
from booking.db.models import Appointment
from booking.engine import buttons
from booking.engine.replies import Option, Prompt, Reply

_LONGEST_NOTE = 500


def stored_calendar(ctx: IntentContext) -> StoredCalendar | None:
    """None on a host's diary, which has nowhere to keep any of this."""
    return ctx.calendar.stored if isinstance(ctx.calendar, OwnCalendar) else None


async def confirm(ctx: IntentContext, number: int, start: int | None) -> None:
    """The customer will come, provided that it is still at the `start` which they were shown."""
    async with ctx.calendar.locked():
        own, stored = await _own(ctx, number), stored_calendar(ctx)
        if not own or not stored or start not in (None, int(own.starts_at.timestamp())):
            return ctx.say(ctx.message("OLD_OPTION"))
        if warn_if_stranded(ctx, visit_with(await ctx.calendar.upcoming(), number)):
            return
        visit = await stored.confirm(own)
    ctx.say(ctx.message("ATTENDING", appointment=ctx.wording.visit(visit)), lasting=True)
    if ctx.flow and ctx.kind == "cancel" and chosen_among(visit, ctx.slots.get("appointment", 0)):
        ctx.drop(ctx.flow.name)


async def ask_what_instead(ctx: IntentContext, number: int) -> None:
    if ctx.prompt and ctx.prompt.kind == "moved":  # they may leave it at that, so the desk is told
        await ctx.desk.add_task("answer", customer_id=ctx.conversation.customer_id, text=ctx.text)
    if own := await _own(ctx, number):
        _ask_about(ctx, own, ctx.message("NOT_COMING", appointment=ctx.wording.appointment(own)))


async def see_you(ctx: IntentContext) -> None:
    """With the appointment named, so as to promise no other."""
    if not ctx.calendar.can("list"):
        ctx.say(ctx.message("ACKNOWLEDGED"))
    elif not (visits := visits_of(await ctx.calendar.upcoming())):
        ctx.say(ctx.message("NO_APPOINTMENTS"))
    elif not warn_if_stranded(ctx, visits[0]):
        ctx.say(ctx.message("SEE_YOU", appointment=ctx.wording.visit(visits[0])))


def warn_if_stranded(ctx: IntentContext, own: Sequence[Appointment]) -> bool:
    """One that no longer fits the business file is never spoken of as if all were well."""
    if stranded := [each for each in own if each.stranded]:
        text = ctx.message("STRANDED", appointment=ctx.wording.visit(stranded))
        _ask_about(ctx, stranded[0], text, Option(ctx.wording.label("person"), buttons.PERSON))
    return bool(stranded)


async def note_lateness(ctx: IntentContext) -> None:
    """Keep the customer's words on their next appointment, which may have begun by now."""
    if not (stored := stored_calendar(ctx)):
        return ctx.say(needs_a_person(ctx))
    async with stored.locked():
        own = await stored.note_lateness(ctx.conversation.customer_id, ctx.text[:_LONGEST_NOTE])
    if own:
        ctx.say(ctx.message("RUNNING_LATE", appointment=ctx.wording.appointment(own)), lasting=True)
    elif ctx.kind != "book":  # otherwise it is about the one being made
        ctx.say(ctx.message("NO_APPOINTMENTS"))


async def rename(ctx: IntentContext, number: int, name: str) -> None:
    """On each part of its visit that is under the same name."""
    if not (stored := stored_calendar(ctx)):
        return ctx.say(needs_a_person(ctx))
    async with stored.locked():
        if not (own := await _own(ctx, number)):
            return ctx.say(ctx.message("NO_SUCH_APPOINTMENT"))
        visit = visit_with(await ctx.calendar.upcoming(), number)
        ctx.changed = [await stored.amend(a, name=name) for a in visit if a.name == own.name]
    if ctx.store.get("name") == own.name:
        ctx.store["name"] = name
    ctx.say(ctx.message("RENAMED", appointment=ctx.wording.visit(ctx.changed)), lasting=True)


def needs_a_person(ctx: IntentContext, message: str = "NOT_HERE") -> Reply:
    return Reply(ctx.message(message), [Option(ctx.wording.label("person"), buttons.PERSON)])


async def waiting_for(ctx: IntentContext) -> Reply:
    if not (wishes := [each.wish for each in await entries(ctx)]):
        return Reply(ctx.message("NOT_WAITING"))
    when = "; ".join(", ".join(filter(None, [w.service, _described(ctx, w)])) for w in wishes)
    leave = Option(buttons.shortened(ctx.wording.label("leave_list")), LEAVE)
    return Reply(ctx.message("WAITING", when=when), [leave])


async def entries(ctx: IntentContext) -> list[Waiting]:
    """The customer's own, on the waiting list."""
    return await ctx.desk.waiting(ctx.conversation.customer_id) if ctx.calendar.is_ours else []


def _described(ctx: IntentContext, wish: Wish) -> str:
    if wish.earliest == wish.latest:
        return ctx.wording.when(wish.day, wish.earliest)
    if (wish.earliest, wish.latest) == ALL_DAY:
        return ctx.wording.day(wish.day)
    clock = ctx.language.clock
    return f"{ctx.wording.day(wish.day)} ({clock(wish.earliest)}–{clock(wish.latest)})"


def _ask_about(ctx: IntentContext, own: Appointment, text: str, *more: Option) -> None:
    options = [*answers_about(ctx.wording, own)[1:], *more]
    prompt = Prompt("declined", ctx.now.timestamp(), appointment=own.id, options=options)
    ctx.follow_up(Reply(text, options), prompt)


async def _own(ctx: IntentContext, number: int) -> Appointment | None:
    return next((each for each in await ctx.calendar.upcoming() if each.id == number), None)
