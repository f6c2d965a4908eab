"""The side actions that a message about appointments can have."""

from dataclasses import dataclass
from datetime import date, time
from typing import Any, Literal, get_args

from booking import Appointment
from booking.appointments import answers, draft, prompts, zones
from booking.appointments.context import IntentContext
from booking.appointments.draft import Discussed, Wishes
from booking.appointments.schedule.waiting import Wish
from booking.appointments.visit import ALSO, chosen_among, visit_with, visits_of
from booking.engine.acts import Action, Courtesy, Explain, Give, Politeness
from booking.engine.replies import Prompt
from booking.reading.result import Day, Period, Window, Zone

Topic = (
    Literal["faq", "hours", "services", "staff", "duration", "price", "description"]
    | Literal["help", "bot", "repeat", "waiting", "notice", "places"]
)
_TOPICS = [topic for part in get_args(Topic) for topic in get_args(part)]
_FOLLOWED_UP = ("staff", "hours", "duration", "price", "description", "places")
_MOST_RULED_OUT = 60  # of each kind, so that a draft cannot grow without end
_LONGEST_NOTE = 500


class _ForHostsToo(Action):
    """It changes no appointment, so a host or a model may give it."""

    def mistake(self, ctx: IntentContext) -> str | None:
        if isinstance(ctx, IntentContext):
            return None
        return f"{type(self).__name__} needs a bot with a business or a calendar."


@dataclass(frozen=True)
class Narrow(_ForHostsToo):
    """Keep offers within these days, or this part of the day. A value outside them is given up."""

    period: Period | None = None
    window: Window | None = None

    is_for_the_draft = True

    def mistake(self, ctx: IntentContext) -> str | None:
        if _is_span(self.period, date) and _is_span(self.window, time):
            return super().mistake(ctx)
        return "Narrow takes a period of two dates and a window of two local times, in order."

    async def apply(self, ctx: IntentContext) -> None:
        wishes, day, at = ctx.notes(Wishes), draft.chosen_day(ctx), draft.chosen_time(ctx)
        if self.period:
            wishes.period = self.period
            if day and not self.period[0] <= day <= self.period[1]:
                del ctx.slots["date"]
        if self.window:
            wishes.window = zones.our_window(ctx, self.window)
            if at and not wishes.suits(at):
                del ctx.slots["time"]


@dataclass(frozen=True)
class RuleOut(_ForHostsToo):
    """Never offer or choose these for this draft."""

    days: tuple[Day, ...] = ()
    times: tuple[time, ...] = ()
    staff: tuple[str, ...] = ()

    is_for_the_draft = True

    async def apply(self, ctx: IntentContext) -> None:
        wishes, day = ctx.notes(Wishes), draft.chosen_day(ctx)
        times = [zones.ours(ctx, day or ctx.calendar.today, at).time() for at in self.times]
        wishes.not_days = (*wishes.not_days, *self.days)[-_MOST_RULED_OUT:]
        wishes.not_times = (*wishes.not_times, *times)[-_MOST_RULED_OUT:]
        wishes.not_staff = tuple(dict.fromkeys([*wishes.not_staff, *self.staff]))
        if day and any(each.fits(day) for each in self.days):
            del ctx.slots["date"]
        if draft.chosen_time(ctx) in times:
            del ctx.slots["time"]
        if ctx.slots.get("staff") in self.staff:
            del ctx.slots["staff"]


@dataclass(frozen=True)
class Visit(Action):
    """The further parts of a booking, as the slot `also` holds them."""

    also: list[dict[str, str | None]]

    is_for_the_draft = True

    async def apply(self, ctx: IntentContext) -> None:
        if draft.has_built_in(ctx, ALSO):
            await ctx.apply(Give(ALSO, self.also))
        else:
            ctx.say(ctx.message("ONE_AT_A_TIME"))


@dataclass(frozen=True)
class Usual(_ForHostsToo):
    """The service and the person of the customer's last visit."""

    is_for_the_draft = True

    async def apply(self, ctx: IntentContext) -> None:
        if not ctx.business.services and not ctx.business.staff:
            return
        stored = ctx.calendar.stored
        if not (visit := stored and await stored.last_visit(ctx.conversation.customer_id)):
            return ctx.say(ctx.message("NO_USUAL"))
        first, *rest = [each for each in visit if each.name == visit[0].name]
        also = [{"service": each.service} for each in rest]
        for slot, value in ("service", first.service), ("staff", first.staff), (ALSO, also):
            if value and draft.has_built_in(ctx, slot):
                await ctx.apply(Give(slot, value))


@dataclass(frozen=True)
class Locate(Action):
    """The customer names their time zone."""

    zone: Zone

    is_aside = False

    async def apply(self, ctx: IntentContext) -> None:
        zones.locate(ctx, self.zone)


