"""Who takes each leg of a visit, among those who are free for it. Pure."""

from collections import Counter
from collections.abc import Sequence

from booking.business import Staff
from booking.schedule.held import Held
from booking.schedule.need import Leg

People = list[Staff | None]


def ranked(legs: Sequence[Leg], free: Sequence[People], held: Held, usual: People) -> list[People]:
    """Each leg's people, the best first. `usual` is who each part is with already.

    They keep it if all can. Else one person throughout is best, and then the least booked.
    """
    kept = [usual[leg.parts[0]] if usual else None for leg in legs]
    if usual and all(person in people for person, people in zip(kept, free, strict=True)):
        return [[person] for person in kept]
    legs_free = Counter(person.name for people in free for person in people if person)

    def best_first(leg: Leg, people: People, own: Staff | None) -> People:
        if leg.service and leg.service.classes:
            return people  # its teacher comes first
        return sorted(
            people, key=lambda p: (-legs_free[p.name if p else ""], p is not own, held.workload(p))
        )

    return list(map(best_first, legs, free, kept))
