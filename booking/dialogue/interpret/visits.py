"""Several services or people in one booking, and adding to an appointment that stands."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from booking.dialogue.acts import Act, Beside, Days, Visit
from booking.dialogue.interpret import appointments, verbs
from booking.dialogue.situation import Booked, Situation
from booking.dialogue.visit import Guest, also_for, guests_in, visits_of
from booking.reading.result import Clause, Listed, Named
from booking.text import words

_MOST_PEOPLE = 100  # far more than a business lets one customer book


def added_to(clauses: Sequence[Clause], booked: Sequence[Booked]) -> list[Booked]:
    """The visit that the message adds to: "a blow dry as well", "one for my son straight after"."""
    if not booked or any(verbs.verb_of(c) in ("cancel", "reschedule", "absent") for c in clauses):
        return []
    live = [each for each in clauses if verbs.sets_values(each) or each.has("beside")]
    is_beside = any(each.has("beside") for each in live)
    if not is_beside and not any(c.has("as_well") and len(c.unknown) < 2 for c in live):
        return []
    days = [day for each in live for day in each.when.days]
    visits = [
        v for v in visits_of(booked) if not days or any(d.fits(v[0].start.date()) for d in days)
    ]
    named = {name for each in live for name in each.services.wanted}
    visit = next(
        (v for v in visits if named & {part.service for part in v}), next(iter(visits), [])
    )
    if not visit or any(each.when.period for each in live):
        return []
    is_elsewhen = any(c.when.times and not appointments.is_at_own_time(c, visit) for c in live)
    if is_elsewhen and days and not is_beside:
        return []
    is_more = any(map(_is_someone_else, live)) or named - {part.service for part in visit}
    return visit if is_more or (is_beside and any(c.has("another") for c in live)) else []


def joining(clauses: Sequence[Clause], visit: list[Booked], found: dict[str, object]) -> list[Act]:
    """The booking that goes next to that visit. The same person, or else the same service."""
    own = {part.service for part in visit}
    named = [each for clause in clauses for each in clause.listed if each.kind == "service"]
    new = tuple(each.names[0] for each in named if own.isdisjoint(each.names))
    if any(map(_is_someone_else, clauses)) or not new:
        services = new or (named[0].names[0] if named else visit[0].service,)
        guests = [Guest(name, services) for name in _people(clauses) or [_name(found)]]
    else:
        guests = [Guest(visit[0].name, new)]
    found["date"] = Days((visit[0].start.date(),))
    if all(appointments.is_at_own_time(c, visit) for c in clauses if c.when.times):
        found["time"] = Beside(visit[0].id, any(each.has("beforehand") for each in clauses))
    return _acts(guests, [Guest()], found)


def for_another_day(clauses: Sequence[Clause], situation: Situation) -> list[Clause]:
    """The clauses that ask for a second visit: "a cut on Tuesday and a colour on Friday"."""
    day = situation.day
    for index, clause in enumerate(clauses):
        is_more = _adds(clause) and (clause.listed or _is_someone_else(clause))
        days = clause.when.days
        if is_more and day and days and not any(each.fits(day) for each in days):
            is_first_named = situation.slots.get("service") or any(
                c.listed for c in clauses[:index]
            )
            if is_first_named or _is_someone_else(clause):
                return list(clauses[index:])
        if days and not verbs.is_background(clause):
            day = days[0].on
    return []


def acts_for(
    clauses: Sequence[Clause], situation: Situation, found: dict[str, object]
) -> list[Act]:
    """The visit as the message leaves it. Its first service and name are put into `found`."""
    have = guests_in(situation.slots)
    clauses = [each for each in clauses if not verbs.is_background(each)]
    guests = (
        _reduced(clauses, have)
        or _extended(clauses, have, situation, found)
        or _restated(clauses, have, situation, found)
    )
    if guests == have and also_for(have):  # it only speaks of what is there
        found.pop("service", None)
    return _acts(guests, have, found) if guests and guests != have else []


def is_about_a_part(clause: Clause, situation: Situation) -> bool:
    """Then "cancel" or "forget" takes that part out of the draft, and leaves the rest."""
    return bool(_reduced([clause], guests_in(situation.slots)))


def _acts(guests: list[Guest], have: list[Guest], found: dict[str, object]) -> list[Act]:
    first = guests[0]
    if first.services[0]:
        found["service"] = Named(wanted=(first.services[0],))
    found.pop("name", None)
    if first.name and first.name != have[0].name:
        found["name"] = first.name
    also = also_for(guests)
    return [Visit(also)] if also or also_for(have) else []


def _reduced(clauses: Sequence[Clause], have: list[Guest]) -> list[Guest]:
    """As in "no blow dry", "forget Mia", "just the cut" and "colour instead of the cut"."""
    if not also_for(have):
        return []
    guests = have
    wanted = [name for c in clauses if not _takes_out(c) for name in c.services.wanted]
    new = tuple(name for name in wanted if not any(name in g.services for g in have))
    for clause in clauses:
        services, named = clause.services, _named_in([clause], guests)
        if _takes_out(clause) and not services:
            guests = [g for g in guests if g not in (named or guests[-1:] * clause.has("relative"))]
        elif out := services.ruled_out or services.wanted * _takes_out(clause):
            guests = [_without(g, out, new) if g in (named or guests) else g for g in guests]
        elif clause.has("just") and services.wanted and not new:
            guests = [replace(g, services=services.wanted) for g in guests]
        elif clause.has("just") and (named or clause.has("myself")):
            guests = _named_in(clauses, guests) or guests[:1]
    guests = [each for each in guests if each.services]
    return guests if guests != have else []


def _takes_out(clause: Clause) -> bool:
    return (
        clause.has("drop", "cancel", "skip", "no", "absent") and not clause.has("just")
    ) or bool(clause.not_name)


def _without(guest: Guest, out: Sequence[str], new: tuple[str, ...]) -> Guest:
    services = [each for old in guest.services for each in (new if old in out else [old])]
    return replace(guest, services=tuple(dict.fromkeys(services)))


def _extended(
    clauses: Sequence[Clause], have: list[Guest], situation: Situation, found: dict[str, object]
) -> list[Guest]:
    """As in "and a blow dry", and "one for my son too"."""
    start = next((n for n, c in enumerate(clauses) if _adds(c) and _is_someone_else(c)), None)
    if start is not None and (situation.slots or any(c.has_values for c in clauses[:start])):
        before, after = clauses[:start], clauses[start:]
        first = replace(have[0], services=_services(before) or have[0].services)
        first = replace(first, name=next((c.name for c in before if c.name), first.name))
        names = _people(after) or [next((c.name for c in after if c.name), None)]
        return [
            first,
            *have[1:],
            *(Guest(n, _services(after) or first.services[:1]) for n in names),
        ]
    naming = [each for each in clauses if each.services.wanted]
    if not naming or not have[0].services[0] or _people(clauses):
        return []
    if not _adds(naming[0]) and not any(each.has("as_well", "beside") for each in clauses):
        return []
    whose = _named_in(clauses, have) or have[:1]
    guests = [
        replace(g, services=tuple(dict.fromkeys([*g.services, *_services(clauses)])))
        if g in whose
        else g
        for g in have
    ]
    if len(guests) == 1:
        guests[0] = replace(guests[0], name=_name(found) or guests[0].name)
    return guests if _services(clauses) else []


def _restated(
    clauses: Sequence[Clause], have: list[Guest], situation: Situation, found: dict[str, object]
) -> list[Guest]:
    """What the message lists takes the place of the draft's own people, or services, or both."""
    services, names = _services(clauses), _people(clauses)
    if not names and len(services) < 2 and not also_for(have):
        return []
    known = [each.name for each in have]
    names = [*names, *known[len(names) :]] if situation.asked == "name" or not names else names
    if not any(names):
        names = [*known, *names[len(known) :]][: len(names)]
    if name := _name(found):
        names[names.index(None) if None in names and name not in names else 0] = name
    if paired := _paired(clauses):
        return [Guest(name, each) for name, each in zip(names, paired, strict=False)]
    if len(services) == len(names) > 1 and situation.asked == "service":
        return [Guest(name, (each,)) for name, each in zip(names, services, strict=True)]
    if len(services) == 1 and any(services[0] in each.services for each in have):
        services = ()  # it only speaks of one of them
    had = [*have, *have[:1] * len(names)]
    return [Guest(name, services or old.services) for name, old in zip(names, had, strict=False)]


