"""The calendars that a business file names, and the busy time that each has now."""

import asyncio
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from subprocess import DEVNULL, PIPE

from booking import BookingError, Business
from booking.contrib import needs_extra

READ_SECONDS = 90
SOURCE_PREFIX = "calendars/"
_READER = Path(__file__).with_name("reader.py")


@dataclass(frozen=True)
class Feed:
    place: str = field(repr=False)
    staff: str | None
    label: str  # how reports name it
    owner: str  # how the sources of all this person's feeds begin

    @property
    def source(self) -> str:
        return self.owner + _digest(self.place)


def feeds_of(business: Business) -> list[Feed]:
    """The business's calendars. Raises if there are any, and the extra is missing."""
    feeds = list(_feeds(business))
    if feeds:
        with needs_extra("calendars"):
            import_module("booking.contrib.calendars.events")
            import_module("httpx")
    return feeds


def _feeds(business: Business) -> Iterator[Feed]:
    for number, place in enumerate(business.calendars, 1):
        yield Feed(place, None, f"Calendar {number} of the business", f"{SOURCE_PREFIX}all/")
    for person in business.staff:
        owner = f"{SOURCE_PREFIX}{_digest(person.id or person.name)}/"
        for number, place in enumerate(person.calendars, 1):
            yield Feed(place, person.name, f"Calendar {number} of {person.name}", owner)


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]


@dataclass(frozen=True)
class Copy:
    """What a calendar said when it was read."""

    digest: str
    periods: list[tuple[datetime, datetime, str | None]]
    remarks: list[tuple[str, str]]  # the kind, and the day


async def read(
    feed: Feed, business: Business, first: datetime, last: datetime, known: Copy | None
) -> Copy:
    """Between two moments. A `BookingError` says why it failed, and does not give its place."""
    from booking.contrib.ical import uid_suffix  # here, since it needs the extra

    person = business.person(feed.staff) or business
    request = {
        "place": feed.place,
        "zone": business.zone.key,
        "first": first.timestamp(),
        "last": last.timestamp(),
        "own_uids": uid_suffix(business),
        "names": [person.name, *person.aliases],
        "known": known.digest if known else "",
    }
    answer = json.loads(await _run_reader(json.dumps(request).encode()))
    if "problem" in answer:
        raise BookingError(answer["problem"])
    if known and answer["digest"] == known.digest:
        return known
    periods = [
        (datetime.fromtimestamp(start, UTC), datetime.fromtimestamp(end, UTC), feed.staff)
        for start, end in answer["periods"]
    ]
    return Copy(answer["digest"], periods, answer["remarks"])


async def _run_reader(request: bytes) -> bytes:
    """Run reader.py. An address is a secret, so it goes in by stdin, and stderr is discarded."""
    try:
        process = await asyncio.create_subprocess_exec(
            sys.executable, _READER, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
        )
    except OSError as error:
        raise BookingError(f"its reader cannot be started ({error.strerror})") from None
    try:
        async with asyncio.timeout(READ_SECONDS):
            output, _ = await process.communicate(request)
    except TimeoutError:
        raise BookingError(f"it takes more than {READ_SECONDS} seconds to read") from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()
    if process.returncode:
        raise BookingError(f"it cannot be read (its reader ended with {process.returncode})")
    return output
