"""What the open draft asks for: its notes, and its slots as values. Unusable ones count as none."""

from dataclasses import dataclass
from datetime import date, time

import msgspec
from msgspec.structs import replace

from booking import Appointment, Step
from booking.appointments.business import Service, does
from booking.appointments.business.entries import now_called
from booking.appointments.business.model import BUILT_IN_SLOTS
from booking.appointments.context import IntentContext
from booking.appointments.found import as_day, as_time
from booking.appointments.schedule.request import Request, request_to_move
from booking.appointments.visit import ALSO, Guest, chosen_among, guests_in
from booking.engine.flow import Slots
from booking.reading.result import Day, Period, Window


@dataclass(frozen=True)
class AddedStep(Step):
    """One that the bot has supplied. A host's own step may bear the same name."""


class Wishes(msgspec.Struct, omit_defaults=True):
    """What the customer has said that fills no slot, and that offers keep to."""

    period: Period | None = None
    window: Window | None = None
    hours: tuple[time, ...] = ()  # the readings of "at 8", while it is open which is meant
    hours_are_theirs: bool = False  # on the customer's clock, and yet to be converted
    not_days: tuple[Day, ...] = ()
    not_times: tuple[time, ...] = ()
    not_staff: tuple[str, ...] = ()

    @property
    def about_time(self) -> bool:
        return bool(self.window or self.hours)

    def rules_out(self, day: date) -> bool:
        return any(each.fits(day) for each in self.not_days)

    def suits(self, at: time) -> bool:
        return not self.window or self.window[0] <= at <= self.window[1]


class Progress(msgspec.Struct, omit_defaults=True):
    """What the customer has been told, and what has been tried."""

    shown: str | None = None  # what is to be cancelled or moved, as the summary described it
    terms: str | None = None  # the prices and lengths that held at the summary
    beside: int | None = None  # the appointment that a booking is to be added to
    clash: int | None = None  # the appointment at the same time that they have been told of
    kept_time: bool = False  # a move has tried the appointment's own time
    missed: dict[str, str] = {}  # the day and time last refused as taken, for the waiting list
    refused: tuple[str, time] | None = None  # a person, and the time that they could not give
    refused_day: date | None = None  # "the day after" counts from it
    counts_from_today: bool = False  # a bare "Tuesday" does, and not from the days on offer


class Discussed(msgspec.Struct, omit_defaults=True):
    """The last question about the business that was answered. It outlasts any draft."""

    topic: str = ""
    services: tuple[str, ...] = ()
    days: tuple[date, ...] = ()
    messages_left: int = 0  # that it is the context of


def has_built_in(ctx: IntentContext, slot: str) -> bool:
    return bool(ctx.flow and isinstance(ctx.flow.steps.get(slot), AddedStep))


def chosen_day(ctx: IntentContext) -> date | None:
    return as_day(ctx.slots.get("date"))


def chosen_time(ctx: IntentContext) -> time | None:
    return as_time(ctx.slots.get("time"))


def on_offer(ctx: IntentContext, slot: str) -> list[str]:
    """The values of this slot's options in the last question."""
    return [each.value for each in ctx.offered if each.slot == slot]


def browsing(ctx: IntentContext, slot: str) -> str | None:
    """Which way the customer wants to look for this slot's other options."""
    return ctx.browsing.towards if ctx.browsing and ctx.browsing.slot == slot else None


def guests(ctx: IntentContext) -> list[Guest]:
    """Who the booking is for, and what each is to have."""
    is_hosts_own = ALSO in ctx.slots and not has_built_in(ctx, ALSO)
    return guests_in(ctx.slots | {ALSO: None} if is_hosts_own else ctx.slots)


def people(ctx: IntentContext) -> list[str | None]:
    """The name on each part of the visit."""
    return [guest.name for guest in guests(ctx) for _ in guest.services]


def services(ctx: IntentContext) -> list[Service | None]:
    """The service of each part of the visit, or None where it is not known."""
    business = ctx.business
    only = business.services[0] if len(business.services) == 1 else None
    names = (name for guest in guests(ctx) for name in guest.services)
    return [only or business.service(now_called(name, business.services)) for name in names]


async def to_move(ctx: IntentContext) -> list[Appointment]:
    """The appointments being moved, once that is known. Only the customer's own can be found."""
    own = await ctx.calendar.upcoming() if ctx.kind == "reschedule" else []
    return chosen_among(own, ctx.slots.get("appointment"))


async def request(ctx: IntentContext) -> Request:
    """What the draft asks of the business's hours, people and rooms."""
    business, without = ctx.business, ctx.notes(Wishes).not_staff
    staff = business.person(ctx.slots.get("staff"))
    if ctx.kind != "reschedule" or not ctx.calendar.is_ours:
        first, *rest = services(ctx)
        return Request(business, first, staff, without=without, then=rest)
    if not (old := await to_move(ctx)):
        # Until it is known which one moves, any of them might give up its time.
        moving = [each.id for each in await ctx.calendar.upcoming()]
        return Request(business, None, staff, moving, without)
    request = request_to_move(business, old, staff)
    if has_built_in(ctx, "service") and (other := business.service(ctx.slots.get("service"))):
        request = replace(
            request, service=other, staff=request.staff if does(request.staff, other) else staff
        )
    if request.staff and request.staff.name in without:
        request = replace(request, staff=None)
    return replace(request, without=without)


def details(ctx: IntentContext) -> Slots:
    """The slots that have no column of their own."""
    return {
        slot: ctx.slots[slot]
        for slot, step in (ctx.flow.steps.items() if ctx.flow else ())
        if ctx.slots.get(slot) is not None and not step.only_says
        if slot not in BUILT_IN_SLOTS and not has_built_in(ctx, slot)
    }
