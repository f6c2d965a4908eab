"""A program that reads one calendar: a request as JSON in, busy periods or a problem as JSON out.

In a process of its own, an endless rule can be stopped, parsing holds up no turn, httpx's log of
addresses goes nowhere, and icalendar's cache cannot mix up two calendars' "Customized Time Zone".
"""

import json
import re
import sys
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import partial
from hashlib import sha256
from http.client import responses
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote
from zoneinfo import ZoneInfo

import httpx
from bs4 import UnicodeDammit

if TYPE_CHECKING or __package__:
    from booking.contrib.calendars import events
else:  # as a program, since importing `booking` would triple the time that it takes to start
    import events

MAX_MEGABYTES = 10
SILENCE_SECONDS = 20
_NOT_A_CALENDAR = "it is not a whole iCalendar file. Use the calendar's .ics export or iCal address"
# Office 365 answers 500 to whatever does not look like a browser that it knows.
_HEADERS = {"User-Agent": "Mozilla/5.0 (X11; Linux x86_64) Chrome/139.0.0.0 booking"}


class Unusable(Exception):
    """Says why, and never where: the address is a secret."""


def fetch(place: str) -> bytes:
    if not re.match(r"\w+://", place):
        try:
            with open(place, "rb") as file:
                return _limited(iter(partial(file.read, 2**16), b""))
        except OSError as error:
            raise Unusable(f"the file cannot be read ({error.strerror})") from None
    try:
        return _download(re.sub(r"(?i)^webcals?:", "https:", place))
    except httpx.TimeoutException:
        raise Unusable(f"the server was silent for {SILENCE_SECONDS} seconds") from None
    except (httpx.InvalidURL, httpx.UnsupportedProtocol):
        raise Unusable("the address is not a valid https, http or webcal one") from None
    except httpx.HTTPError as error:
        raise Unusable(f"it cannot be downloaded ({type(error).__name__})") from None


def _download(url: str) -> bytes:
    with httpx.stream(
        "GET", url, headers=_HEADERS, follow_redirects=True, timeout=SILENCE_SECONDS
    ) as response:
        if (status := response.status_code) != httpx.codes.OK:
            raise Unusable(f"the server answered {status} {responses.get(status, '')}".strip())
        return _limited(response.iter_bytes())


def _limited(chunks: Iterable[bytes]) -> bytes:
    data = bytearray()
    for chunk in chunks:
        data += chunk
        if len(data) > MAX_MEGABYTES * 2**20:
            raise Unusable(f"it is larger than the limit of {MAX_MEGABYTES} MB")
    return bytes(data)


def _unfolded(data: bytes) -> str:
    data = re.sub(rb"\r?\n[ \t]", b"", data)  # a fold may fall inside a character
    text = UnicodeDammit(data, user_encodings=["utf-8", "latin-1"]).unicode_markup or ""
    text = re.sub(r"\n[ \t]", "", re.sub(r"\r\n?", "\n", text))
    begun, ended = (len(re.findall(rf"(?im)^{mark}:VCALENDAR", text)) for mark in ("BEGIN", "END"))
    if not 0 < begun <= ended:  # half a calendar would free the other half
        raise Unusable(_NOT_A_CALENDAR)
    return re.sub(r"(?im)^((?:BEGIN|END):\w+)[ \t]+$", r"\1", text)


def answer(
    place: str, zone: str, first: float, last: float, own_uids: str, names: list[str], known: str
) -> dict[str, Any]:
    """Periods are in seconds since the epoch, cut to the span from `first` to `last`.

    A UID that ends in `own_uids` is left out. `names` are those of the calendar's person.
    If the answer would be the one whose digest is `known`, there is nothing else in it.
    """
    try:
        text = _unfolded(fetch(place))
    except Unusable as problem:
        return {"problem": str(problem)}
    found = [
        each
        for each in events.components(text)
        if not events.value(each[1], "UID").endswith(own_uids)
    ]
    heading = re.split(r"(?im)^BEGIN:(?!VCALENDAR)", text, maxsplit=1)[0]
    title = events.value(heading, "X-WR-CALNAME")
    # Not of the bytes: Google stamps each event with the time of the download.
    seen = [sorted(found), title, events.value(heading, "X-WR-TIMEZONE"), zone, first, last, names]
    if (digest := sha256(ascii(seen).encode()).hexdigest()) == known:
        return {"digest": digest}
    clues = f"{title} {events.value(heading, 'X-OWNER')} {unquote(place)}"
    owner = events.owner_of([lines for _, lines in found], clues, [*names, title])
    window = datetime.fromtimestamp(first, UTC), datetime.fromtimestamp(last, UTC)
    reading = events.Reading(heading, ZoneInfo(zone), window, owner)
    reading.add(found)
    cut = {(max(a.timestamp(), first), min(b.timestamp(), last)) for a, b in reading.periods}
    periods = sorted((start, end) for start, end in cut if start < end)
    return {"digest": digest, "periods": periods, "remarks": sorted(reading.remarks)}


if __name__ == "__main__":
    json.dump(answer(**json.load(sys.stdin)), sys.stdout)
