"""Several services or people in one booking, and adding to an appointment that stands."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from booking.appointments.actions import Visit
from booking.appointments.found import Beside, Days, Found, Times
from booking.appointments.rules.appointments import at
from booking.appointments.rules.situation import Booked, Situation
from booking.appointments.rules.table import fits, where
from booking.appointments.visit import Guest, also_for, guests_in, visits_of
from booking.engine.acts import Act
from booking.reading.result import Clause, Day, Listed, Named, When
from booking.text import words

_ADDS = "as_well|beside / and -just|instead|rather|move !give_up|amend|drop"
_SOMEONE_ELSE = "relative|has_count / has_name as_well|beside -name"
_TAKES_OUT = "denies_name / drop|cancel|skip|no|absent -just"
_NEW = "has_values -own_time|own_service"
_MOST_PEOPLE = 100  # far more than a business lets one customer book


def added_to(clauses: Sequence[Clause], booked: Sequence[Booked]) -> list[Booked]:
    """The visit that the message adds to: "a blow dry as well", "one for my son straight after"."""
    live = where(clauses, "sets_values|beside !to_cancel|to_move|to_miss") if booked else []
    if not where(live, "beside / as_well -unknown2 unless +has_period"):
        return []
    days = [day for each in live for day in each.when.days]
    named = {name for each in live for name in each.services.wanted}
    if not (visit := _visit_meant(booked, days, named)):
        return []
    is_elsewhen = any(c.when.times and not at(c.when, visit) for c in live)
    if is_elsewhen and days and not where(live, "beside"):
        return []
    is_a_new_service = named - {part.service for part in visit}
    return visit if is_a_new_service or where(live, f"{_SOMEONE_ELSE} / beside +another") else []


def _visit_meant(booked: Sequence[Booked], days: list[Day], services: set[str]) -> list[Booked]:
    """Of the visits on these days, the first that has one of these services, or else the first."""
    visits = [v for v in visits_of(booked) if not days or at(When(tuple(days)), v[:1])]
    return max(visits, key=lambda v: any(part.service in services for part in v), default=[])


def joining(clauses: Sequence[Clause], visit: list[Booked], found: Found) -> list[Act]:
    """The booking next to that visit: a new service for the same person, or a new person."""
    own = {part.service for part in visit}
    named = [each for clause in clauses for each in clause.listed if each.kind == "service"]
    new = tuple(each.names[0] for each in named if own.isdisjoint(each.names))
    if new and not where(clauses, _SOMEONE_ELSE):
        guests = [Guest(visit[0].name, new)]
    else:
        same = named[0].names[0] if named else visit[0].service
        names = _people(clauses) or [first_name(clauses)]
        guests = [Guest(name, new or (same,)) for name in names]
    found["date"] = Days((visit[0].start.date(),))
    # Someone else may be seen at the same time, and in a class must be.
    is_together = guests[0].name != visit[0].name and not where(clauses, "beside")
    if is_together and where(clauses, "has_time own_time / timetabled|lesson"):
        found["time"] = Times((visit[0].start.time(),), is_ours=True)
    elif all(at(c.when, visit) for c in clauses if c.when.times):
        found["time"] = Beside(visit[0].id, bool(where(clauses, "beforehand")))
    return _acts(guests, [Guest()], found)


def for_another_day(clauses: Sequence[Clause], situation: Situation) -> list[Clause]:
    """The clauses that ask for a second visit: "a cut on Tuesday and a colour on Friday"."""
    day = situation.day
    for index, clause in enumerate(clauses):
        days = clause.when.days
        is_another_day = day and days and not any(each.fits(day) for each in days)
        if is_another_day and fits(clause, _ADDS):
            has_a_first = situation.slots.get("service") or any(c.listed for c in clauses[:index])
            if fits(clause, _SOMEONE_ELSE) or (clause.listed and has_a_first):
                return list(clauses[index:])
        if days and not clause.has("reason"):
            day = days[0].on
    return []


def acts_for(clauses: Sequence[Clause], situation: Situation, found: Found) -> list[Act]:
    """The visit as the message leaves it. Its first service and name are put into `found`."""
    have = guests_in(situation.slots)
    clauses = where(clauses, "-reason")
    guests = _reduced(clauses, have) or _with_more_people(clauses, have)
    guests = guests or _with_more_services(clauses, have)
    guests = guests or _restated(clauses, have, situation.asked, found)
    if guests == have and also_for(have):  # it only speaks of what is there
        found.pop("service", None)
    return _acts(guests, have, found) if guests and guests != have else []


def is_about_a_part(clause: Clause, situation: Situation) -> bool:
    """Whether its "cancel" or "forget" takes one part out of the draft, and leaves the rest."""
    return bool(_reduced([clause], guests_in(situation.slots)))


def _acts(guests: list[Guest], have: list[Guest], found: Found) -> list[Act]:
    """Put the first part into `found`, and return the act that sets the others."""
    first = guests[0]
    if first.services[0]:
        found["service"] = Named(wanted=(first.services[0],))
    if found.get("name") in [each.name for each in guests]:
        found.pop("name", None)
    if first.name and first.name != have[0].name:
        found["name"] = first.name
    also = also_for(guests)
    return [Visit(also)] if also or also_for(have) else []


def _reduced(clauses: Sequence[Clause], have: list[Guest]) -> list[Guest]:
    """The guests after "no blow dry", "forget Mia" or "just the cut". Empty if it takes nothing."""
    if not also_for(have):
        return []
    wanted = [name for c in clauses if not fits(c, _TAKES_OUT) for name in c.services.wanted]
    new = tuple(name for name in wanted if not any(name in guest.services for guest in have))
    guests = have
    for clause in clauses:
        guests = _reduced_by(clause, clauses, guests, new)
    guests = [each for each in guests if each.services]
    return guests if guests != have else []


def _reduced_by(
    clause: Clause, message: Sequence[Clause], guests: list[Guest], new: tuple[str, ...]
) -> list[Guest]:
    """`new` services take the place of those that go, as in "colour instead of the cut"."""
    services, named = clause.services, _named_in([clause], guests)
    unwanted = services.ruled_out
    if fits(clause, _TAKES_OUT):
        if not services:
            if not named and clause.has("relative"):  # "forget my son"
                named = guests[-1:]
            return [each for each in guests if each not in named]
        unwanted = unwanted or services.wanted
    if unwanted:
        return [_without(g, unwanted, new) if g in (named or guests) else g for g in guests]
    if clause.has("just") and services.wanted and not new:
        return [replace(each, services=services.wanted) for each in guests]
    if clause.has("just") and (named or clause.has("myself")):
        return _named_in(message, guests) or guests[:1]
    return guests


def _without(guest: Guest, out: Sequence[str], new: tuple[str, ...]) -> Guest:
    services = [each for old in guest.services for each in (new if old in out else [old])]
    return replace(guest, services=tuple(dict.fromkeys(services)))


def _with_more_people(clauses: Sequence[Clause], have: list[Guest]) -> list[Guest]:
    """The guests after "one for my son too". Empty if it adds nobody."""
    if not (adding := where(where(clauses, _ADDS), _SOMEONE_ELSE)):
        return []
    start = clauses.index(adding[0])
    before, after = clauses[:start], clauses[start:]
    if have == [Guest()] and not where(clauses, "HAS_DAY") and not where(before, _NEW):
        return []  # there is nothing to add to
    first = Guest(first_name(before) or have[0].name, _services(before) or have[0].services)
    names = _people(after) or [first_name(after)]
    services = _services(after) or first.services[:1]
    return [first, *have[1:], *(Guest(name, services) for name in names)]


def _with_more_services(clauses: Sequence[Clause], have: list[Guest]) -> list[Guest]:
    """The guests after "and a blow dry". Empty if it adds no service."""
    added = _services(clauses)
    if not added or not have[0].services[0] or _people(clauses):
        return []
    if not fits(where(clauses, "has_service")[0], _ADDS) and not where(clauses, "as_well|beside"):
        return []
    whose = _named_in(clauses, have) or have[:1]
    more = [replace(g, services=tuple(dict.fromkeys([*g.services, *added]))) for g in have]
    return [new if old in whose else old for old, new in zip(have, more, strict=True)]


def first_name(clauses: Sequence[Clause]) -> str | None:
    return next((each.name for each in clauses if each.name), None)


def _restated(
    clauses: Sequence[Clause], have: list[Guest], asked: str | None, found: Found
) -> list[Guest]:
    """What the message lists takes the place of the draft's own people, or services, or both."""
    services, names = _services(clauses), _people(clauses)
    if not names and len(services) < 2 and not also_for(have):
        return []
    names = _names_after(names, have, asked, str(found.get("name", "")))
    if paired := _paired(clauses):
        return [Guest(name, each) for name, each in zip(names, paired, strict=False)]
    if len(services) == len(names) > 1 and asked == "service":
        return [Guest(name, (each,)) for name, each in zip(names, services, strict=True)]
    if len(services) == 1 and any(services[0] in each.services for each in have):
        services = ()  # it only speaks of one of them
    had = have + [have[0]] * len(names)  # a new guest has what the first has
    return [Guest(name, services or old.services) for name, old in zip(names, had, strict=False)]


