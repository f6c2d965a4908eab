"""A host's own diary: what it must provide, and calls to it that name any mistake."""

import asyncio
from collections.abc import Iterable, Mapping
from datetime import datetime
from inspect import signature
from typing import Any, Protocol

from booking import BookingError, TryAgain
from booking.engine.flow import awaited

READ_SECONDS = 10
METHODS = {
    "free": "ctx, start, end",
    "book": "ctx, start",
    "upcoming": "ctx",
    "move": "ctx, id, start",
    "cancel": "ctx, id",
}


class Diary(Protocol):
    """Two methods book. With those of `FullDiary`, customers can list, move and cancel too."""

    async def free(self, ctx: Any, start: datetime, end: datetime, /) -> Iterable[datetime]:
        """The aware datetimes in [start, end) at which an appointment can begin."""

    async def book(self, ctx: Any, start: datetime, /) -> Any:
        """Return the new appointment's id, or raise `Taken`."""


class FullDiary(Diary, Protocol):
    async def upcoming(self, ctx: Any, /) -> Mapping[Any, datetime]:
        """The start of each of this customer's appointments, by its id."""

    async def move(self, ctx: Any, id: Any, start: datetime, /) -> object:
        """May raise `Taken`."""

    async def cancel(self, ctx: Any, id: Any, /) -> object: ...


def check(diary: object) -> None:
    if isinstance(diary, type):
        raise BookingError(f"calendar must be an instance: pass {diary.__name__}().")
    changes = hasattr(diary, "move") or hasattr(diary, "cancel")
    for name, parameters in METHODS.items():
        is_needed = name in ("free", "book") or (name == "upcoming" and changes)
        try:
            if is_needed or hasattr(diary, name):
                signature(getattr(diary, name)).bind(*parameters.split())
        except (AttributeError, TypeError):
            fix = f"async def {name}(self, {parameters})"
            raise BookingError(f"The calendar needs the method `{fix}`.") from None


async def call(diary: object, name: str, *arguments: object) -> Any:
    return await awaited(getattr(diary, name)(*arguments))


async def free(diary: object, ctx: Any, start: datetime, end: datetime) -> list[datetime]:
    starts = await _read(diary, "free", ctx, start, end)
    if not isinstance(starts, Iterable):
        raise BookingError(f"The calendar's free() must return a list, not {starts!r}.")
    starts = [_aware("free", each) for each in starts]
    for each in starts:
        if not start <= each < end:
            raise BookingError(
                f"The calendar's free() gave {each}, but was asked from {start} to {end}. Return "
                "only the times for which start <= time < end."
            )
        if each.second or each.microsecond:
            raise BookingError(f"The calendar's free() gave {each}. Return whole minutes.")
    return list(starts)


async def upcoming(diary: object, ctx: Any) -> dict[Any, datetime]:
    starts = await _read(diary, "upcoming", ctx)
    if not isinstance(starts, Mapping):
        raise BookingError("The calendar's upcoming() must return a dict, as in {id: start}.")
    return {id: _aware("upcoming", start) for id, start in starts.items()}


async def _read(diary: object, name: str, *arguments: object) -> Any:
    try:
        async with asyncio.timeout(READ_SECONDS):
            return await call(diary, name, *arguments)
    except TimeoutError as error:
        raise TryAgain(f"The calendar's {name}() did not answer in time.") from error
    except (TypeError, ValueError, AttributeError, LookupError) as error:
        # From a validator, these would only drop the slot that it was rechecking.
        raise BookingError(f"The calendar's {name}() failed with {error!r}.") from error


def _aware(name: str, start: object) -> datetime:
    if not isinstance(start, datetime) or start.utcoffset() is None:
        raise BookingError(
            f"The calendar's {name}() gave {start!r}. Return datetimes with a zone, as in "
            "datetime.combine(day, at, start.tzinfo) or naive.replace(tzinfo=UTC)."
        )
    return start
