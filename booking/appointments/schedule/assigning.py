"""Who takes each leg of a visit, among those who are free for it. Pure."""

from collections import Counter
from collections.abc import Sequence

from booking.appointments.business import Staff
from booking.appointments.schedule.held import Held
from booking.appointments.schedule.need import Leg

People = list[Staff | None]


def ranked(legs: Sequence[Leg], free: Sequence[People], held: Held, usual: People) -> list[People]:
    """Each leg's people, the best first. `usual` is who each part is with already.

    If all of those are free, they stay. Otherwise whoever is free for the most legs is best, then
    the usual person, and then the least booked.
    """
    kept = [usual[leg.parts[0]] if usual else None for leg in legs]
    if usual and all(person in people for person, people in zip(kept, free, strict=True)):
        return [[person] for person in kept]
    legs_free = Counter(person.name for people in free for person in people if person)

    def best_first(leg: Leg, people: People, own: Staff | None) -> People:
        if leg.service and leg.service.classes:
            return people  # its teacher comes first

        def rank(person: Staff | None) -> tuple[int, bool, int]:
            free_for = legs_free[person.name] if person else 0
            return -free_for, person is not own, held.workload(person)

        return sorted(people, key=rank)

    return list(map(best_first, legs, free, kept))
