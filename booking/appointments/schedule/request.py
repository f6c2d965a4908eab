"""What is being looked for, and who could do each part of it. Pure."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from datetime import datetime, timedelta
from operator import attrgetter
from typing import NamedTuple

import msgspec

from booking import Appointment
from booking.appointments.business import Business, Service, Staff, does
from booking.appointments.business.timetable import Timetable

People = list[Staff | None]  # None is the one chair of a business that lists nobody
in_order = attrgetter("starts_at", "id")  # to sort appointments


class Job(NamedTuple):
    """A service, with its length."""

    minutes: int
    with_buffer: int
    service: Service | None


class Leg(NamedTuple):
    """One stretch of a visit: one part, or all the parts that are places in the same class."""

    service: Service | None
    offset: int  # minutes after the visit's start
    parts: list[int]  # positions in `Request.parts`
    takers: list[tuple[Staff | None, list[Job]]]  # who would do, with what is worth trying


class Request(msgspec.Struct, frozen=True):
    """What is being looked for. `None` means any service, or anyone."""

    business: Business
    service: Service | None = None
    staff: Staff | None = None  # takes every part that they do
    moving: Collection[int] = ()  # an appointment may overlap its own old time
    without: Collection[str] = ()  # names of staff who must not be offered or assigned
    then: Sequence[Service | None] = ()  # further parts, back to back
    off_grid: bool = False  # it may start at any minute

    @property
    def parts(self) -> list[Service | None]:
        return [self.service, *self.then]

    @property
    def keeps_to_grid(self) -> bool:
        """Not with a class among the parts, since that sets the time of the others."""
        return not self.off_grid and not any(part and part.classes for part in self.parts)

    def people(self) -> People:
        """Those who would do for the first part, in the file's order."""
        return self._people_for(self.service)

    def legs(self) -> list[Leg]:
        legs: list[Leg] = []
        classes: dict[str, Leg] = {}
        offset = 0
        for position, service in enumerate(self.parts):
            if service and service.name in classes:
                classes[service.name].parts.append(position)
                continue
            jobs = self._jobs(service)
            legs.append(Leg(service, offset, [position], self._takers(service, jobs)))
            if service and service.classes:
                classes[service.name] = legs[-1]
            offset += min(job.with_buffer for job in jobs)
        return legs

    def length(self) -> timedelta:
        """From the start of its first part to the end of its last part's buffer."""
        last = self.legs()[-1]
        return timedelta(minutes=last.offset + job_of(self.business, last.service).with_buffer)

    def _people_for(self, service: Service | None) -> People:
        if not self.business.staff:
            return [None]
        people: Sequence[Staff] = self.business.staff
        if self.staff and not self._is_left_to_others(self.staff, service):
            people = [self.staff]
        return [p for p in people if p.name not in self.without and self._does(p, service)]

    def _is_left_to_others(self, person: Staff, service: Service | None) -> bool:
        does_a_part = any(self._does(person, part) for part in self.parts)
        return does_a_part and not self._does(person, service)

    def _does(self, person: Staff, service: Service | None) -> bool:
        if not service:
            return person.services is None or bool(person.services) or not self.business.services
        if self.moving and not self.business.service(service.name):
            return True  # a booking for a service that has left the file can still be moved
        return does(person, service)

    def _jobs(self, service: Service | None) -> list[Job]:
        services = [service] if service or not self.business.services else self.business.services
        return [job_of(self.business, each) for each in services]

    def _takers(
        self, service: Service | None, jobs: list[Job]
    ) -> list[tuple[Staff | None, list[Job]]]:
        people = self._people_for(service)
        if service or not self.business.services:
            return [(person, jobs) for person in people]
        by_name = {job.service.name: job for job in jobs if job.service}
        of_all = _easiest(jobs)

        def jobs_of(person: Staff | None) -> list[Job]:
            if person and person.services:
                return _easiest(by_name[name] for name in person.services)
            return of_all

        return [(person, jobs_of(person)) for person in people]


def _easiest(jobs: Iterable[Job]) -> list[Job]:
    """The jobs worth trying: one is left out if a shorter one fits wherever it does."""
    alike: dict[object, list[Job]] = defaultdict(list)
    for job in sorted(jobs, key=lambda job: (job.minutes, job.with_buffer)):
        service = job.service
        kept = alike[service and (service.timetable, service.classes, *service.needs)]
        if not kept or job.with_buffer < kept[-1].with_buffer:
            kept.append(job)
    return [job for kept in alike.values() for job in kept]


def job_of(business: Business, service: Service | None) -> Job:
    minutes = business.minutes_of(service)
    return Job(minutes, minutes + business.buffer_of(service), service)


def staff_of(business: Business, appointment: Appointment) -> Staff | None:
    return business.person(appointment.staff, appointment.staff_id)


def details_of(appointment: Appointment) -> Mapping[str, object]:
    """Plain SQL may have left anything there."""
    return appointment.details if isinstance(appointment.details, dict) else {}


def request_to_move(
    business: Business, parts: Sequence[Appointment], staff: Staff | None = None
) -> Request:
    """What moving these needs. They keep their order, and a person who was asked for by name."""
    parts = sorted(parts, key=in_order)
    people = [staff_of(business, part) for part in parts if not part.any_staff]
    if not staff and people and all(person is people[0] for person in people):
        staff = people[0]
    first, *rest = (_as_booked(business, part) for part in parts)
    return Request(business, first, staff, moving=[part.id for part in parts], then=rest)


def _as_booked(business: Business, old: Appointment) -> Service:
    """An appointment's service, with the length that it had when it was booked."""
    listed = business.service(old.service)
    if listed and listed.classes:
        return listed
    kept = [name for name in old.needs or () if name in business.resources]
    service = copy(listed) if listed else Service(name=old.service or business.name, needs=kept)
    if old.capacity:  # a place in a class that is no more must not become a private lesson
        service.timetable = Timetable(((),) * 7, {})
    minutes = round((old.ends_at - old.starts_at).total_seconds() / 60)
    service.duration_minutes = min(max(minutes, 1), 1440)
    service.buffer_minutes = old.buffer_minutes
    return service


def end_of_buffer(appointment: Appointment) -> datetime:
    return appointment.ends_at + timedelta(minutes=appointment.buffer_minutes)
