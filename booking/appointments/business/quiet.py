"""The hours in which a customer is sent no reminder and no offer."""

from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from booking.appointments.business.days import RANGE
from booking.appointments.business.hours import MINUTES_A_DAY, starts_in
from booking.errors import BookingError

LONGEST = timedelta(hours=18)  # so that "9-8" is not taken for 09:00


class Night(NamedTuple):
    start: datetime
    end: datetime


class QuietHours(NamedTuple):
    first: time
    end: time

    @property
    def length(self) -> timedelta:
        minutes = (self.end.hour - self.first.hour) * 60 + self.end.minute - self.first.minute
        return timedelta(minutes=minutes % MINUTES_A_DAY)

    def next_after(self, now: datetime, zone: tzinfo) -> Night:
        """The one that has begun by `now`, or else the next."""
        local = now.astimezone(zone)
        last_day = local.date() + timedelta(local.time() >= self.end)
        first_day = last_day - timedelta(self.first > self.end)
        start = datetime.combine(first_day, self.first, zone)
        end = datetime.combine(last_day, self.end, zone)
        return Night(start.astimezone(UTC), end.astimezone(UTC))


def quiet_hours_in(text: str | bool) -> QuietHours | None:
    if text is False or str(text).strip().lower() in ("", "none", "no", "off"):
        return None
    advice = BookingError(
        f'quiet_hours: {text!r} is not clearly a night. Write "21:00-08:00", "9pm-8am" or "none".'
    )
    ends = RANGE.split(str(text).replace("24:00", "00:00"))
    try:
        [(first, _)], [(end, _)] = (starts_in(each) for each in ends)
    except (BookingError, ValueError):
        raise advice from None
    quiet = QuietHours(time(*divmod(first, 60)), time(*divmod(end, 60)))
    if not timedelta(0) < quiet.length <= LONGEST:
        raise advice
    return quiet
