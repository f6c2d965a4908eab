"""Time zones as owners name them."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo, available_timezones

from booking.errors import BookingError
from booking.text import words

# Suggested, never assumed: most abbreviations belong to several places.
_OTHER_NAMES = {
    "Europe/London": "gmt|bst|uk|greenwich( mean)?|british|england|united kingdom|londres",
    "Europe/Madrid": "cest|central european|spain|espana|barcelona|valencia|sevilla|peninsula",
    "Atlantic/Canary": "canarias|canary islands",
    "America/New_York": "e[sd]?t|eastern|nyc|nueva york|boston|miami|washington|atlanta",
    "America/Chicago": "c[sd]?t|central|texas|houston|dallas",
    "America/Denver": "m[sd]?t|mountain",
    "America/Los_Angeles": "p[sd]?t|pacific|la|california|san francisco|seattle",
    "America/Mexico_City": "cdmx|df|cst|central|(ciudad de )?mexico( df)?|guadalajara|centro",
    "America/Argentina/Buenos_Aires": "art|argentina|caba",
    "America/Bogota": "cot|colombia|medellin",
    "America/Lima": "pet|peru",
    "America/Santiago": "clt|chile",
    "Asia/Kolkata": "ist|india|delhi|mumbai",
    "Australia/Sydney": "ae[sd]?t",
}
_KEEPS_ONE_OFFSET = re.compile(r"(Etc/)?(GMT([+-]?\d+)?|Greenwich)|EST|MST")


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        zones = sorted(available_timezones())
    for zone in zones:
        if zone.lower() == re.sub(r"\s*[/\\]\s*", "/", name.lower()).replace(" ", "_"):
            return ZoneInfo(zone)
    cities = {_place(zone): zone for zone in _countries()}
    if _place(name) in cities:
        return ZoneInfo(cities[_place(name)])
    close = [cities[city] for city in get_close_matches(_place(name), cities, 1, 0.75)]
    raise BookingError(f"timezone: unknown zone {name!r}. {_advice(_meant_by(name) or close)}")


def doubts_about_zone(name: str, zone: ZoneInfo, region: str) -> Iterator[str]:
    if words(name) != words(zone.key):
        yield f"timezone: {name!r} is read as {zone.key!r}. Write that, or the zone that you mean."
    if _KEEPS_ONE_OFFSET.fullmatch(zone.key):
        sign = ", and its sign is the reverse of UTC's" if re.search("[1-9]", zone.key) else ""
        yield f"timezone: {name!r} has no summer time{sign}. {_advice(_meant_by(name))}"
    is_in_the_us = zone.key.startswith("US/") or _countries().get(zone.key) == "US"
    if is_in_the_us and len(region) != 2:
        yield 'locale: it names no region, so 6/1 is 6 January. For June 1, set locale = "en-US".'


def _place(name: str) -> str:
    return " ".join(words(name.rpartition("/")[2]))


def _meant_by(name: str) -> list[str]:
    place = re.sub(r"( standard| daylight| summer)? time.*|^hora del? ", "", _place(name))
    return [zone for zone, names in _OTHER_NAMES.items() if re.fullmatch(names, place)]


def _advice(zones: list[str]) -> str:
    examples = " or ".join(map(repr, zones or ["Europe/Madrid", "America/Mexico_City"]))
    return f"Use the IANA name of a city that keeps your time, such as {examples}."


@cache
def _countries() -> dict[str, str]:
    """The code of each zone's country."""
    lines = files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return {row[2]: row[0] for row in rows}
