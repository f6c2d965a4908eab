"""`{variables}` in messages. One pass, so a value that holds braces stays text."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache

from booking.errors import BookingError

OF_A_BUSINESS = ("business", "today", "hours")  # variables that it need not define
_FIELD = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")


def render(template: str, value_of: Callable[[str], str]) -> str:
    return "".join([value_of(part) if is_name else part for part, is_name in _parts(template)])


@lru_cache(maxsize=1024)
def _parts(template: str) -> list[tuple[str, bool]]:
    """Its text and its variables' names, in order."""
    parts, at = [], 0
    for match in _FIELD.finditer(template):
        field = (match[0][0], False) if match[1] is None else (match[1], True)
        parts += [(template[at : match.start()], False), field]
        at = match.end()
    return [*parts, (template[at:], False)]


def fields(template: str) -> list[str]:
    return [part for part, is_name in _parts(template) if is_name]


def check(template: str, known: Collection[str], where: str, *, any_slot: bool = False) -> None:
    """Refuse a variable that could never be resolved. The store's keys cannot be known ahead."""
    open_ended = ("store.", "slots.") if any_slot else ("store.",)
    for name in fields(template):
        if name not in known and not name.startswith(open_ended):
            names = ", ".join(sorted(known))
            fix = (
                "Pass Bot(..., timezone=...)" if name == "today" else "Define it under [variables]"
            )
            raise BookingError(
                f"{where}: unknown variable {{{name}}}. {fix}, "
                f"write {{{{ }}}} for plain braces, or use one of: {names}."
            )