def _names_after(
    listed: list[str | None], have: list[Guest], asked: str | None, given: str
) -> list[str | None]:
    """Everyone's name, from those that the message lists, the draft's, and one `given` alone."""
    names, known = list(listed), [each.name for each in have]
    if not names or asked == "name":
        names += known[len(names) :]
    if not any(names):  # it only says how many
        names[: len(known)] = known[: len(names)]
    if given:
        is_missing = None in names and given not in names
        names[names.index(None) if is_missing else 0] = given
    return names


def _paired(clauses: Sequence[Clause]) -> list[tuple[str, ...]]:
    """Each person's own services, as in "a cut for Leo and a colour for Mia"."""
    listed = _listed(clauses)
    people = [n for n, each in enumerate(listed) if each.kind == "person"]
    if len(people) < 2 or people[-1] - people[0] < len(people):  # no service stands between them
        return []
    services_come_first = people[0] > 0
    edges = [-1, *people] if services_come_first else [*people, len(listed)]
    own = [tuple(each.names[0] for each in listed[a + 1 : b]) for a, b in pairwise(edges)]
    first_named = next(filter(None, own))
    return [services or first_named for services in own]


def _services(clauses: Sequence[Clause]) -> tuple[str, ...]:
    """The services named. Empty if they are alternatives, about which the service step asks."""
    clauses = where(clauses[1:], "just has_service +no|change") or clauses  # "no, just the cut"
    named = [each for each in _listed(clauses) if each.kind == "service"]
    first_of = {each.names: each for each in reversed(named)}
    named = [each for each in named if first_of[each.names] is each]
    is_ambiguous = any(len(each.names) > 1 for each in named)
    if is_ambiguous or not all(each.is_added for each in named[1:]):
        return ()
    return tuple(each.names[0] for each in named)


def _people(clauses: Sequence[Clause]) -> list[str | None]:
    """The people that the message lists or counts, with None for each who is not named."""
    names = [next(iter(each.names), None) for each in _listed(clauses) if each.kind == "person"]
    count = min(max((each.count for each in clauses), default=0), _MOST_PEOPLE)
    return names + [None] * (count - len(names))


def _named_in(clauses: Sequence[Clause], guests: list[Guest]) -> list[Guest]:
    said = {word for clause in clauses for word in words(clause.text)}
    said |= {word.removesuffix("s") for word in said}  # "Mia's"
    return [each for each in guests if said.intersection(words(each.name or "")[:1])]


def _listed(clauses: Sequence[Clause]) -> list[Listed]:
    entries = ((each, c.services.wanted) for c in clauses for each in c.listed)
    return [each for each, wanted in entries if each.kind == "person" or each.names[0] in wanted]
