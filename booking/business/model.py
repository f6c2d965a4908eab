"""The business file, validated. Every error names the key and the fix."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from datetime import date
from difflib import get_close_matches
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar
from zoneinfo import ZoneInfo, available_timezones

import msgspec
from msgspec import Meta

from booking.business.hours import MINUTES_A_DAY, Week, parse_week
from booking.errors import BookingError
from booking.files import read_toml
from booking.locales import Language, load_language, templates
from booking.text import storable, words

Name = Annotated[str, Meta(min_length=1, max_length=200)]
Minutes = Annotated[int, Meta(ge=1, le=MINUTES_A_DAY)]
Buffer = Annotated[int, Meta(ge=0, le=MINUTES_A_DAY)]
Hours = dict[str, str | list[str]]
BUILT_IN_SLOTS = ("service", "staff", "date", "time", "name")
T = TypeVar("T", bound="_Table")


class _Table:
    """Checks a dataclass against its annotations, whether it comes from a file or from code."""

    def __post_init__(self) -> None:
        for spec in fields(self):  # type: ignore[arg-type]
            value = getattr(self, spec.name)
            if "of" in spec.metadata:
                value = _tables(spec.metadata["of"], spec.name, value)
            else:
                value = _converted(spec.name, value, spec.type)
            setattr(self, spec.name, value)


@dataclass(kw_only=True)
class Service(_Table):
    name: Name
    duration_minutes: Minutes | None = None
    buffer_minutes: Buffer | None = None
    aliases: Sequence[Name] = ()


@dataclass(kw_only=True)
class Staff(_Table):
    name: Name
    id: Name | None = None
    aliases: Sequence[Name] = ()
    services: Sequence[Name] | None = None
    hours: Hours | None = None
    days_off: Sequence[date] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        self.week: Week | None = None if self.hours is None else parse_week(self.hours)


@dataclass(kw_only=True)
class Faq(_Table):
    triggers: Annotated[list[Name], Meta(min_length=1)]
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
    aliases: Sequence[Name] = ()
    duration_minutes: Minutes = 30
    buffer_minutes: Buffer = 0
    step_minutes: Minutes = 15
    notice_minutes: Annotated[int, Meta(ge=0, le=525_600)] = 60
    horizon_days: Annotated[int, Meta(ge=0, le=3660)] = 365
    max_bookings: Annotated[int, Meta(ge=1)] = 5
    draft_hours: Annotated[float, Meta(gt=0, le=8784)] = 24
    handoff_hours: Annotated[float, Meta(gt=0, le=8784)] = 24
    reminder_hours: Annotated[float, Meta(ge=0, le=8784)] = 24
    closed: Sequence[date] = ()
    services: Sequence[Service] = field(default=(), metadata={"of": Service})
    staff: Sequence[Staff] = field(default=(), metadata={"of": Staff})
    faq: Sequence[Faq] = field(default=(), metadata={"of": Faq})
    variables: dict[str, str | int | float] = field(default_factory=dict)
    messages: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        table = read_toml(Path(path))
        if isinstance(table.get("language_file"), str):
            table["language_file"] = str(Path(path).parent / table["language_file"])
        try:
            return _built(cls, table)
        except BookingError as error:
            raise BookingError(f"{path}: {error}") from None

    def __post_init__(self) -> None:
        for table in self.hours, self.variables, self.messages:
            _refuse_stray_keys(table)
        super().__post_init__()
        self.zone: ZoneInfo = _zone(self.timezone)
        self.week: Week = parse_week(self.hours)
        own_file = Path(self.language_file) if self.language_file else None
        self.language: Language = load_language(self.locale, own_file)
        self.messages = {key.upper(): text for key, text in self.messages.items()}
        if not any(self.week):
            raise BookingError('hours: no day is open. Add mon-fri = "09:00-17:00" under [hours].')
        self._check_services_and_staff()
        self._check_wording()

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
        for name in names.values() if self.staff else ():
            if not any(p.services is None or name in p.services for p in self.staff):
                raise BookingError(f"services: nobody does {name!r}. Add it to someone's services.")

    def _check_wording(self) -> None:
        known = {*self.variables, *BUILT_IN_SLOTS}
        for key, text in self.templates.items():
            if key not in self.language.messages:
                raise _unknown("messages", "message", key, self.language.messages)
            own = self.language.parameters.get(key, ())
            templates.check(text, {*known, *own}, f"messages.{key}", any_slot=True)
        for number, entry in enumerate(self.faq, 1):
            templates.check(entry.answer, known, f"faq[{number}].answer", any_slot=True)


def _built(kind: type[T], table: Mapping[str, Any]) -> T:
    specs = {spec.name: spec for spec in fields(kind)}  # type: ignore[arg-type]
    table = {key.strip().lower().replace("-", "_"): value for key, value in table.items()}
    for key in table.keys() - specs.keys():
        raise _unknown(key, "key", key, specs)
    for key, spec in specs.items():
        if key not in table and spec.default is spec.default_factory is MISSING:
            raise BookingError(f"{key}: missing. Add it; `booking init` writes an example.")
    return kind(**table)


def _tables(kind: type[T], key: str, items: object) -> list[T]:
    if not isinstance(items, list | tuple) or not all(isinstance(i, dict | kind) for i in items):
        raise BookingError(f"{key}: expected a list of tables. Start each with [[{key}]].")
    built = []
    for number, item in enumerate(items, 1):
        try:
            built.append(item if isinstance(item, kind) else _built(kind, item))
        except BookingError as error:
            raise BookingError(f"{key}[{number}].{error}") from None
    return built


def _converted(key: str, value: object, kind: Any) -> Any:
    try:
        return msgspec.convert(_trimmed(value), kind, strict=False)
    except msgspec.ValidationError as error:
        hint = "Write dates as [2027-01-31]" if kind == Sequence[date] else "Correct the value"
        raise BookingError(f"{key}: {error}, in {value!r}. {hint}.") from None


def _trimmed(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_trimmed(item) for item in value]
    return storable(value).strip() if isinstance(value, str) else value


def _refuse_stray_keys(table: object) -> None:
    """In TOML, a key that is added at the end of the file lands in the last table."""
    settings = {spec.name for spec in fields(Business) if "_" in spec.name or spec.name == "closed"}
    for key in settings & table.keys() if isinstance(table, dict) else ():
        raise BookingError(f"{key}: this belongs at the top. Move it above the first [table].")


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        zones = available_timezones()
    for zone in zones:
        if zone.lower() == name.lower().replace(" ", "_"):
            return ZoneInfo(zone)
    example = (*get_close_matches(name, zones, 1, 0.5), "Europe/London")[0]
    raise BookingError(f"timezone: unknown zone {name!r}. Use an IANA name, such as {example!r}.")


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
