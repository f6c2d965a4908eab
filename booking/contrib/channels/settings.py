"""A channel's settings, read from the environment."""

import os
from dataclasses import MISSING, fields
from typing import TYPE_CHECKING, Any, TypeVar

from booking import BookingError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Settings = TypeVar("Settings", bound="DataclassInstance")


def from_environment(kind: type[Settings], prefix: str) -> Settings:
    """Each field comes from the variable that is `prefix` and its name in capitals."""
    given: dict[str, Any] = {}
    for each in fields(kind):
        variable = prefix + each.name.upper()
        if value := os.environ.get(variable, "").strip():
            given[each.name] = _number(variable, value) if each.type is int else value
        elif each.default is MISSING:
            raise BookingError(f"Set {variable}. docs/channels.md says where to find it.")
    return kind(**given)


def _number(variable: str, value: str) -> int:
    if not value.isdecimal() or len(value) > 5 or int(value) > 65535:
        raise BookingError(f"{variable} must be a whole number up to 65535, not {value!r}.")
    return int(value)
