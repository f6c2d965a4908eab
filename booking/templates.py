"""`{variables}` in messages. One pass, so a value that holds braces stays text."""

import re
from collections.abc import Callable, Collection

from booking.errors import BookingError

BUILT_IN = ("business", "today", "hours")
_FIELD = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")


def render(template: str, value_of: Callable[[str], str]) -> str:
    return _FIELD.sub(lambda m: m[0][0] if m[1] is None else value_of(m[1]), template)


def fields(template: str) -> list[str]:
    return [match[1] for match in _FIELD.finditer(template) if match[1] is not None]


def check(template: str, known: Collection[str], where: str, *, any_slot: bool = False) -> None:
    """Refuse a variable that could never be resolved. The store's keys cannot be known ahead."""
    open_ended = ("store.", "slots.") if any_slot else ("store.",)
    for name in fields(template):
        if name not in known and name not in BUILT_IN and not name.startswith(open_ended):
            names = ", ".join(sorted({*known, *BUILT_IN}))
            raise BookingError(
                f"{where}: unknown variable {{{name}}}. Define it under [variables], "
                f"write {{{{ }}}} for plain braces, or use one of: {names}."
            )