@dataclass(frozen=True)
class Ask(Action):
    """A side question, perhaps about certain days or services."""

    topic: Topic
    entry: int = 0  # of the FAQ
    days: tuple[date, ...] = ()
    services: tuple[str, ...] = ()

    @property
    def is_aside(self) -> bool:
        return self.topic not in ("help", "repeat")

    @property
    def counts_when_late(self) -> bool:
        return self.topic in ("faq", "hours")

    def mistake(self, ctx: IntentContext) -> str | None:
        topics = _TOPICS if isinstance(ctx, IntentContext) else ("help", "repeat")
        if self.topic not in topics:
            return f"{self.topic!r} is not a topic. Use one of: {', '.join(topics)}."
        if self.topic == "faq" and self.entry not in range(len(ctx.business.faq)):
            return f"The business's FAQ has no entry {self.entry!r}. The first is 0."
        if self.topic == "places" and not any(map(ctx.business.service, self.services)):
            return 'Name a class, as in Ask("places", services=("Yoga",)).'
        return None

    async def apply(self, ctx: IntentContext) -> None:
        match self.topic:
            case "help" | "bot" | "repeat":
                await Explain(self.topic).apply(ctx)
            case "waiting":
                ctx.say(await prompts.waiting_for(ctx), lasting=True)
            case _:
                text = await answers.about(ctx, self.topic, self.entry, self.days, self.services)
                ctx.say(text, lasting=True)
        if self.topic in _FOLLOWED_UP:
            last = ctx.notes(Discussed, across_drafts=True)
            last.topic, last.services, last.days = self.topic, self.services, self.days
            last.messages_left = 2


@dataclass(frozen=True)
class OfferPerson(Action):
    """Answer what the bot can do nothing about, and offer someone who can."""

    message: Literal["COMPLAINT", "EMERGENCY"]
    is_all: bool = True  # the message asks for nothing else, so the offer can be the question

    def mistake(self, ctx: IntentContext) -> str | None:
        return None if self.message in ("COMPLAINT", "EMERGENCY") else "No such message."

    async def apply(self, ctx: IntentContext) -> None:
        ctx.say(ctx.message(self.message), lasting=True)
        if ctx.flow or not self.is_all:
            return ctx.say(ctx.message("OR_A_PERSON"))
        question = prompts.needs_a_person(ctx, "WANT_A_PERSON")
        ctx.follow_up(question, Prompt("person", ctx.now.timestamp(), options=[*question.options]))


@dataclass(frozen=True)
class Introduce(Action):
    """Keep the name of a customer who gives it without booking, for the desk to know them by."""

    name: str

    async def apply(self, ctx: IntentContext) -> None:
        ctx.store.setdefault("name", self.name)


@dataclass(frozen=True)
class Attend(Action):
    """The answer to a reminder. A button's also names the `start` that the customer was shown."""

    appointment: int
    is_coming: bool = True
    start: int | None = None

    @property
    def counts_when_late(self) -> bool:
        return self.start is not None

    async def apply(self, ctx: IntentContext) -> None:
        if self.is_coming:  # a host's diary has nowhere to record that
            return await (self._confirm(ctx) if ctx.calendar.is_ours else SeeYou().apply(ctx))
        if ctx.prompt and ctx.prompt.kind == "moved":  # they may leave it at that, so tell the desk
            customer_id = ctx.conversation.customer_id
            await ctx.desk.add_task("answer", customer_id=customer_id, text=ctx.text)
        if own := await _own(ctx, self.appointment):
            text = ctx.message("NOT_COMING", appointment=ctx.wording.appointment(own))
            prompts.ask_about(ctx, own, text)

    async def _confirm(self, ctx: IntentContext) -> None:
        """The customer will come, if it is still at the `start` which they were shown."""
        async with ctx.calendar.locked():
            own, stored = await _own(ctx, self.appointment), ctx.calendar.stored
            if not own or not stored or self.start not in (None, int(own.starts_at.timestamp())):
                return ctx.say(ctx.message("OLD_OPTION"))
            upcoming = await ctx.calendar.upcoming()
            if prompts.warn_if_stranded(ctx, visit_with(upcoming, own.id)):
                return
            visit = await stored.confirm(own)
        ctx.say(ctx.message("ATTENDING", appointment=ctx.wording.visit(visit)), lasting=True)
        is_chosen = chosen_among(visit, ctx.slots.get("appointment", 0))
        if ctx.flow and ctx.kind == "cancel" and is_chosen:
            ctx.drop(ctx.flow.name)


