"""A missing optional package gives the command that installs it."""

from collections.abc import Iterator
from contextlib import contextmanager

from booking import BookingError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an extra's packages in this."""
    try:
        yield
    except ImportError as error:
        raise BookingError(
            f"This needs the {extra!r} extra ({error.name} is missing). "
            f'In a clone of booking, run: pip install ".[{extra}]"'
        ) from None
