"""The business file, validated. Every error names the key and the fix."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from msgspec import Meta

from booking.appointments.business import fit, tables
from booking.appointments.business.entries import (
    Buffer,
    Count,
    Faq,
    Minutes,
    Question,
    Service,
    Staff,
    Text,
)
from booking.appointments.business.hours import MINUTES_A_DAY, Periods, Week, shared
from booking.appointments.business.quiet import quiet_hours_in
from booking.appointments.business.tables import (
    as_listed,
    refuse_repeats,
    spellings,
    with_plain_keys,
)
from booking.appointments.business.timetable import opening_hours
from booking.appointments.business.values import Dates, Hours, Name, Names
from booking.errors import BookingError
from booking.files import read_toml
from booking.locales import Language, load_language, templates
from booking.locales.zones import doubts_about_zone, locale_in, zone_named
from booking.text import words

log = logging.getLogger("booking")

NO_ID, DEMO_ID = "default", "demo"
BUILT_IN_SLOTS = ("service", "staff", "date", "time", "name")
_TAKEN_SLOTS = (*BUILT_IN_SLOTS, "also", "companion", "timezone", "confirm", "appointment")


@dataclass(kw_only=True)
class Business(tables.Checked):
    """The keys of the business file. Each [[table]] takes a list of dicts."""

    name: Name
    timezone: Name
    hours: Hours
    id: Name = NO_ID
    locale: Name = "en"
    language_file: str | None = None
    aliases: Names = ()
    duration_minutes: Minutes = 30
    buffer_minutes: Buffer = 0
    step_minutes: Minutes = 15
    notice_minutes: Annotated[int, Meta(ge=0, le=525_600)] = 60
    horizon_days: Annotated[int, Meta(ge=0, le=3660)] = 365
    max_bookings: Annotated[int, Meta(ge=1)] = 5
    max_bookings_per_address: Annotated[int, Meta(ge=1, le=1000)] = 12  # in a day
    draft_hours: Annotated[float, Meta(gt=0, le=8784)] = 24
    handoff_hours: Annotated[float, Meta(gt=0, le=8784)] = 24
    reminder_hours: Annotated[float, Meta(ge=0, le=8784)] = 24
    quiet_hours: str | bool = "21:00-08:00"
    cancel_notice_hours: Annotated[float, Meta(ge=0, le=8784)] = 0
    waiting_list: bool = False
    closed: Dates = ()
    calendars: Sequence[Text] = field(default=(), repr=False)  # an address may be a secret
    resources: dict[Name, Count] = field(default_factory=dict)
    services: Sequence[Service] = field(default=(), metadata={"of": Service})
    staff: Sequence[Staff] = field(default=(), metadata={"of": Staff})
    faq: Sequence[Faq] = field(default=(), metadata={"of": Faq})
    questions: Sequence[Question] = field(default=(), metadata={"of": Question})
    variables: dict[str, str | int | float] = field(default_factory=dict)
    messages: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        table = with_plain_keys(read_toml(Path(path)))
        if isinstance(table.get("language_file"), str):
            table["language_file"] = str(Path(path).parent / table["language_file"])
        try:
            # First, or a key that has landed under [hours] would be reported as missing.
            tables.refuse_stray_keys("hours", table.get("hours"), _TOP_KEYS)
            for doubt in tables.doubts_about_keys(table, _TOP_KEYS):
                log.warning("%s: %s", path, doubt)
            business = tables.built(cls, table, _TOP_KEYS)
        except BookingError as error:
            raise BookingError(f"{path}: {error}") from None
        business.file = Path(path).resolve()
        owners: list[Business | Staff] = [business, *business.staff]
        for owner in owners:
            owner.calendars = [_beside(Path(path), each) for each in owner.calendars]
        return business

    def __post_init__(self) -> None:
        for name in "hours", "variables", "messages", "resources":
            tables.refuse_stray_keys(name, getattr(self, name), _TOP_KEYS)
        super().__post_init__()
        self.file: Path | None = None
        self.timetable = opening_hours(self.hours)
        self.quiet = quiet_hours_in(self.quiet_hours)
        self.week: Week = self.timetable.week
        own_file = Path(self.language_file) if self.language_file else None
        self.language: Language = load_language(self.locale, own_file)
        self.zone: ZoneInfo = zone_named(self.timezone, self.language.region)
        typed_locale, self.locale = self.locale, locale_in(self.zone, self.locale)
        if self.locale != typed_locale:
            self.language = load_language(self.locale, own_file)
        self.messages = {key.upper(): text for key, text in self.messages.items()}
        if not any(self.week) and not any(self.timetable.dated.values()):
            raise BookingError('hours: no day is open. Add mon-fri = "09:00-17:00" under [hours].')
        entries: list[Service | Staff] = [*self.services, *self.staff]
        for each in entries:
            if each.timetable and each.timetable.doubts:
                each.read_hours(self.week)
        self._check_services_and_staff()
        self._check_questions()
        self._check_wording()
        for doubt in *doubts_about_zone(self.timezone, self.zone, typed_locale), *self._doubts():
            log.warning("%s: %s", self.name, doubt)

    @cached_property
    def templates(self) -> dict[str, str]:
        return self.language.messages | self.messages

    @cached_property
    def has_calendars(self) -> bool:
        return bool(self.calendars) or any(person.calendars for person in self.staff)

    def has_own_hours(self, day: date) -> bool:
        """Whether any table of hours or starts names this date."""
        return day in self._dated or (day.month, day.day) in self._dated

    @cached_property
    def _dated(self) -> set[object]:
        found = [self.timetable, *(person.timetable for person in self.staff)]
        found += [table for each in self.services for table in (each.timetable, each.classes)]
        return {day for table in found if table for day in table.dated}

    def service(self, name: object) -> Service | None:
        return next((service for service in self.services if service.name == name), None)

    def person(self, name: object, id: str | None = None) -> Staff | None:
        """By id where one has it, or else by name."""
        by_id = (person for person in self.staff if id and person.id == id)
        return next(by_id, None) or next((each for each in self.staff if each.name == name), None)

    def minutes_of(self, service: Service | None) -> int:
        return (service and service.duration_minutes) or self.duration_minutes

    def buffer_of(self, service: Service | None) -> int:
        own = service.buffer_minutes if service else None
        return self.buffer_minutes if own is None else own

    def hours_on(
        self, day: date | int, person: Staff | None = None, service: Service | None = None
    ) -> Periods:
        """When it is open, the person is in and the service may be booked. 0 is any Monday."""
        if isinstance(day, date) and (day in self.closed or (person and day in person.days_off)):
            return ()
        hours = self.timetable.on(day)
        for each in person, service:
            if each and each.timetable:
                hours = shared(hours, each.timetable.on(day))
        return hours

    def instant(self, day: date, at: time = time.min) -> datetime:
        """A local time, in UTC."""
        return datetime.combine(day, at, self.zone).astimezone(UTC)

    def bookable_days(self, now: datetime) -> tuple[date, date]:
        today = now.astimezone(self.zone).date()
        return today, today + timedelta(self.horizon_days)

    def _check_services_and_staff(self) -> None:
        refuse_repeats("services: the name", (" ".join(words(s.name)) for s in self.services))
        refuse_repeats("staff: the name", (" ".join(words(p.name)) for p in self.staff))
        refuse_repeats("staff: the id", (person.id for person in self.staff if person.id))
        refuse_repeats("resources: the name", (" ".join(words(name)) for name in self.resources))
        names, resources = spellings(s.name for s in self.services), spellings(self.resources)
        for number, service in enumerate(self.services, 1):
            where = f"services[{number}].needs"
            if service.needs and not resources:
                raise BookingError(f"{where}: there are no [resources]. Add them, as in room = 1.")
            service.needs = as_listed(where, "resource", service.needs, resources)
        for number, person in enumerate(self.staff, 1):
            if person.services is not None:
                where = f"staff[{number}].services"
                person.services = as_listed(where, "service", person.services, names)
        if not self.staff or any(person.services is None for person in self.staff):
            return
        done = {name for person in self.staff for name in person.services or ()}
        for name in names.values():
            if name not in done:
                raise BookingError(f"services: nobody does {name!r}. Add it to someone's services.")

    def _check_questions(self) -> None:
        refuse_repeats("questions: the slot", (question.slot for question in self.questions))
        names = spellings(service.name for service in self.services)
        for number, question in enumerate(self.questions, 1):
            where = f"questions[{number}]"
            if question.slot in _TAKEN_SLOTS:
                raise BookingError(f"{where}.slot: {question.slot!r} is built in. Choose another.")
            if question.services is not None:
                where = f"{where}.services"
                question.services = as_listed(where, "service", question.services, names)

    def _check_wording(self) -> None:
        known = {*self.variables, *BUILT_IN_SLOTS, *templates.OF_A_BUSINESS}
        for key, text in self.templates.items():
            if key not in self.language.messages and key.lower() in _TOP_KEYS:
                raise BookingError(f"{key.lower()}: this is in [messages]. {tables.TO_THE_TOP}")
            if key not in self.language.messages:
                raise tables.unknown("messages", "message", key, self.language.messages)
            own = self.language.parameters.get(key, ())
            templates.check(text, {*known, *own}, f"messages.{key}", any_slot=True)
        for number, entry in enumerate(self.faq, 1):
            templates.check(entry.answer, known, f"faq[{number}].answer", any_slot=True)
        for number, question in enumerate(self.questions, 1):
            templates.check(question.ask, known, f"questions[{number}].ask", any_slot=True)

    def _doubts(self) -> Iterator[str]:
        """What is valid, but is probably not what the owner meant."""
        yield from self.timetable.doubts
        lengths = {s.name: self.minutes_of(s) for s in self.services}
        yield from fit.doubts_about_lengths(self.week, lengths or {"": self.duration_minutes})
        for number, service in enumerate(self.services, 1):
            doubts = list(service.timetable.doubts if service.timetable else ())
            doubts += fit.doubts_about_service(self.week, service, lengths[service.name])
            yield from (f"services[{number}].{doubt}" for doubt in doubts)
        shortest = min(lengths.values(), default=self.duration_minutes)
        for number, person in enumerate(self.staff, 1):
            needed = min((lengths[name] for name in person.services or ()), default=shortest)
            doubts = list(person.timetable.doubts if person.timetable else ())
            doubts += fit.doubts_about_shifts(self.week, person.week, needed)
            yield from (f"staff[{number}].{doubt}" for doubt in doubts)
        if self.notice_minutes >= (self.horizon_days + 1) * MINUTES_A_DAY:
            yield "notice_minutes: it ends after horizon_days, so nothing can be booked. Lower it."


_TOP_KEYS = {spec.name for spec in fields(Business)}


def id_in(file: Path) -> object:
    return with_plain_keys(read_toml(file)).get("id", NO_ID)


def _beside(file: Path, calendar: str) -> str:
    return calendar if "://" in calendar else str(file.absolute().parent / calendar)
