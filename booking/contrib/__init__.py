"""Optional parts, built on the public API. The core never imports them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import signature

import msgspec

from booking import BookingError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Around the imports of an extra's packages: a missing one gives the command to install it."""
    try:
        yield
    except ImportError as error:
        raise BookingError(
            f"This needs the {extra!r} extra ({error.name} is missing). "
            f'In a clone of booking, run: pip install ".[{extra}]"'
        ) from None


def arguments_of(function: Callable[..., object]) -> type[msgspec.Struct]:
    """What a page or an agent may pass to it, to decode into: all its parameters but the first."""
    _, *parameters = signature(function).parameters.values()
    defaults = {each.name: each.default for each in parameters if each.default is not each.empty}
    fields = [(p.name, p.annotation, defaults.get(p.name, msgspec.NODEFAULT)) for p in parameters]
    return msgspec.defstruct("Arguments", fields, kw_only=True, forbid_unknown_fields=True)
