"""From a table of the file to a checked dataclass.

In TOML, a key added at the end of a file lands in its last table. `top` is always the keys that
belong above the first.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from dataclasses import MISSING, fields
from difflib import get_close_matches
from typing import Any, TypeVar

from booking.appointments.business.days import names_weekdays
from booking.appointments.business.values import converted
from booking.errors import BookingError
from booking.text import words

LIMITS = {"services": 2_000, "staff": 2_000, "faq": 20_000, "questions": 200}
TO_THE_TOP = "Move it above the first [table]."
_FAIR_VARIABLES = ("cancel_notice_hours", "waiting_list")  # released files may have them
T = TypeVar("T", bound="Checked")


class Checked:
    """Checks a dataclass against its annotations, whether it comes from a file or from code."""

    def __post_init__(self) -> None:
        specs = {spec.name: spec for spec in fields(self)}  # type: ignore[arg-type]
        for spec in specs.values():
            value = getattr(self, spec.name)
            if "of" in spec.metadata:
                value = _tables(spec.metadata["of"], spec.name, value, specs.keys())
            else:
                value = converted(spec.name, value, spec.type)
            setattr(self, spec.name, value)


def built(kind: type[T], table: Mapping[str, Any], top: Set[str]) -> T:
    specs = {spec.name: spec for spec in fields(kind)}  # type: ignore[arg-type]
    table = with_plain_keys(table)
    for key in table:
        if key not in specs:
            raise _misplaced(key, specs, top)
    for key, spec in specs.items():
        if key not in table and spec.default is spec.default_factory is MISSING:
            raise BookingError(f"{key}: missing. Add it; `booking init` writes an example.")
    return kind(**table)


def _tables(kind: type[T], key: str, items: object, top: Set[str]) -> list[T]:
    if not isinstance(items, list | tuple) or not all(isinstance(i, dict | kind) for i in items):
        raise BookingError(f"{key}: expected a list of tables. Start each with [[{key}]].")
    if len(items) > LIMITS[key]:
        raise BookingError(
            f"{key}: {len(items):,} is over the limit of {LIMITS[key]:,}. List fewer."
        )
    tables = []
    for number, item in enumerate(items, 1):
        try:
            tables.append(item if isinstance(item, kind) else built(kind, item, top))
        except BookingError as error:
            raise BookingError(f"{key}[{number}].{error}") from None
    return tables


def with_plain_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    return {plain_key(key): value for key, value in table.items()}


def plain_key(key: str) -> str:
    return "_".join(key.lower().replace("-", " ").split())


def _misplaced(key: str, known: Collection[str], top: Set[str]) -> BookingError:
    if key == "closed" and "days_off" in known:
        return BookingError(f"closed: a person has days_off. Is it the business's? {TO_THE_TOP}")
    if key == "staff" and "capacity" in known:
        return BookingError("staff: to say who does a service, list `services` in each [[staff]].")
    if key in top:
        return BookingError(f"{key}: this belongs at the top. {TO_THE_TOP}")
    if names_weekdays(key.replace("_", "-")):
        return BookingError(f"{key}: days belong under [hours], or in a person's hours.")
    return unknown(key, "key", key, known)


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


def unknown(where: str, what: str, name: str, known: Collection[str]) -> BookingError:
    close = get_close_matches(name, list(known), 1)
    fix = f"Did you mean {close[0]!r}?" if close else f"Use one of: {', '.join(known) or '(none)'}."
    return BookingError(f"{where}: unknown {what} {name!r}. {fix}")


def refuse_repeats(what: str, values: Iterable[str]) -> None:
    seen: set[str] = set()
    for value in values:
        if value in seen:
            raise BookingError(f"{what} {value!r} is used twice. Give each their own.")
        seen.add(value)


def spellings(names: Iterable[str]) -> dict[tuple[str, ...], str]:
    return {tuple(words(name)): name for name in names}


def as_listed(
    where: str, what: str, names: Iterable[str], listed: Mapping[tuple[str, ...], str]
) -> list[str]:
    """Names that refer to another table, as its `spellings` have them."""
    found = []
    for name in names:
        if (spelled := listed.get(tuple(words(name)))) is None:
            raise unknown(where, what, name, listed.values())
        found.append(spelled)
    return list(dict.fromkeys(found))
