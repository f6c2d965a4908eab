"""What one message says."""

from datetime import date, time, timedelta
from typing import Literal

import msgspec


class Reading(msgspec.Struct, frozen=True):
    """`dates`, `times` and `confirm` are public. The other fields serve the built-in steps."""

    dates: tuple[date, ...] = ()
    times: tuple[time, ...] = ()
    confirm: bool | None = None

    # A yes, provided that the dates, times and name it mentions are those already agreed.
    agrees: bool = False
    # `dates` holds several because a weekday contradicts its date, not because of an "or".
    conflict: bool = False
    # The one date was given as a bare "Tuesday" or "the 5th", so context may mean a later one.
    bare: Literal["weekday", "day"] | None = None
    # Values that are ruled out or left behind: "not Tuesday", "from Tuesday to Friday".
    rejected_dates: tuple[date, ...] = ()
    rejected_times: tuple[time, ...] = ()
    rejected_bare: Literal["weekday", "day"] | None = None
    # First and last day, both included: "next week", "in March", "after the 5th".
    period: tuple[date, date] | None = None
    # Earliest and latest start, both included: "after 4", "en la tarde", a lone "pm".
    window: tuple[time, time] | None = None
    # Counted from the day and time that are agreed, if any: "an hour later", "the week after".
    shift: timedelta | None = None
    wish: Literal["earliest", "latest", "earlier", "later"] | None = None
    # An index into the options on offer: "the second one" is 1 and "the last one" is -1.
    position: int | None = None
    name: str | None = None
    question: bool = False
    # The message changes an earlier answer, so it is no answer to a free-text question.
    correction: bool = False

    def rejected(self) -> "Reading":
        """What is ruled out, as a reading of its own."""
        return Reading(self.rejected_dates, self.rejected_times, bare=self.rejected_bare)

    def could_mean(self, day: date) -> bool:
        """Whether this day is named, or fits a bare "Tuesday" or "the 5th"."""
        if self.bare == "weekday":
            return self.dates[0].weekday() == day.weekday()
        return self.dates[0].day == day.day if self.bare else day in self.dates
