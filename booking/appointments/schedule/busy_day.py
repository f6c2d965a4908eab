"""What is taken on one day: people's time, resources, and places in classes. Pure."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any

import msgspec

from booking.appointments.business import Business, Service, Staff, does, name_of
from booking.appointments.schedule.availability import class_starts, minutes_left
from booking.appointments.schedule.minutes import Minutes, day_in, span
from booking.appointments.schedule.request import People, job_of

Holder = str | None  # a person's name, or EVERYONE
EVERYONE = None
OUTSIDE = 0  # the id of all outside busy time, which no appointment has
OFFERED = -1  # and of all time that is held for someone on the waiting list
_REACH = 2 * 24 * 3600  # the longest appointment, with the longest buffer


class Busy(msgspec.Struct, array_like=True, gc=False):
    """Time that is taken, buffer included, in seconds since the epoch."""

    id: int
    staff: str | None
    staff_id: str | None
    start: int
    end: int
    is_booking: int = 0
    service: str | None = None
    capacity: Any = None  # set on a place in a class
    needs: Any = None  # the resources that it took when it was written


class Roster:
    """Whose time a stored row takes, and which resources."""

    def __init__(self, business: Business) -> None:
        self.business = business
        self.longest_buffer = max(business.buffer_of(each) for each in [None, *business.services])
        self._names = {person.name for person in business.staff}
        self._by_id = {person.id: person.name for person in business.staff if person.id}
        self._needs = {service.name: service.needs for service in business.services}
        self.people: People = [*business.staff] or [None]
        self._teachers = {
            service.name: [p for p in self.people if does(p, service)]
            for service in business.services
            if service.classes
        }
        classes = [service for service in business.services if service.classes]
        # A class that few can teach gets its teacher first.
        self.classes = sorted(classes, key=lambda service: len(self.teachers(service)))

    def holders(self, staff: str | None, staff_id: str | None) -> set[Holder]:
        """Whose time a row takes. Everyone's, if its person is not in today's file."""
        known: set[Holder] = {staff, self._by_id.get(staff_id or "")} & self._names
        return known or {EVERYONE}

    def outside_holders(self, staff: str | None, staff_id: str | None) -> set[Holder]:
        """Whose time outside busy time takes. Nobody's, if its person has left."""
        return self.holders(staff, staff_id) - {EVERYONE} if staff else {EVERYONE}

    def counted(self, rows: Iterable[Busy], ignored: Collection[int]) -> list[Busy]:
        """The rows that take someone's time, less those with an ignored id."""
        return [
            row
            for row in rows
            if row.id not in ignored
            if row.id != OUTSIDE or self.outside_holders(row.staff, row.staff_id)
        ]

    def resources(self, row: Busy) -> Iterable[str]:
        """The resources that a row takes: those it was booked with, and those it needs today."""
        today = self._needs.get(row.service or "", ())
        return {*today, *row.needs} if isinstance(row.needs, dict) else today

    def teachers(self, service: Service) -> People:
        return self._teachers[service.name]


@dataclass
class Session:
    """One meeting of a class."""

    teachers: People  # its own and, while it is empty, those who could stand in
    taken: int
    minutes: Minutes


