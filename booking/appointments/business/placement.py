"""Keys under the wrong table. In TOML, a key added at the end of a file lands in the last one.

`top` is always the keys that belong above the first table.
"""

from collections.abc import Collection, Iterator, Mapping, Set
from typing import Any

from booking.appointments.business.days import names_weekdays
from booking.errors import BookingError

TO_THE_TOP = "Move it above the first [table]."
_FAIR_VARIABLES = ("cancel_notice_hours", "waiting_list")  # released files may have them


def plain_key(key: str) -> str:
    return "_".join(key.lower().replace("-", " ").split())


def refuse_if_misplaced(key: str, known: Collection[str], top: Set[str]) -> None:
    """For a key that its table does not know."""
    if key == "closed" and "days_off" in known:
        raise BookingError(f"closed: a person has days_off. Is it the business's? {TO_THE_TOP}")
    if key in top:
        raise BookingError(f"{key}: this belongs at the top. {TO_THE_TOP}")
    if names_weekdays(key.replace("_", "-")):
        raise BookingError(f"{key}: days belong under [hours], or in a person's hours.")


def refuse_stray_keys(name: str, table: object, top: Set[str]) -> None:
    if not isinstance(table, dict):
        return
    for key in sorted(table.keys() & top):
        if name == "variables" and key in _FAIR_VARIABLES:
            continue
        if name == "hours" or "_" in key or key == "closed":  # others may name a variable
            raise BookingError(f"{key}: this belongs at the top, not in [{name}]. {TO_THE_TOP}")


def doubts_about_keys(file: Mapping[str, Any], top: Set[str]) -> Iterator[str]:
    """Keys that a table of free names allows, but that look meant for another."""
    for name in "variables", "settings":
        table = file.get(name)
        for key in table if isinstance(table, dict) else ():
            if plain_key(key) in top and plain_key(key) not in file:
                yield f"{key}: in [{name}] it sets nothing. Should it? {TO_THE_TOP}"
            elif len(key) > 2 and names_weekdays(key):
                yield f"{key}: in [{name}] it opens no day. Should it? Move it under [hours]."
