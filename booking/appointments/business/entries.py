"""What the business file lists: services, staff, questions and answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from msgspec import Meta

from booking.appointments.business.hours import MINUTES_A_DAY, Week
from booking.appointments.business.tables import Checked, refuse_repeats
from booking.appointments.business.timetable import class_times, is_dated, opening_hours
from booking.appointments.business.values import Dates, Hours, Name, Names, Triggers
from booking.errors import BookingError

Minutes = Annotated[int, Meta(ge=1, le=MINUTES_A_DAY)]
Buffer = Annotated[int, Meta(ge=0, le=MINUTES_A_DAY)]
Count = Annotated[int, Meta(ge=1, le=100_000)]
Text = Annotated[str, Meta(min_length=1)]
_ALWAYS: Week = (((0, MINUTES_A_DAY),),) * 7


@dataclass(kw_only=True)
class Service(Checked):
    name: Name
    duration_minutes: Minutes | None = None
    buffer_minutes: Buffer | None = None
    aliases: Names = ()
    price: str | None = None
    description: str | None = None
    hours: Hours | None = None
    needs: Names = ()
    capacity: Count | None = None
    starts: Hours | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.read_hours()
        self.classes = class_times(self.starts) if self.starts else None
        if self.capacity and not self.classes:
            raise BookingError('starts: missing. A class needs it, as in { tue = "18:00" }.')
        if self.classes and not self.capacity:
            raise BookingError("capacity: missing. Say how many customers the class takes.")

    def read_hours(self, within: Week = ()) -> None:
        self.timetable = None if self.hours is None else opening_hours(self.hours, within)


@dataclass(kw_only=True)
class Staff(Checked):
    name: Name
    id: Name | None = None
    aliases: Names = ()
    services: Names | None = None
    hours: Hours | None = None
    days_off: Dates = ()
    calendars: Sequence[Text] = field(default=(), repr=False)  # an address may be a secret

    def __post_init__(self) -> None:
        super().__post_init__()
        self.read_hours()

    def read_hours(self, within: Week = ()) -> None:
        self.timetable = None if self.hours is None else opening_hours(self.hours, within)
        if self.timetable and self.hours and all(map(is_dated, self.hours)):
            self.timetable = replace(self.timetable, week=_ALWAYS)  # in as usual on other days
        self.week: Week | None = self.timetable.week if self.timetable else None


def does(person: Staff | None, service: Service | None) -> bool:
    return not person or not service or person.services is None or service.name in person.services


def now_called(name: object, among: Sequence[Service | Staff]) -> object:
    """A name in a draft may have become an alias since."""
    if any(each.name == name for each in among):
        return name
    heirs = [each.name for each in among if name in each.aliases]
    return heirs[0] if len(heirs) == 1 else name


def name_of(person: Staff | None) -> str | None:
    return person.name if person else None


@dataclass(kw_only=True)
class Question(Checked):
    slot: Name
    ask: Text
    kind: Literal["text", "phone", "email", "number", "yes_no", "choice"] = "text"
    choices: Names = ()
    services: Names | None = None
    remember: bool = False
    label: Name | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.slot.isidentifier() or self.slot.startswith("_"):
            raise BookingError(f"slot: {self.slot!r} is not one word. Write it like first_visit.")
        if self.choices and self.kind == "text":
            self.kind = "choice"
        if self.kind == "choice" and len(self.choices) < 2:
            raise BookingError('choices: list at least two, as in ["Short", "Long"].')
        if self.choices and self.kind != "choice":
            raise BookingError(f'choices: a {self.kind} question has none. Use kind = "choice".')
        refuse_repeats("choices: the choice", (choice.casefold() for choice in self.choices))


@dataclass(kw_only=True)
class Faq(Checked):
    triggers: Triggers
    answer: Text
