"""What a message says: its clauses, each with its tags and values."""

from datetime import date, time, timedelta
from typing import Literal

import msgspec

from booking.reading.mention import Period, Window

Stance = Literal["yes", "ok", "no", "doubt"]
Wish = Literal["earliest", "latest", "earlier", "later"]


class Reading(msgspec.Struct, frozen=True):
    """What the public `read` returns. Dates and times are every reading, likeliest first."""

    dates: tuple[date, ...] = ()
    times: tuple[time, ...] = ()
    confirm: bool | None = None


class Day(msgspec.Struct, frozen=True):
    """A day as it was named. `on` counts from today; a `bare` one may count from another day.

    "Tuesday" is a bare "weekday", "the 5th" a bare "day", and "the Tuesday after" is "after".
    """

    on: date
    bare: Literal["weekday", "day", "after", "before"] | None = None

    def fits(self, other: date) -> bool:
        if self.bare == "weekday":
            return self.on.weekday() == other.weekday()
        if self.bare == "day":
            return self.on.day == other.day
        return self.on == other


class When(msgspec.Struct, frozen=True):
    """All that a clause says about days and times."""

    days: tuple[Day, ...] = ()
    times: tuple[time, ...] = ()
    # `days` holds several because a weekday contradicts its date, not because of an "or".
    conflict: bool = False
    # Ruled out or left behind: "not Tuesday", "from Tuesday to Friday".
    not_days: tuple[Day, ...] = ()
    not_times: tuple[time, ...] = ()
    # Both ends are included: "next week", "after the 5th"; "after 4", "en la tarde".
    period: Period | None = None
    window: Window | None = None
    wish: Wish | None = None
    # Counted from what is being discussed: "an hour later"; "half past".
    shift: timedelta | None = None
    minute: int | None = None
    # What a number would be as an hour, where nothing says that it is one: "make it 5".
    loose_hours: tuple[time, ...] = ()

    def __bool__(self) -> bool:
        return self != _NO_TIME

    @property
    def is_wanted(self) -> bool:
        """It asks for some day or time, and does not merely rule one out."""
        return bool(msgspec.structs.replace(self, not_days=(), not_times=()))


_NO_TIME = When()


class Named(msgspec.Struct, frozen=True):
    """Which of the business's services, or of its staff, a clause names."""

    wanted: tuple[str, ...] = ()
    ruled_out: tuple[str, ...] = ()
    stranger: str | None = None  # asked for in the place of one, but none of them

    def __bool__(self) -> bool:
        return bool(self.wanted or self.ruled_out)


class Listed(msgspec.Struct, frozen=True):
    """One entry in a list of people or services."""

    kind: Literal["person", "service"]
    names: tuple[str, ...]  # a person's, if given; every service that the words could mean
    is_added: bool = False  # to the service before it, and no alternative or correction


class Zone(msgspec.Struct, frozen=True):
    """A time zone as it was named. With no `names` it is unknown, and with several ambiguous."""

    typed: str
    names: tuple[str, ...] = ()
    # "EST"; "I'm in Lima"; "my time"; "your time".
    kind: Literal["named", "whereabouts", "theirs", "ours"] = "named"


class Trigger(msgspec.Struct, frozen=True):
    flow: str
    size: int
    is_hint: bool = False  # starts its flow only when none is open


class Clause(msgspec.Struct, frozen=True):
    text: str
    # The roles that its phrases play, apart from those that it denies ("don't cancel").
    tags: frozenset[str] = frozenset()
    denied: frozenset[str] = frozenset()
    # The roles that make up the whole of it, but for words such as "please".
    only: frozenset[str] = frozenset()
    stance: Stance | None = None
    asks: bool = False
    unknown: tuple[str, ...] = ()  # words that are in neither the lexicon nor the glossary
    is_plain: bool = False  # every word has a part to play, and not merely a place in the lexicon
    is_only_values: bool = False  # days, times or the customer's name, and nothing about them
    when: When = _NO_TIME
    position: int | None = None  # "the second one" is 1, and "the last one" is -1
    services: Named = Named()
    staff: Named = Named()
    listed: tuple[Listed, ...] = ()
    count: int = 0  # of people: "two cuts", "both of us"
    zone: Zone | None = None
    name: str | None = None
    # What could be a name but is not introduced as one, and what is said not to be the name.
    loose_name: str | None = None
    not_name: str | None = None
    triggers: tuple[Trigger, ...] = ()
    flows: tuple[str, ...] = ()  # called by their names or labels
    slots: tuple[str, ...] = ()  # likewise
    faq: tuple[int, ...] = ()

    def has(self, *roles: str) -> bool:
        return not self.tags.isdisjoint(roles)

    @property
    def has_values(self) -> bool:
        is_named = self.services or self.staff or self.name or self.listed
        return bool(self.when or is_named or self.count)


class Utterance(msgspec.Struct, frozen=True):
    """One message, read."""

    text: str
    clauses: tuple[Clause, ...] = ()
    refuses: bool = False  # as an answer to a summary, it is a no or asks for something else
    restated: tuple[str, str] | None = None  # the slot and the value in "the plate is AB 12"

    def has(self, *roles: str) -> bool:
        return any(clause.has(*roles) for clause in self.clauses)

    def is_only(self, *roles: str) -> bool:
        """Whether the message is one of these and nothing else, but for words such as "please"."""
        rest = [clause for clause in self.clauses if clause.only.isdisjoint(roles)]
        return len(rest) < len(self.clauses) and all("padding" in each.only for each in rest)
