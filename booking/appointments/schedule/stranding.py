"""Why the business file, as it is now, does not allow a stored appointment. Pure."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from booking import Appointment
from booking.appointments.business import Business, Service, Staff, does
from booking.appointments.schedule.availability import class_starts, minutes_left
from booking.appointments.schedule.minutes import day_in
from booking.appointments.schedule.request import end_of_buffer, in_order

REASONS = {
    "clock": "the new time zone puts it at another time of day",
    "service": "its service is no longer in the file",
    "person": "its person is no longer in the file",
    "closed": "the business is closed that day",
    "class": "no such class starts then",
    "hours": "it is outside the hours",
    "off": "its person is not in, or no longer does that service",
    "room": "a room or other resource that it needs is gone or taken",
    "full": "its class has more bookings than places",
}


def misfits(business: Business, row: Appointment) -> Iterator[str]:
    """The reasons that need no other appointment to be seen, the gravest first."""
    service, person = business.service(row.service), business.person(row.staff, row.staff_id)
    if row.stranded == "clock":  # which only the desk can put right
        yield "clock"
    if row.service and not service:
        yield "service"
    if row.staff and not person:
        yield "person"
    if row.status == "booked":
        yield from _against_the_hours(business, row, service, person)
    taken = set(_stored_needs(row))
    has_another = service and set(service.needs) - taken
    if taken - business.resources.keys() and not has_another:
        yield "room"


def stranding(business: Business, rows: Sequence[Appointment]) -> dict[int, str]:
    """The first reason that the desk has not overruled, for each row that has one."""
    rows = sorted(rows, key=in_order)
    reasons = {row.id: list(misfits(business, row)) for row in rows}
    for reason, surplus in ("room", _without_a_resource), ("full", _without_a_place):
        for row in surplus(business, rows):
            reasons[row.id].append(reason)
    return {
        row.id: standing[0]
        for row in rows
        if (standing := [each for each in reasons[row.id] if each not in overruled(row)])
    }


def overruled(row: Appointment) -> list[str]:
    return (row.kept or "").split()


def _against_the_hours(
    business: Business, row: Appointment, service: Service | None, person: Staff | None
) -> Iterator[str]:
    day = row.starts_at.astimezone(business.zone).date()
    midnight, _, clock = day_in(business.zone, day)
    start = (int(row.starts_at.timestamp()) - midnight) // 60
    length = (row.ends_at - row.starts_at) // timedelta(minutes=1)
    if not business.hours_on(day):
        yield "closed"
    is_class = service and (row.capacity or service.classes)
    if service and is_class and start not in class_starts(service, day, clock):
        yield "class"
    if minutes_left(business.hours_on(day, None, service), start, clock) < length:
        yield "hours"
    is_in = minutes_left(business.hours_on(day, person), start, clock) >= length
    if person and not (is_in and does(person, service)):
        yield "off"


def _without_a_place(business: Business, rows: Iterable[Appointment]) -> Iterator[Appointment]:
    """Those who booked first keep theirs."""
    taken: dict[object, int] = defaultdict(int)
    for row in rows:
        if row.capacity and (service := business.service(row.service)) and service.capacity:
            taken[_session(row)] += 1
            if taken[_session(row)] > service.capacity:
                yield row


def _without_a_resource(business: Business, rows: Iterable[Appointment]) -> Iterator[Appointment]:
    """Those that start first keep theirs."""
    in_use: dict[str, dict[object, datetime]] = defaultdict(dict)  # by whom, and until when
    for row in rows:
        service = business.service(row.service)
        needs = {*_stored_needs(row), *(service.needs if service else ())}
        for name in needs & business.resources.keys():
            users = {user: end for user, end in in_use[name].items() if end > row.starts_at}
            in_use[name] = users
            if _session(row) in users or len(users) < business.resources[name]:
                users[_session(row)] = end_of_buffer(row)
            else:
                yield row


def _session(row: Appointment) -> object:
    """The places of one class share it."""
    return (row.service, row.starts_at) if row.capacity else row.id


def _stored_needs(row: Appointment) -> Iterable[str]:
    return row.needs if isinstance(row.needs, dict) else ()
