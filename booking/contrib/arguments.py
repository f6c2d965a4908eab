"""What a page or an agent may pass to a function is what its signature says."""

from collections.abc import Callable
from inspect import signature

import msgspec


def arguments_of(function: Callable[..., object]) -> type[msgspec.Struct]:
    """A struct of its parameters, to decode them into. The first is left to the caller."""
    _, *parameters = signature(function).parameters.values()
    fields = [
        (
            each.name,
            each.annotation,
            msgspec.NODEFAULT if each.default is each.empty else each.default,
        )
        for each in parameters
    ]
    return msgspec.defstruct("Arguments", fields, kw_only=True, forbid_unknown_fields=True)
