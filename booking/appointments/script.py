"""The script of a bot that books: its flows, its rules, and what it says around them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, ClassVar

from booking import Appointment, BookingError, Flow, Option
from booking.appointments import diary, glossary, situating
from booking.appointments.actions import SeeYou
from booking.appointments.business import BUILT_IN_SLOTS, Business
from booking.appointments.business.wording import Wording, zone_in
from booking.appointments.button_values import HOURS, PAGES
from booking.appointments.context import IntentContext
from booking.appointments.desk import Desk
from booking.appointments.desk.offers import LEFT_AT
from booking.appointments.draft import AddedStep, Wishes
from booking.appointments.edits import check_against_stored
from booking.appointments.flows import definitions, waiting
from booking.appointments.host_calendar import HostCalendar
from booking.appointments.own_calendar import OwnCalendar
from booking.appointments.rules import flow_chosen
from booking.appointments.rules.subscriptions import opts_out
from booking.appointments.schedule.search import Searches
from booking.appointments.sql import appointments as sql
from booking.appointments.steps import existing
from booking.appointments.visit import ALSO, COMPANION
from booking.db.database import Database
from booking.db.leases import Leases
from booking.desk import BaseDesk
from booking.engine import buttons
from booking.engine.acts import Understanding
from booking.engine.buttons import START, Button
from booking.engine.flow import CONFIRM
from booking.engine.script import Script
from booking.engine.turn import Turn
from booking.locales import templates

_OWN_KEYS = ("name", "timezone", "no_reminders")  # of the customer's store
_KEPT_OF_A_DIARY = ("name", "service", "staff", "status", "details")


def business_for(
    business: object, calendar: object, timezone: str | None, locale: str, id: str, name: str
) -> Business:
    """The one that was given or, for a diary alone, one that has no rules."""
    if calendar is not None:
        diary.check(calendar)
    if isinstance(business, Business):
        return business
    if business is not None:
        raise BookingError('business must be a Business, as from Business.load("file.toml").')
    if not timezone:
        raise BookingError('A calendar needs its zone. Pass Bot(..., timezone="Europe/London").')
    hours: Any = {"daily": "00:00-24:00"}
    blank = Business(
        name=id, id=id, timezone=timezone, locale=locale, hours=hours, max_bookings=999
    )
    blank.name = name  # which may be empty, as no file's may
    return blank


class Appointments(Script):
    apologies: ClassVar = {
        **Script.apologies,
        "service": "NOT_OFFERED",
        "need": "NO_SERVICE_FOR_IT",
        "payment": "NO_PAYMENTS",
    }
    declined = ("payment",)
    pages = PAGES
    subject = "appointment"
    may_have = definitions.MAY_HAVE

    def __init__(self, business: Business, given: Iterable[Flow], host: diary.Diary | None) -> None:
        self._business, self._host, self._searches = business, host, Searches(business)
        self.built_in = definitions.built_in(business, is_ours=host is None)
        super().__init__(business, given)
        self._check_slots_in_messages()
        glossary.add_business(self.glossary, business, self.flows)

    def complete(self, flow: Flow) -> None:
        definitions.complete(flow, self.flows["book"], self._business, is_ours=self._host is None)
        super().complete(flow)

    def optional_steps(self) -> Sequence[str]:
        return [*BUILT_IN_SLOTS, *self.may_have, COMPANION, CONFIRM, "appointment"]

    def variables(self) -> Sequence[str]:
        return [*self._business.variables, *templates.OF_A_BUSINESS]

    def is_called_by_label(self, flow: Flow, slot: str | None = None) -> bool:
        if slot is None:
            return flow.kind != flow.name
        step = flow.steps[slot]
        if isinstance(step, AddedStep) and slot in (ALSO, COMPANION, "timezone"):
            return False
        return bool(step.label) or slot not in (
            CONFIRM,
            "appointment",
            *self.settings.language.words,
        )

    def store_key(self, flow: str, slot: str) -> str:
        if self.flows[flow].kind == "book":
            return slot
        return f"{flow}.{slot}" if slot in _OWN_KEYS else super().store_key(flow, slot)

    async def open_desk(
        self, database: Database, leases: Leases, now: Callable[[], datetime]
    ) -> BaseDesk:
        if self._host is not None:
            return await super().open_desk(database, leases, now)
        await check_against_stored(database, self._business, now())
        return Desk(database, leases, self._business, self.flows, now)

    def context(self, turn: Turn, bot: Any) -> IntentContext:
        ctx = IntentContext(turn, bot)
        ctx.business = self._business
        if self._host is None:
            ctx.calendar = OwnCalendar(ctx, self._searches, turn.arrival.now)
        else:
            ctx.calendar = HostCalendar(ctx, self._host)
            if not all(map(ctx.calendar.can, ("cancel", "reschedule"))):
                ctx.wording.instead["CAPABILITIES"] = "ONLY_BOOKINGS"
        return ctx

    def wording(
        self, now: datetime, nearer: Callable[[str], object], store: Mapping[str, Any]
    ) -> Wording:
        return Wording(self._business, now, nearer, zone=zone_in(store))

    async def understand(
        self, ctx: IntentContext, only: str | None, *, is_new: bool = False
    ) -> Understanding:
        return await situating.understand(ctx, only, is_new=is_new)

    def flow_chosen(self, ctx: IntentContext, flows: Sequence[str]) -> str | None:
        labels = {flow: ctx.flow_label(flow) for flow in flows}
        kinds = {name: flow.kind for name, flow in self.flows.items()}
        return flow_chosen(situating.read(ctx, ctx.text, ctx.asked), labels, kinds)

    async def what_next(self, ctx: IntentContext) -> list[Option]:
        label, changed, calendar = ctx.wording.label, ctx.appointment, ctx.calendar
        if changed and changed.status == "booked":
            own = f"id{changed.id}"
            nexts = [("move_this", "reschedule", own), ("cancel_this", "cancel", own)]
            nexts = [each for each in [*nexts, ("book_again", "book", "")] if calendar.can(each[1])]
            return buttons.fitted([(label(k), Button(flow, START, id)) for k, flow, id in nexts])
        flows = ["book", "reschedule", "cancel", "list"] if await calendar.upcoming() else ["book"]
        starts = [(ctx.flow_label(f), Button(f, START, "")) for f in flows if calendar.can(f)]
        hours = [(label("hours"), HOURS)] if ctx.bot.business else []
        return buttons.fitted([*starts, *hours, (label("person"), buttons.PERSON)])

    async def parting_words(self, ctx: IntentContext) -> str:
        await waiting.give_up_what_is_held(ctx)
        return await existing.parting_words(ctx)

    async def acknowledge(self, ctx: IntentContext, *, is_yes: bool) -> None:
        if is_yes and await ctx.calendar.upcoming():
            return await SeeYou().apply(ctx)
        await super().acknowledge(ctx, is_yes=is_yes)

    def on_clear(self, ctx: IntentContext) -> None:
        ctx.notes(Wishes).window = None

    def overhear(self, ctx: IntentContext) -> None:
        """Nothing more may be sent unprompted after a STOP."""
        if opts_out(situating.read(ctx, ctx.text, None), is_idle=True):
            ctx.store.update({"no_reminders": True, LEFT_AT: int(ctx.now.timestamp())})

    def reference_to(self, changed: Appointment) -> Any:
        if self._host is None:
            return changed.id
        about = {key: getattr(changed, key) for key in _KEPT_OF_A_DIARY}
        return {"id": changed.id, "start": changed.starts_at, **about}

    async def recall(self, ctx: IntentContext, references: Sequence[Any]) -> list[Appointment]:
        """Ours as they are now, and a diary's as they were."""
        found: list[Appointment] = []
        for each in references:
            if ctx.calendar.stored and isinstance(each, int):
                found += await ctx.calendar.stored.select(sql.ONE, id=each)
            elif isinstance(ctx.calendar, HostCalendar) and isinstance(each, dict):
                start = datetime.fromisoformat(each.pop("start"))
                found.append(ctx.calendar.appointment(each.pop("id"), start, **each))
        return found

    def _check_slots_in_messages(self) -> None:
        """The business file may say {slots.plate}, and only now is it known whether that exists."""
        slots = {*BUILT_IN_SLOTS, *(slot for flow in self.flows.values() for slot in flow.order)}
        for text in *self._business.messages.values(), *(faq.answer for faq in self._business.faq):
            for name in templates.fields(text):
                if name.startswith("slots.") and name.removeprefix("slots.") not in slots:
                    raise BookingError(
                        f"The business's messages use {{{name}}}, but no flow has it."
                    )
