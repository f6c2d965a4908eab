"""A set of minutes in one integer: bit n is the nth real minute after a day's midnight. Pure.

`&`, `|` and `~` combine whole days at once, and `>> n` moves a set n minutes earlier.
"""

from bisect import bisect_left
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from booking.appointments.business.hours import MINUTES_A_DAY

Minutes = int
_MINUTE = timedelta(minutes=1)


def span(first: int, end: int) -> Minutes:
    """From `first` up to, but without, `end`."""
    return (1 << end) - (1 << first) if first < end else 0


def running_into(taken: Minutes, length: int) -> Minutes:
    """The starts from which `length` minutes would touch a taken one."""
    covered = 1
    while covered * 2 < length:
        taken |= taken >> covered
        covered *= 2
    return taken | (taken >> (length - covered))


class Clock(NamedTuple):
    """How a day's wall time runs. All days on which the clocks do not change share one value."""

    jump: int = 0  # minutes forward, or back if negative
    changed_by: int = 0  # the first wall minute after those that are skipped or repeated

    def skips(self, wall: int) -> bool:
        return self.changed_by - self.jump <= wall < self.changed_by

    def real(self, wall: int) -> int:
        """Minutes since midnight. A skipped time falls at the moment when the clocks jump."""
        if self.skips(wall):
            return self.changed_by - self.jump
        return wall if wall < self.changed_by else wall - self.jump


class Day(NamedTuple):
    midnight: int  # in seconds since the epoch
    end: int
    clock: Clock


@lru_cache(maxsize=4096)
def day_in(zone: ZoneInfo, day: date) -> Day:
    midnight = datetime.combine(day, time(), zone)
    start = int(midnight.timestamp())

    def lead(wall: int) -> int:
        """By how many minutes the wall clock is then ahead of the time that has passed."""
        return wall - (int((midnight + wall * _MINUTE).timestamp()) - start) // 60

    clock = Clock()
    if jump := lead(MINUTES_A_DAY):
        changed_by = bisect_left(range(MINUTES_A_DAY), True, key=lambda wall: lead(wall) != 0)
        clock = Clock(jump, changed_by)
    return Day(start, start + clock.real(MINUTES_A_DAY) * 60, clock)
