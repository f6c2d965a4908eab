"""The business file, validated. Every error names the key and the fix."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from difflib import get_close_matches
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar
from zoneinfo import ZoneInfo

from msgspec import Meta

from booking.business.fit import doubts_about_lengths, doubts_about_shifts
from booking.business.hours import MINUTES_A_DAY, Week, doubts_about_hours, parse_week
from booking.business.placement import (
    TO_THE_TOP,
    doubts_about_keys,
    plain_key,
    refuse_if_misplaced,
    refuse_stray_keys,
)
from booking.business.values import Dates, Hours, Name, Names, Triggers, converted
from booking.business.zones import doubts_about_zone, zone_named
from booking.errors import BookingError
from booking.files import read_toml
from booking.locales import Language, load_language, templates
from booking.text import words

log = logging.getLogger("booking")

Minutes = Annotated[int, Meta(ge=1, le=MINUTES_A_DAY)]
Buffer = Annotated[int, Meta(ge=0, le=MINUTES_A_DAY)]
BUILT_IN_SLOTS = ("service", "staff", "date", "time", "name")
LIMITS = {"services": 2_000, "staff": 2_000, "faq": 20_000}
T = TypeVar("T", bound="_Table")


class _Table:
    """Checks a dataclass against its annotations, whether it comes from a file or from code."""

    def __post_init__(self) -> None:
        for spec in fields(self):  # type: ignore[arg-type]
            value = getattr(self, spec.name)
            if "of" in spec.metadata:
                value = _tables(spec.metadata["of"], spec.name, value)
            else:
                value = converted(spec.name, value, spec.type)
            setattr(self, spec.name, value)


@dataclass(kw_only=True)
class Service(_Table):
    name: Name
    duration_minutes: Minutes | None = None
    buffer_minutes: Buffer | None = None
    aliases: Names = ()


@dataclass(kw_only=True)
class Staff(_Table):
    name: Name
    id: Name | None = None
    aliases: Names = ()
    services: Names | None = None
    hours: Hours | None = None
    days_off: Dates = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        self.week: Week | None = None if self.hours is None else parse_week(self.hours)


@dataclass(kw_only=True)
class Faq(_Table):
    triggers: Triggers
    answer: Annotated[str, Meta(min_length=1)]


@dataclass(kw_only=True)
class Business(_Table):
    """The keys of the business file. `services`, `staff` and `faq` take lists of dicts."""

    name: Name
    timezone: Name
    hours: Hours
    id: Name = "default"
    locale: Name = "en"
    language_file: str | None = None
    aliases: Names = ()
    duration_minutes: Minutes = 30
    buffer_minutes: Buffer = 0
    step_minutes: Minutes = 15
    notice_minutes: Annotated[int, Meta(ge=0, le=525_600)] = 60
    horizon_days: Annotated[int, Meta(ge=0, le=3660)] = 365
    max_bookings: Annotated[int, Meta(ge=1)] = 5
    draft_hours: Annotated[float, Meta(gt=0, le=8784)] = 24
    handoff_hours: Annotated[float, Meta(gt=0, le=8784)] = 24
    reminder_hours: Annotated[float, Meta(ge=0, le=8784)] = 24
    closed: Dates = ()
    services: Sequence[Service] = field(default=(), metadata={"of": Service})
    staff: Sequence[Staff] = field(default=(), metadata={"of": Staff})
    faq: Sequence[Faq] = field(default=(), metadata={"of": Faq})
    variables: dict[str, str | int | float] = field(default_factory=dict)
    messages: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        table = {plain_key(key): value for key, value in read_toml(Path(path)).items()}
        if isinstance(table.get("language_file"), str):
            table["language_file"] = str(Path(path).parent / table["language_file"])
        try:
            refuse_stray_keys("hours", table.get("hours"), _TOP_KEYS)  # or it would be "missing"
            for doubt in doubts_about_keys(table, _TOP_KEYS):
                log.warning("%s: %s", path, doubt)
            return _built(cls, table)
        except BookingError as error:
            raise BookingError(f"{path}: {error}") from None

    def __post_init__(self) -> None:
        for name in "hours", "variables", "messages":
            refuse_stray_keys(name, getattr(self, name), _TOP_KEYS)
        super().__post_init__()
        self.zone: ZoneInfo = zone_named(self.timezone)
        self.week: Week = parse_week(self.hours)
        own_file = Path(self.language_file) if self.language_file else None
        self.language: Language = load_language(self.locale, own_file)
        self.messages = {key.upper(): text for key, text in self.messages.items()}
        if not any(self.week):
            raise BookingError('hours: no day is open. Add mon-fri = "09:00-17:00" under [hours].')
        self._check_services_and_staff()
        self._check_wording()
        for doubt in self._doubts():
            log.warning("%s: %s", self.name, doubt)

    @cached_property
    def templates(self) -> dict[str, str]:
        return self.language.messages | self.messages

    def service(self, name: object) -> Service | None:
        return next((service for service in self.services if service.name == name), None)

    def person(self, name: object) -> Staff | None:
        return next((person for person in self.staff if person.name == name), None)

    def _check_services_and_staff(self) -> None:
        _refuse_repeats("services: the name", (" ".join(words(s.name)) for s in self.services))
        _refuse_repeats("staff: the name", (" ".join(words(p.name)) for p in self.staff))
        _refuse_repeats("staff: the id", (person.id for person in self.staff if person.id))
        names = {tuple(words(service.name)): service.name for service in self.services}
        for number, person in enumerate(self.staff, 1):
            for name in person.services or ():
                if tuple(words(name)) not in names:
                    raise _unknown(f"staff[{number}].services", "service", name, names.values())
            if person.services is not None:
                person.services = [names[tuple(words(name))] for name in person.services]
        if not self.staff or any(person.services is None for person in self.staff):
            return
        done = {name for person in self.staff for name in person.services or ()}
        for name in names.values():
            if name not in done:
                raise BookingError(f"services: nobody does {name!r}. Add it to someone's services.")

    def _check_wording(self) -> None:
        known = {*self.variables, *BUILT_IN_SLOTS}
        for key, text in self.templates.items():
            if key not in self.language.messages and key.lower() in _TOP_KEYS:
                raise BookingError(f"{key.lower()}: this is in [messages]. {TO_THE_TOP}")
            if key not in self.language.messages:
                raise _unknown("messages", "message", key, self.language.messages)
            own = self.language.parameters.get(key, ())
            templates.check(text, {*known, *own}, f"messages.{key}", any_slot=True)
        for number, entry in enumerate(self.faq, 1):
            templates.check(entry.answer, known, f"faq[{number}].answer", any_slot=True)

    def _doubts(self) -> Iterator[str]:
        """What is valid, but is probably not what the owner meant."""
        yield from doubts_about_zone(self.timezone, self.zone, self.language.region)
        yield from doubts_about_hours(self.hours)
        lengths = {s.name: s.duration_minutes or self.duration_minutes for s in self.services}
        yield from doubts_about_lengths(self.week, lengths or {"": self.duration_minutes})
        shortest = min(lengths.values(), default=self.duration_minutes)
        for number, person in enumerate(self.staff, 1):
            needed = min((lengths[name] for name in person.services or ()), default=shortest)
            doubts = [*doubts_about_hours(person.hours or {})]
            doubts += doubts_about_shifts(self.week, person.week, needed)
            yield from (f"staff[{number}].{doubt}" for doubt in doubts)
        if self.notice_minutes >= (self.horizon_days + 1) * MINUTES_A_DAY:
            yield "notice_minutes: it ends after horizon_days, so nothing can be booked. Lower it."


_TOP_KEYS = {spec.name for spec in fields(Business)}


def _built(kind: type[T], table: Mapping[str, Any]) -> T:
    specs = {spec.name: spec for spec in fields(kind)}  # type: ignore[arg-type]
    table = {plain_key(key): value for key, value in table.items()}
    for key in table:
        if key not in specs:
            refuse_if_misplaced(key, specs, _TOP_KEYS)
            raise _unknown(key, "key", key, specs)
    for key, spec in specs.items():
        if key not in table and spec.default is spec.default_factory is MISSING:
            raise BookingError(f"{key}: missing. Add it; `booking init` writes an example.")
    return kind(**table)


def _tables(kind: type[T], key: str, items: object) -> list[T]:
    if not isinstance(items, list | tuple) or not all(isinstance(i, dict | kind) for i in items):
        raise BookingError(f"{key}: expected a list of tables. Start each with [[{key}]].")
    if len(items) > LIMITS[key]:
        raise BookingError(
            f"{key}: {len(items):,} is over the limit of {LIMITS[key]:,}. List fewer."
        )
    built = []
    for number, item in enumerate(items, 1):
        try:
            built.append(item if isinstance(item, kind) else _built(kind, item))
        except BookingError as error:
            raise BookingError(f"{key}[{number}].{error}") from None
    return built


def _unknown(where: str, what: str, name: str, known: Collection[str]) -> BookingError:
    close = get_close_matches(name, list(known), 1)
    fix = f"Did you mean {close[0]!r}?" if close else f"Use one of: {', '.join(known) or '(none)'}."
    return BookingError(f"{where}: unknown {what} {name!r}. {fix}")


def _refuse_repeats(what: str, values: Iterable[str]) -> None:
    seen: set[str] = set()
    for value in values:
        if value in seen:
            raise BookingError(f"{what} {value!r} is used twice. Give each their own.")
        seen.add(value)
