"""Warnings about hours that are too short for what is to be booked in them."""

from collections.abc import Iterator, Mapping

from booking.appointments.business.days import WEEKDAYS
from booking.appointments.business.entries import Service
from booking.appointments.business.hours import Week, shared, written

_FIX = "Lengthen the hours, or lower duration_minutes."


def doubts_about_lengths(week: Week, lengths: Mapping[str, int]) -> Iterator[str]:
    """`lengths` are the minutes that each service takes."""
    shortest = min(lengths.values())
    if shortest < 5:
        yield f"duration_minutes: {shortest} is in minutes. For hours, write {shortest * 60}."
    for opens, closes in sorted({period for day in week for period in day}):
        if closes - opens < shortest:
            period = written(((opens, closes),))
            yield f"hours: {period} is too short for an appointment of {shortest} minutes. {_FIX}"
    longest = _longest_shared(week, week)
    for name, minutes in lengths.items():
        if minutes > longest >= shortest:
            yield f"services: {name!r} takes {minutes} minutes, and fits no opening. {_FIX}"


def doubts_about_shifts(week: Week, shifts: Week | None, needed: int) -> Iterator[str]:
    if shifts and any(shifts) and _longest_shared(week, shifts) < needed:
        yield f"hours: never in for {needed} minutes while the business is open. {_FIX}"


def doubts_about_service(week: Week, service: Service, minutes: int) -> Iterator[str]:
    own = service.timetable
    if own and not own.dated and _longest_shared(week, own.week) < minutes:
        yield f"hours: never offered for {minutes} minutes while the business is open. {_FIX}"
    for day, starts in enumerate(service.classes.week if service.classes else ()):
        for start, _ in starts:
            if not any(opens <= start <= closes - minutes for opens, closes in week[day]):
                when = f"{WEEKDAYS[day]} {written(((start, start + minutes),))}"
                yield f"starts: {when} is outside the opening hours, so it is not offered. {_FIX}"


def _longest_shared(week: Week, other: Week) -> int:
    """The most minutes on end for which both are open."""
    return max((last - first for day in map(shared, week, other) for first, last in day), default=0)
