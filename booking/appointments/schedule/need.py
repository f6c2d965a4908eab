"""What is being looked for, and who could do each part of it. Pure."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import msgspec

from booking.appointments.business import Business, Service, Staff


class Task(NamedTuple):
    """A service, with its length."""

    minutes: int
    held_for: int  # with the buffer
    service: Service | None


class Leg(NamedTuple):
    """One stretch of a visit: one part, or all the parts that are places in the same class."""

    service: Service | None
    offset: int  # minutes after the visit's start
    parts: list[int]  # positions in `Need.parts`
    takers: list[tuple[Staff | None, list[Task]]]  # who would do, with what is worth trying


class Need(msgspec.Struct, frozen=True):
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

    def people(self) -> list[Staff | None]:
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
            tasks = self._tasks(service)
            legs.append(Leg(service, offset, [position], self._takers(service, tasks)))
            if service and service.classes:
                classes[service.name] = legs[-1]
            offset += min(task.held_for for task in tasks)
        return legs

    def _people_for(self, service: Service | None) -> list[Staff | None]:
        """`None` stands for the one chair of a business that lists nobody."""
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

    def _tasks(self, service: Service | None) -> list[Task]:
        services = [service] if service or not self.business.services else self.business.services
        return [task_of(self.business, each) for each in services]

    def _takers(
        self, service: Service | None, tasks: list[Task]
    ) -> list[tuple[Staff | None, list[Task]]]:
        people = self._people_for(service)
        if service or not self.business.services:
            return [(person, tasks) for person in people]
        by_name = {task.service.name: task for task in tasks if task.service}
        of_all = _easiest(tasks)

        def tasks_of(person: Staff | None) -> list[Task]:
            if person and person.services:
                return _easiest(by_name[name] for name in person.services)
            return of_all

        return [(person, tasks_of(person)) for person in people]


def _easiest(tasks: Iterable[Task]) -> list[Task]:
    """The tasks worth trying: one is left out if a shorter one fits wherever it does."""
    alike: dict[object, list[Task]] = defaultdict(list)
    for task in sorted(tasks, key=lambda task: (task.minutes, task.held_for)):
        service = task.service
        kept = alike[service and (service.timetable, service.classes, *service.needs)]
        if not kept or task.held_for < kept[-1].held_for:
            kept.append(task)
    return [task for kept in alike.values() for task in kept]


def task_of(business: Business, service: Service | None) -> Task:
    minutes = duration(business, service)
    return Task(minutes, minutes + buffer(business, service), service)


def length_of(need: Need) -> int:
    """Minutes from the start of its first part until its last lets go."""
    last = need.legs()[-1]
    return last.offset + task_of(need.business, last.service).held_for


def does(person: Staff | None, service: Service | None) -> bool:
    return not person or not service or person.services is None or service.name in person.services


def duration(business: Business, service: Service | None) -> int:
    return (service and service.duration_minutes) or business.duration_minutes


def buffer(business: Business, service: Service | None) -> int:
    own = service.buffer_minutes if service else None
    return business.buffer_minutes if own is None else own