class BusyDay:
    """One day's taken time, as sets of minutes. A minute that is taken in part is taken."""

    def __init__(self, roster: Roster, day: date, rows: Iterable[Busy]) -> None:
        self._roster, self._business, self._day = roster, roster.business, day
        self._frame = day_in(self._business.zone, day)
        self._people: dict[Holder, Minutes] = defaultdict(int)
        self._layers: dict[str, list[Minutes]] = defaultdict(list)  # when more than n are in use
        self._booked_seconds: dict[Holder, int] = defaultdict(int)
        self._kept: dict[Holder, Minutes] = defaultdict(int)
        self.sessions: dict[tuple[str, int], Session] = {}  # by service and start, in seconds
        ordinary: list[Busy] = []
        places: dict[tuple[str, int], list[Busy]] = defaultdict(list)
        for row in rows:
            if row.capacity:
                places[row.service or "", row.start].append(row)
            else:
                ordinary.append(row)
        self._hold(ordinary)
        for key, attending in places.items():
            self.sessions[key] = self._session_of(attending)
        if places:  # a class holds its teacher and its room once, however many attend
            self._hold(max(attending, key=lambda row: row.end) for attending in places.values())
        for service in roster.classes:
            for start in class_starts(service, day, self._frame.clock):
                self._keep_for_class(service, start)

    def of(self, person: Staff | None) -> Minutes:
        """When this person is not free."""
        everyones = self._people.get(EVERYONE, 0)
        return everyones | self._people.get(person.name, 0) if person else everyones

    def kept_for_classes(self, person: Staff | None) -> Minutes:
        """The part of their time that classes with no bookings yet take."""
        return self._kept.get(name_of(person), 0)

    def lacking(self, service: Service | None) -> Minutes:
        """When every one of some resource that the service needs is in use."""
        full = 0
        for name in service.needs if service else ():
            layers, count = self._layers.get(name, ()), self._business.resources[name]
            if len(layers) >= count:
                full |= layers[count - 1]
        return full

    def workload(self, person: Staff | None) -> int:
        return self._booked_seconds[name_of(person)]

    def teachers(self, service: Service, start: int, places: int) -> People:
        """Who could teach the class at `start`, in seconds, if it has so many places left."""
        session = self.sessions.get((service.name, start))
        if not session or session.taken + places > (service.capacity or 0):
            return []
        stand_ins = [p for p in session.teachers[1:] if not self.of(p) & session.minutes]
        return session.teachers[:1] + stand_ins

    def minutes(self, start: int, end: int) -> Minutes:
        """Those that a span in seconds touches."""
        midnight, furthest = self._frame.midnight, self._frame.end + _REACH
        first = start - midnight if start > midnight else 0
        last = (end if end < furthest else furthest) - midnight
        return span(first // 60, (last + 59) // 60)

    def _hold(self, rows: Iterable[Busy]) -> None:
        stored: dict[tuple[str | None, str | None], Minutes] = defaultdict(int)
        booked: dict[tuple[str | None, str | None], int] = defaultdict(int)
        midnight, end, _ = self._frame
        has_resources = bool(self._business.resources)
        for row in rows:
            who, minutes = (row.staff, row.staff_id), self.minutes(row.start, row.end)
            stored[who] |= minutes
            if row.is_booking and midnight <= row.start < end:
                booked[who] += row.end - row.start
            if has_resources:
                self._use(self._roster.resources(row), minutes)
        for who, minutes in stored.items():
            for holder in self._roster.holders(*who):
                self._people[holder] |= minutes
                self._booked_seconds[holder] += booked[who]

    def _use(self, resources: Iterable[str], minutes: Minutes) -> None:
        """Take one of each resource. Minutes that a layer has already go to the layer above."""
        for name in resources:
            layers, carried = self._layers[name], minutes
            for depth, layer in enumerate(layers):
                layers[depth], carried = layer | carried, layer & carried
            if carried:
                layers.append(carried)

    def _session_of(self, places: list[Busy]) -> Session:
        """A class that has bookings keeps its teacher, and takes no more while they are busy."""
        place = places[0]
        holders = self._roster.holders(place.staff, place.staff_id)
        minutes = self.minutes(place.start, place.end)
        people = [p for p in self._roster.people if name_of(p) in holders]
        return Session([p for p in people if not self.of(p) & minutes], len(places), minutes)

    def _keep_for_class(self, service: Service, start: int) -> None:
        """An empty class takes its resources, and the first person who can teach it."""
        business, clock = self._business, self._frame.clock
        key = service.name, self._frame.midnight + start * 60
        length, with_buffer, _ = job_of(business, service)
        minutes = span(start, start + with_buffer)
        if key in self.sessions or self.lacking(service) & minutes:
            return
        teachers = [
            person
            for person in self._roster.teachers(service)
            if not self.of(person) & minutes
            and minutes_left(business.hours_on(self._day, person, service), start, clock) >= length
        ]
        if teachers:
            self.sessions[key] = Session(teachers, 0, minutes)
            holder = name_of(teachers[0])
            self._people[holder] |= minutes
            self._kept[holder] |= minutes
            self._use(service.needs, minutes)