def _paired(clauses: Sequence[Clause]) -> list[tuple[str, ...]]:
    """Each person's own services, as in "a cut for Leo and a colour for Mia"."""
    listed = _listed(clauses)
    at = [n for n, each in enumerate(listed) if each.kind == "person"]
    if len(at) < 2 or at[-1] - at[0] < len(at):
        return []
    edges = [-1, *at] if at[0] else [*at, len(listed)]
    own = [tuple(each.names[0] for each in listed[a + 1 : b]) for a, b in pairwise(edges)]
    return [each or next(filter(None, own)) for each in own]


def _services(clauses: Sequence[Clause]) -> tuple[str, ...]:
    """None where they are alternatives, about which the service step asks."""
    named = [each for each in _listed(clauses) if each.kind == "service"]
    first_of = {each.names: each for each in reversed(named)}
    named = [each for each in named if first_of[each.names] is each]
    if any(len(each.names) > 1 for each in named) or not all(e.is_added for e in named[1:]):
        return ()
    return tuple(each.names[0] for each in named)


def _people(clauses: Sequence[Clause]) -> list[str | None]:
    """Their names, where it is for two or more."""
    names = [next(iter(each.names), None) for each in _listed(clauses) if each.kind == "person"]
    count = min(max((each.count for each in clauses), default=0), _MOST_PEOPLE)
    return [*names, *[None] * (count - len(names))]


def _named_in(clauses: Sequence[Clause], guests: list[Guest]) -> list[Guest]:
    said = {word for clause in clauses for word in words(clause.text)}
    said |= {word.removesuffix("s") for word in said}  # "Mia's"
    return [each for each in guests if said.intersection(words(each.name or "")[:1])]


def _listed(clauses: Sequence[Clause]) -> list[Listed]:
    return [
        each
        for clause in clauses
        for each in clause.listed
        if each.kind == "person" or each.names[0] in clause.services.wanted
    ]


def _adds(clause: Clause) -> bool:
    if clause.has("as_well", "beside"):
        return True
    return clause.has("and") and not clause.has("just", "instead", "rather", "move")


def _is_someone_else(clause: Clause) -> bool:
    if clause.has("relative") or clause.count:
        return True
    return bool(clause.name) and clause.has("as_well", "beside") and not clause.has("name")


def _name(found: dict[str, object]) -> str | None:
    name = found.get("name")
    return name if isinstance(name, str) else None
