"""What a message says: its clauses, each with its tags and values."""

from collections.abc import Iterable, Sequence
from datetime import date, time, timedelta
from typing import Any, Literal, TypeVar

import msgspec

T = TypeVar("T")
Period = tuple[date, date]
Window = tuple[time, time]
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
        return self.on == other and not self.bare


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
    is_deadline: bool = False  # the window says when to have finished: "I need it back by 10"
    wish: Wish | None = None
    # Counted from what is being discussed: "an hour later"; "half past".
    shift: timedelta | None = None
    minute: int | None = None
    # What a number would be as an hour, where nothing says that it is one: "make it 5".
    loose_hours: tuple[time, ...] = ()

    def __bool__(self) -> bool:
        return self is not _NO_TIME and self != _NO_TIME

    @property
    def is_wanted(self) -> bool:
        """It asks for some day or time, and does not merely rule one out."""
        return bool(msgspec.structs.replace(self, not_days=(), not_times=()))


_NO_TIME = When()


def together(whens: Sequence[When]) -> When:
    """What several clauses say between them."""
    if len(whens) == 1:
        return whens[0]
    times = unique(at for each in whens for at in each.times)
    return When(
        days=unique(day for each in whens for day in each.days),
        times=times,
        conflict=any(each.conflict for each in whens),
        not_days=unique(day for each in whens for day in each.not_days),
        not_times=unique(at for each in whens for at in each.not_times),
        period=overlap([each.period for each in whens if each.period]),
        window=overlap([each.window for each in whens if each.window]),
        is_deadline=any(each.is_deadline for each in whens),
        wish=None if times else next((each.wish for each in whens if each.wish), None),
        shift=next((each.shift for each in whens if each.shift), None),
        minute=next((each.minute for each in whens if each.minute), None),
        loose_hours=() if times else unique(at for each in whens for at in each.loose_hours),
    )


def hull(spans: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    return [(min(s[0] for s in spans), max(s[1] for s in spans))] if spans else []


def overlap(spans: list[tuple[Any, Any]]) -> tuple[Any, Any] | None:
    """What all the spans share. If nothing ("before 10 or after 4"), all that they cover."""
    if not spans:
        return None
    first, last = max(s[0] for s in spans), min(s[1] for s in spans)
    return (first, last) if first <= last else hull(spans)[0]


def unique(values: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(values))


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
    left: tuple[str, ...] = ()  # the words, as typed, that have no part to play
    unknown: tuple[str, ...] = ()  # those of them that are in neither lexicon nor glossary
    when: When = _NO_TIME
    position: int | None = None  # "the second one" is 1, and "the last one" is -1
    services: Named = Named()
    needs: tuple[str, ...] = ()  # the services that it describes without naming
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
    def is_plain(self) -> bool:
        return not self.left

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

    @property
    def unknown(self) -> list[str]:
        return [word for clause in self.clauses for word in clause.unknown]

    def has(self, *roles: str) -> bool:
        return any(clause.has(*roles) for clause in self.clauses)

    def is_only(self, *roles: str) -> bool:
        """Whether the message is one of these and nothing else, but for words such as "please"."""
        rest = [clause for clause in self.clauses if clause.only.isdisjoint(roles)]
        return len(rest) < len(self.clauses) and all("padding" in each.only for each in rest)
