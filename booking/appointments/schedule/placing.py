"""Who can take a booking that the desk places by hand, with no notice and no grid, or why not."""

from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta

from msgspec.structs import replace

from booking.appointments.business import Service, Staff
from booking.appointments.schedule import availability
from booking.appointments.schedule.held import OFFERED, OUTSIDE
from booking.appointments.schedule.minutes import day_in
from booking.appointments.schedule.need import Need, duration, task_of
from booking.appointments.schedule.openings import Openings, People
from booking.errors import BookingError, Taken


class Placing(Openings):
    async def who_can_take(
        self, need: Need, start: datetime, force: bool, places: int = 1
    ) -> People:
        """The least booked first. Raises if nobody can. `places` counts only in a class."""
        local = start.astimezone(self.business.zone)
        if not need.people():
            who, what = need.staff and need.staff.name, need.service and need.service.name
            raise BookingError(f"{who} does not do {what or 'any service'}.", reason="does_not_do")
        people = need.people() if force else self._in_hours(need, local)
        with suppress(Taken):
            return await self._free_among(people, need, start, places, need.moving)
        ignored = [*need.moving, OUTSIDE, OFFERED]
        takers = await self._free_among(people, need, start, places, ignored)
        if force:
            return takers
        problem, reason = "is held for someone on the waiting list", "held"
        try:
            await self._free_among(people, need, start, places, [*need.moving, OFFERED])
        except Taken:
            problem, reason = "overlaps outside busy time", "busy"
        raise Taken(f"{local:%a %F %R} {problem}. Use force to take it.", reason=reason)

    async def _free_among(
        self, people: People, need: Need, start: datetime, places: int, ignored: Collection[int]
    ) -> People:
        local, service = start.astimezone(self.business.zone), need.service
        end = start + timedelta(minutes=task_of(self.business, service).held_for)
        held = await self._busy_times().through(local.date(), end, ignored)
        first, when = int(start.timestamp()), f"{local:%a %F %R}"
        if service and service.classes and (session := held.sessions.get((service.name, first))):
            if session.taken + places > (service.capacity or 0):
                raise Taken(f"{service.name} on {when} is full.", reason="class_full")
            if teachers := [p for p in held.teachers(service, first, places) if p in people]:
                return teachers
            raise Taken(f"That person cannot teach {service.name} on {when}.", reason="teacher")
        minutes = held.minutes(first, int(end.timestamp()))
        clear = await self.who_is_clear(people, start, end, ignored)
        if not clear:
            raise Taken(f"{when} overlaps a booking or a block.", reason="taken")
        clear = [person for person in clear if not held.kept_for_classes(person) & minutes]
        if not clear:
            raise Taken(f"{when} overlaps a class.", reason="class_time")
        if service and held.lacking(service) & minutes:
            raise Taken(f"{when} has no {' or no '.join(service.needs)} free.", reason="no_room")
        return sorted(clear, key=held.workload)

    def _in_hours(self, need: Need, local: datetime) -> People:
        """Those whose hours hold the whole appointment."""
        business, service, day = self.business, need.service, local.date()
        midnight, _, clock = day_in(business.zone, day)
        minute, seconds = divmod(int(local.timestamp()) - midnight, 60)
        length = duration(business, service)

        def has_time(person: Staff | None) -> bool:
            hours = availability.periods(business, day, person, service)
            return availability.minutes_left(hours, minute, clock) >= length

        def is_off_timetable(a_class: Service) -> bool:
            return seconds > 0 or minute not in availability.class_starts(a_class, day, clock)

        people = list(filter(has_time, need.people()))
        if local.timestamp() + length * 60 <= self.now.timestamp():
            problem, reason = "has passed", "passed"
        elif service and service.classes and is_off_timetable(service):
            problem, reason = f"is not when {service.name} starts", "no_class"
        elif not people:
            obstacle = availability.obstacle(replace(need, off_grid=True), day, local.time())
            problem, reason = "does not fit the working hours", obstacle or "closed"
        else:
            return people
        advice = "Use force to take it anyway."
        raise BookingError(f"{local:%a %F %R} {problem}. {advice}", reason=reason)
