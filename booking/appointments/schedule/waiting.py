"""The waiting list's entries. Pure."""

from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo
from typing import Any

import msgspec

from booking import Appointment
from booking.db.link import Row
from booking.text import words

ALL_DAY = time.min, time(23, 59)


class Wish(msgspec.Struct, frozen=True):
    day: date
    earliest: time = ALL_DAY[0]
    latest: time = ALL_DAY[1]
    service: str | None = None
    staff: str | None = None
    name: str | None = None
    appointment: int | None = None  # the one that would move there, with its visit
    details: dict[str, Any] = {}  # answers to the business's questions, such as a phone number

    def holds(self, at: time) -> bool:
        return self.earliest <= at <= self.latest

    def is_settled_by(self, new: Appointment, zone: tzinfo) -> bool:
        """Whether they now have what they waited for, or nothing left to move."""
        if new.status == "cancelled":
            return new.id == self.appointment
        start = new.starts_at.astimezone(zone)
        if start.date() != self.day or not self.holds(start.time()):
            return False
        if self.staff not in (None, new.staff):
            return False
        if self.appointment:
            return new.id == self.appointment
        is_for_them = not (self.name and new.name) or words(self.name)[:1] == words(new.name)[:1]
        return is_for_them and self.service in (None, new.service)

    def proposal(self, at: time) -> dict[str, Any]:
        """The slots that would take the time."""
        slots = {"service": self.service, "staff": self.staff, "name": self.name}
        slots["appointment"] = f"id{self.appointment}" if self.appointment else None  # its visit
        slots |= {"date": self.day.isoformat(), "time": f"{at:%H:%M}"}
        return self.details | {slot: value for slot, value in slots.items() if value is not None}


@dataclass(frozen=True)
class Waiting:
    id: int
    customer_id: str
    wish: Wish
    created_at: datetime
    told_at: datetime | None  # of a time that is still free
    held_until: datetime | None  # until when that time is theirs alone


def entry_from(row: Row) -> Waiting:
    wish = msgspec.json.decode(row["wish"], type=Wish)
    times = row["created_at"], row["told_at"], row["held_until"]
    return Waiting(row["id"], row["customer_id"], wish, *times)
