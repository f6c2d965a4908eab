"""A visit: several appointments back to back. Pure.

In a draft, `service` and `name` are its first part, and `also` lists the others. Each of those has
a "service", a "name" or both, and whatever it leaves out is as in the part before. A null name is
yet to be asked for.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeVar

import msgspec

ALSO, COMPANION = "also", "companion"


class _Stored(Protocol):
    @property
    def id(self) -> int: ...
    @property
    def visit(self) -> str | None: ...


Row = TypeVar("Row", bound=_Stored)


class Guest(msgspec.Struct, frozen=True):
    name: str | None = None
    services: tuple[str | None, ...] = (None,)


def guests_in(slots: Mapping[str, Any]) -> list[Guest]:
    """Who a draft is for. Plain SQL can put anything in a slot, and that counts as not given."""
    guests = [Guest(_text(slots.get("name")), (_text(slots.get("service")),))]
    also = slots.get(ALSO)
    for part in also if isinstance(also, list) else ():
        if not isinstance(part, dict):
            continue
        last = guests[-1]
        service = _text(part.get("service")) or last.services[-1]
        if "name" in part:
            guests.append(Guest(_text(part["name"]), (service,)))
        else:
            guests[-1] = Guest(last.name, (*last.services, service))
    return guests


def also_for(guests: Sequence[Guest]) -> list[dict[str, str | None]]:
    """The value of `also` for these guests: every part but the first."""
    parts: list[dict[str, str | None]] = []
    before = None
    for guest in guests:
        for position, service in enumerate(guest.services):
            part: dict[str, str | None] = {}
            if position > 0 or service != before:
                part["service"] = service
            if position == 0:
                part["name"] = guest.name
            parts.append(part)
            before = service
    return parts[1:]


def visits_of(own: Iterable[Row]) -> list[list[Row]]:
    visits: dict[object, list[Row]] = {}
    for each in own:
        visits.setdefault(each.visit or each.id, []).append(each)
    return list(visits.values())


def visit_with(own: Iterable[Row], number: object) -> list[Row]:
    """The whole visit of which this appointment is a part."""
    return next((parts for parts in visits_of(own) if any(p.id == number for p in parts)), [])


def chosen_among(own: Sequence[Row], value: object) -> list[Row]:
    """Those that the slot `appointment` names or, while it is empty, the only visit."""
    if value is None:
        return list(own) if len(visits_of(own)) == 1 else []
    ids = value if isinstance(value, list) else [value]
    return [each for each in own if each.id in ids]


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None
