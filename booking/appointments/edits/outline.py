"""What is recorded of a business file, and what a comparison of two records says. Pure."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Self

import msgspec

from booking import BookingError
from booking.appointments.business import Business
from booking.appointments.business.model import NO_ID, id_in
from booking.text import words

Names = dict[str, list[str]]  # each with its aliases


class Outline(msgspec.Struct):
    name: str
    zone: str
    file: str | None = None
    address: str | None = None
    services: Names = {}
    staff: Names = {}
    staff_ids: dict[str, str] = {}
    rules: str = ""  # a digest of all that decides whether a booking fits

    @classmethod
    def of(cls, business: Business) -> Self:
        days_off = [business.closed, *(person.days_off for person in business.staff)]
        rules = [business.hours, business.resources, business.services, business.staff]
        rules += [sorted(getattr(days, "yearly", ())) for days in days_off]
        address = business.variables.get("address")
        return cls(
            name=business.name,
            zone=business.zone.key,
            file=str(business.file) if business.file else None,
            address=None if address is None else str(address),
            services={each.name: list(each.aliases) for each in business.services},
            staff={each.name: list(each.aliases) for each in business.staff},
            staff_ids={each.name: each.id for each in business.staff if each.id},
            rules=sha256(repr([business.closed, *rules]).encode()).hexdigest(),
        )


def decoded(text: str) -> Outline:
    return msgspec.json.decode(text, type=Outline)


def is_stranger(business: Business, old: Outline, new: Outline) -> bool:
    """Whether a file with the recorded id may be another business's."""
    if words(old.name) in map(words, [business.name, *business.aliases]):
        return False
    before, after = {*old.services, *old.staff}, {*new.services, *new.staff}
    shares_nothing = bool(before or after) and not before & after
    return business.id == NO_ID or shares_nothing or _is_in_use(old, business.id, new)


def is_same_shop(old_id: str, old: Outline, new: Outline) -> bool:
    """Whether a file with a new id may be the one that was recorded under `old_id`."""
    if _is_in_use(old, old_id, new):
        return False
    is_same_name = words(old.name) == words(new.name)
    is_same_team = bool(old.staff.keys() & new.staff.keys())
    if old.file and old.file == new.file and (is_same_name or is_same_team):
        return True
    if old.zone != new.zone or (old.address and new.address and old.address != new.address):
        return False
    if is_same_name:
        return is_same_team or not (old.staff and new.staff)
    return is_same_team and old.rules == new.rules


def _is_in_use(old: Outline, old_id: str, new: Outline) -> bool:
    """Whether the recorded file still stands beside this one, with the id that it had."""
    with suppress(BookingError):
        return old.file not in (None, new.file) and id_in(Path(str(old.file))) == old_id
    return False


def renames(old: Names, new: Names) -> dict[str, str]:
    """Each name that has gone, with the one that only respells it or has taken it as an alias."""
    heirs = {
        tuple(words(spelling)): name
        for name, aliases in new.items()
        for spelling in (name, *aliases)
        if spelling == name or spelling not in old.get(name, ())
    }
    gone = {name: tuple(words(name)) for name in old.keys() - new.keys()}
    return {name: heirs[spelling] for name, spelling in gone.items() if spelling in heirs}


def staff_renames(old: Outline, new: Outline) -> dict[str, str]:
    named = {id: name for name, id in new.staff_ids.items()}
    by_id = {name: named[id] for name, id in old.staff_ids.items() if named.get(id, name) != name}
    return renames(old.staff, new.staff) | by_id
