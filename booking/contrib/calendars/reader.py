"""A program that reads one calendar: a request as JSON in, busy periods or a problem as JSON out.

In a process of its own, an endless rule can be stopped, parsing holds up no turn, httpx's log of
addresses goes nowhere, and icalendar's cache cannot mix up two calendars' "Customized Time Zone".
It imports nothing of `booking`, which would triple the time that it takes to start.
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from http.client import responses
from typing import Any
from zoneinfo import ZoneInfo

import httpx
import recurring_ical_events
from bs4 import UnicodeDammit
from icalendar import Calendar

MAX_MEGABYTES = 10
SILENCE_SECONDS = 20
_NOT_A_CALENDAR = "it is not a whole iCalendar file. Use the calendar's .ics export or iCal address"

Period = tuple[datetime, datetime]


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
    with httpx.stream("GET", url, follow_redirects=True, timeout=SILENCE_SECONDS) as response:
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


def busy_periods(data: bytes, zone: ZoneInfo, window: Period, own_uids: str) -> Iterator[Period]:
    """Days, and times without a zone, are in `zone`. A UID that ends in `own_uids` is left out."""
    for calendar in _calendars(data):
        series = defaultdict(list)
        for event in calendar.walk("VEVENT"):
            series[str(event.get("UID", id(event)))].append(event)
        for uid, events in series.items():
            if not uid.endswith(own_uids):
                yield from _series_periods(calendar, events, zone, window)
        for listing in calendar.walk("VFREEBUSY"):
            for period in _all(listing, "FREEBUSY"):
                if period.params.get("FBTYPE", "").upper() != "FREE":
                    yield _instant(period.start, zone), _instant(period.end, zone)


def _calendars(data: bytes) -> list[Any]:
    text = (UnicodeDammit(data, user_encodings=["utf-8", "latin-1"]).unicode_markup or "").strip()
    if not text.upper().endswith("END:VCALENDAR"):  # half a calendar would free the other half
        raise Unusable(_NOT_A_CALENDAR)
    try:
        calendars = Calendar.from_ical(text.encode(), multiple=True)
    except ValueError:
        raise Unusable(_NOT_A_CALENDAR) from None
    if not calendars:
        raise Unusable(_NOT_A_CALENDAR)
    return calendars


def _series_periods(
    calendar: Any, events: list[Any], zone: ZoneInfo, window: Period
) -> list[Period]:
    """One event, with its repeats and their exceptions."""
    owner = str(calendar.get("X-WR-CALNAME", ""))  # Google names a main calendar by its address
    if not any(_is_busy(event, owner) for event in events):
        return []
    alone = Calendar(calendar)  # only its properties, which may name a zone
    alone.subcomponents = events
    try:
        for event in events:
            _mend_or_refuse_rules(event)
        found = recurring_ical_events.of(alone).between(*window)
        periods = [_period(each, zone) for each in found if _is_busy(each, owner)]
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError):
        raise Unusable(f"{_named(events[0])} has dates that cannot be read") from None
    if periods:
        for event in events:
            _refuse_unknown_zones(event)
    return periods


def _is_busy(event: Any, owner: str) -> bool:
    frees = {"STATUS": "CANCELLED", "TRANSP": "TRANSPARENT", "X-MICROSOFT-CDO-BUSYSTATUS": "FREE"}
    if any(str(event.get(name, "")).upper() == value for name, value in frees.items()):
        return False
    theirs = [each for each in _all(event, "ATTENDEE") if each.lower() == f"mailto:{owner.lower()}"]
    return not any(each.params.get("PARTSTAT") == "DECLINED" for each in theirs)


def _mend_or_refuse_rules(event: Any) -> None:
    for rule in _all(event, "RRULE"):
        if rule["FREQ"][0] in ("SECONDLY", "MINUTELY") or len(rule.get("BYSECOND", ())) > 1:
            raise Unusable(f"{_named(event)} repeats by the minute or the second")
        if rule.get("INTERVAL", [1])[0] < 1:  # the library would never end
            raise ValueError
        start = event["DTSTART"].dt
        for until in rule.get("UNTIL", ()):
            # The library would stop at that day's midnight, before its repeat.
            if isinstance(start, datetime) and not isinstance(until, datetime):
                last = datetime.combine(until, time(23, 59, 59), start.tzinfo)
                rule["UNTIL"] = [last.astimezone(UTC) if start.tzinfo else last]


def _refuse_unknown_zones(event: Any) -> None:
    """The library reads such a time as one without a zone, which may be hours out."""
    for value in *_all(event, "DTSTART"), *_all(event, "DTEND"):
        if "TZID" in value.params and isinstance(value.dt, datetime) and not value.dt.tzinfo:
            zone = value.params["TZID"][:60]
            raise Unusable(f"{_named(event)} is in the unknown time zone {zone!r}")


def _period(event: Any, zone: ZoneInfo) -> Period:
    start, end = event["DTSTART"].dt, event["DTEND"].dt
    if start == end and not isinstance(start, datetime):
        end += timedelta(days=1)
    return _instant(start, zone), _instant(end, zone)


def _instant(moment: date, zone: ZoneInfo) -> datetime:
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _named(event: Any) -> str:
    """By its day, since its title is private."""
    starts = b"".join(each.to_ical() for each in _all(event, "DTSTART")).decode(errors="replace")
    day = re.match(r"(\d{4})(\d\d)(\d\d)", starts)
    return f"the event of {'-'.join(day.groups())}" if day else "an event"


def _all(component: Any, name: str) -> list[Any]:
    found = component.get(name, [])
    return found if isinstance(found, list) else [found]


def answer(place: str, zone: str, first: float, last: float, own_uids: str) -> dict[str, object]:
    """Periods are in seconds since the epoch, cut to the span from `first` to `last`."""
    window = datetime.fromtimestamp(first, UTC), datetime.fromtimestamp(last, UTC)
    try:
        found = list(busy_periods(fetch(place), ZoneInfo(zone), window, own_uids))
    except Unusable as problem:
        return {"problem": str(problem)}
    cut = {(max(start.timestamp(), first), min(end.timestamp(), last)) for start, end in found}
    return {"periods": sorted((start, end) for start, end in cut if start < end)}


if __name__ == "__main__":
    json.dump(answer(**json.load(sys.stdin)), sys.stdout)
