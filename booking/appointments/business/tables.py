"""From a table of the file to a checked dataclass. `top` is the keys of the file itself."""

from collections.abc import Collection, Iterable, Mapping, Set
from dataclasses import MISSING, fields
from difflib import get_close_matches
from typing import Any, TypeVar

from booking.appointments.business.placement import plain_key, refuse_if_misplaced
from booking.appointments.business.values import converted
from booking.errors import BookingError
from booking.text import words

LIMITS = {"services": 2_000, "staff": 2_000, "faq": 20_000, "questions": 200}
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
    table = {plain_key(key): value for key, value in table.items()}
    for key in table:
        if key not in specs:
            refuse_if_misplaced(key, specs, top)
            raise unknown(key, "key", key, specs)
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