@dataclass(frozen=True)
class Rename(Action):
    """Put right the name on a booking that has been made."""

    appointment: int
    name: str

    async def apply(self, ctx: IntentContext) -> None:
        """On each part of its visit that is under the same name."""
        if not (stored := ctx.calendar.stored):
            return ctx.say(prompts.needs_a_person(ctx))
        async with stored.locked():
            if not (own := await _own(ctx, self.appointment)):
                return ctx.say(ctx.message("NO_SUCH_APPOINTMENT"))
            visit = visit_with(await ctx.calendar.upcoming(), self.appointment)
            misnamed = [part for part in visit if part.name == own.name]
            ctx.changed = [await stored.amend(part, name=self.name) for part in misnamed]
        if ctx.store.get("name") == own.name:
            ctx.store["name"] = self.name
        ctx.say(ctx.message("RENAMED", appointment=ctx.wording.visit(ctx.changed)), lasting=True)


@dataclass(frozen=True)
class Remind(_ForHostsToo):
    """Turn this customer's reminders on or off."""

    is_wanted: bool

    @property
    def counts_when_late(self) -> bool:
        return not self.is_wanted

    async def apply(self, ctx: IntentContext) -> None:
        if self.is_wanted:
            ctx.store.pop("no_reminders", None)
        else:
            ctx.store["no_reminders"] = True
        key = "REMINDERS_ON" if self.is_wanted else "REMINDERS_OFF"
        ctx.say(ctx.message(key if ctx.calendar.is_ours else "NO_REMINDERS"), lasting=True)


@dataclass(frozen=True)
class StopWaiting(_ForHostsToo):
    """Leave the waiting list: the entries that fit all that is given here."""

    days: tuple[Day, ...] = ()
    is_quiet: bool = False  # says nothing to someone who was not on it
    services: tuple[str, ...] = ()
    entry: int | None = None

    async def apply(self, ctx: IntentContext) -> None:
        leaving = [each for each in await prompts.entries(ctx) if self._fits(each.id, each.wish)]
        for each in leaving:
            await ctx.desk.stop_waiting(ctx.conversation.customer_id, entry_id=each.id)
        if leaving:
            ctx.follow_up(None, None)
            ctx.say(ctx.message("LEFT_LIST"), lasting=True)
        elif not self.is_quiet:
            ctx.say(ctx.message("NOT_WAITING"))

    def _fits(self, entry: int, wish: Wish) -> bool:
        is_then = not self.days or any(day.fits(wish.day) for day in self.days)
        is_for_it = not self.services or wish.service in self.services
        return is_then and is_for_it and self.entry in (None, entry)


@dataclass(frozen=True)
class PassOn(_ForHostsToo):
    """Decline what the waiting list has offered, so that the next in line is told."""

    entry: int | None = None

    async def apply(self, ctx: IntentContext) -> None:
        if not await prompts.entries(ctx):
            return ctx.say(ctx.message("NOT_WAITING"))
        await ctx.desk.pass_on(ctx.conversation.customer_id, entry_id=self.entry)
        ctx.follow_up(None, None)
        ctx.say(ctx.message("STILL_WAITING"))


@dataclass(frozen=True)
class SeeYou(_ForHostsToo, Courtesy):
    """The customer says that they will come."""

    kind: Politeness = "noted"

    async def apply(self, ctx: IntentContext) -> None:
        """With the appointment named, so as to promise no other."""
        if not ctx.calendar.can("list"):
            ctx.say(ctx.message("ACKNOWLEDGED"))
        elif not (visits := visits_of(await ctx.calendar.upcoming())):
            ctx.say(ctx.message("NO_APPOINTMENTS"))
        elif not prompts.warn_if_stranded(ctx, visits[0]):
            ctx.say(ctx.message("SEE_YOU", appointment=ctx.wording.visit(visits[0])))


@dataclass(frozen=True)
class RunningLate(_ForHostsToo, Courtesy):
    kind: Politeness = "noted"

    counts_when_late = True

    async def apply(self, ctx: IntentContext) -> None:
        """Keep the customer's words on their next appointment, which may have begun by now."""
        if not (stored := ctx.calendar.stored):
            return ctx.say(prompts.needs_a_person(ctx))
        async with stored.locked():
            own = await stored.note_lateness(ctx.conversation.customer_id, ctx.text[:_LONGEST_NOTE])
        if own and not prompts.warn_if_stranded(ctx, [own]):
            ctx.say(ctx.message("RUNNING_LATE", appointment=ctx.wording.visit([own])), lasting=True)
        elif not own and ctx.kind != "book":  # otherwise it is about the one being made
            ctx.say(ctx.message("NO_APPOINTMENTS"))


async def _own(ctx: IntentContext, number: int) -> Appointment | None:
    return next((each for each in await ctx.calendar.upcoming() if each.id == number), None)


def _is_span(span: Any, kind: type) -> bool:
    match span:
        case (first, last) if type(first) is kind and type(last) is kind:
            is_local = not any(getattr(end, "tzinfo", None) for end in (first, last))
            return is_local and bool(first <= last)
    return span is None
