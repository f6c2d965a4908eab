"""Which of the customer's own appointments a message points at."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from booking.appointments.found import Among
from booking.appointments.rules import verbs
from booking.appointments.rules.situation import Booked, Situation
from booking.appointments.visit import visits_of
from booking.reading.result import Clause, When
from booking.text import words


def at(when: When, booked: Sequence[Booked]) -> list[Booked] | None:
    """Those at this day and time, with any visit that begins then; None if it names neither."""
    days, times = when.days, when.times or when.loose_hours
    if not days and not times:
        return None
    return [
        each
        for parts in visits_of(booked)
        for each in parts
        if (not days or any(day.fits(each.start.date()) for day in days))
        and (not times or each.start.time() in times or parts[0].start.time() in times)
    ]


def left_behind(clause: Clause, booked: Sequence[Booked]) -> list[Booked] | None:
    """Those at the day and time that the clause rules out: "I can't make Tuesday"."""
    return at(When(clause.when.not_days, clause.when.not_times), booked)


def is_at_own_time(clause: Clause, booked: Sequence[Booked]) -> bool:
    """Whether its day and time only say which appointment is meant."""
    return bool(at(clause.when, booked)) and not clause.when.shift


def wants_another_time(clauses: Sequence[Clause], booked: Sequence[Booked]) -> bool:
    """Whether they ask for a day, a time or a person that none of these appointments has."""
    for clause in clauses:
        if not verbs.sets_values(clause) or verbs.is_background(clause):
            continue
        if clause.has("other_days", "others") or clause.staff.ruled_out:
            return True
        if set(clause.staff.wanted) - {each.staff for each in booked}:
            return True
        is_absent = verbs.verb_of(clause) == "absent" and not clause.has("until")
        is_excuse = is_absent or clause.when.not_days
        is_wanted = (
            clause.when.days or clause.when.times or (clause.when.is_wanted and not is_excuse)
        )
        if is_wanted and not is_at_own_time(clause, booked):
            return True
    return False


def to_cancel(clauses: Sequence[Clause], situation: Situation) -> Among | None:
    """The clause that asks says which. Any other may be a mere reason, so it must fit to count."""
    booked = situation.booked
    clauses = [each for each in clauses if verbs.sets_values(each) and not each.has("keep")]
    is_every = any(map(_means_all, clauses))
    # The "las dos" of "cancela las dos" is no hour.
    clauses = [replace(c, when=replace(c.when, times=())) if _means_all(c) else c for c in clauses]
    asking = [c for c in clauses if verbs.verb_of(c) == "cancel" or c.has("appointment")]
    is_answer = situation.asked is not None
    found = [_described(each, booked) for each in asking]
    if all(each is None for each in found):
        others = [(each, _described(each, booked)) for each in clauses if each not in asking]
        found = [fits for each, fits in others if fits or (is_answer and each.is_plain)]
    clues = [fits for fits in found if fits is not None]
    if not clues:
        return Among(_ids(booked), every=True) if is_every else _the_other(clauses, situation)
    fitting = [each for each in booked if any(each in fits for fits in clues)]
    listed = sum(len(each.when.days) for each in asking or clauses)  # "Tuesday and Thursday"
    return Among(_ids(fitting), every=is_every or 1 < listed == len(visits_of(fitting)))


def to_move(clauses: Sequence[Clause], situation: Situation) -> tuple[Among | None, list[Clause]]:
    """Which appointment, and the clauses that are left to say where it goes."""
    booked, clues = situation.booked, []
    if situation.slots.get("appointment") is not None:
        return _the_other(clauses, situation) or _a_part(clauses, situation), list(clauses)
    rest: list[Clause] = []
    for clause in clauses:
        is_origin = not clause.has("towards", "instead") and not any(c.when.is_wanted for c in rest)
        is_excuse = not clause.is_plain and sum(bool(c.when.days) for c in clauses) > 1
        points = situation.asked == "appointment" or _speaks_of_it(clause) or is_excuse
        if is_origin and points and is_at_own_time(clause, booked):
            clues.append(_described(clause, booked))
            continue
        if clause.has("keep") and not clause.when.is_wanted:
            continue
        if clause.when and not clause.when.is_wanted and clause.has("towards"):
            rest.append(clause)
            continue
        by_staff = situation.asked == "appointment" or bool(clause.staff.ruled_out)
        clues += [left_behind(clause, booked), _by_name(clause, booked, by_staff=by_staff)]
        if is_origin and points:
            clues.append(_in_place(clause.position, booked))
        if not (situation.asked == "appointment" and any(clues) and not clause.when):
            rest.append(clause)
    fitting = [each for each in booked if all(each in fits for fits in clues if fits)]
    return (Among(_ids(fitting)) if any(clues) else None), rest


def _means_all(clause: Clause) -> bool:
    """As in "cancel both", but not "all good"."""
    if clause.stance == "yes" or clause.has("stand_in"):
        return False
    return clause.has("all_of_them") and clause.is_plain


def _speaks_of_it(clause: Clause) -> bool:
    return bool(verbs.verb_of(clause) or verbs.names_their_own(clause) or clause.has("appointment"))


def _described(clause: Clause, booked: Sequence[Booked]) -> list[Booked] | None:
    """Those that fit every clue in the clause; None if it holds no clue."""
    when = clause.when
    by_time = at(when, booked)
    clues = [left_behind(clause, booked) if by_time is None else by_time]
    clues.append(_by_name(clause, booked, by_staff=True))
    if when.period and not when.days:
        clues.append([b for b in booked if when.period[0] <= b.start.date() <= when.period[1]])
    if when.window and not clause.has("negation"):
        clues.append([b for b in booked if when.window[0] <= b.start.time() <= when.window[1]])
    if when.wish:
        clues.append(_in_place(0 if when.wish in ("earliest", "earlier") else -1, booked))
    clues.append(_in_place(clause.position, booked))
    given = [fits for fits in clues if fits is not None]
    return [each for each in booked if all(each in fits for fits in given)] if given else None


def _in_place(position: int | None, booked: Sequence[Booked]) -> list[Booked] | None:
    """The visit at this place in the list or, if there is one visit, that part of it."""
    visits = visits_of(booked)
    in_turn = visits if len(visits) > 1 else [[each] for each in booked]
    if position is None or not -len(in_turn) <= position < len(in_turn):
        return None
    return in_turn[position]


def _by_name(clause: Clause, booked: Sequence[Booked], *, by_staff: bool) -> list[Booked] | None:
    """By the customer's name, the service or the person."""
    said = set(words(" ".join([*clause.unknown, clause.name or ""])))
    said |= {word.removesuffix("s") for word in said}  # "Bob's"
    shared = {each.id: len(said.intersection(words(each.name or ""))) for each in booked}
    staff = clause.staff.ruled_out or clause.staff.wanted if by_staff else ()
    # "I don't want the colour any more" is about the colour.
    services = clause.services.ruled_out if "want" in clause.denied else clause.services.wanted
    clues: list[tuple[object, Callable[[Booked], bool]]] = [
        (services, lambda each: each.service in services),
        (staff, lambda each: each.staff in staff),
        (any(shared.values()), lambda each: shared[each.id] == max(shared.values())),
    ]
    tests = [test for given, test in clues if given]
    return [each for each in booked if all(test(each) for test in tests)] if tests else None


def _a_part(clauses: Sequence[Clause], situation: Situation) -> Among | None:
    """As in "only the colour", when a whole visit is about to be moved."""
    for clause in clauses:
        if clause.has("just") and (
            part := _by_name(clause, situation.chosen_parts, by_staff=False)
        ):
            return Among(_ids(part))
    return None


def _the_other(clauses: Sequence[Clause], situation: Situation) -> Among | None:
    if not situation.chosen or not any(clause.has("other_one") for clause in clauses):
        return None
    others = [each for each in situation.booked if each not in situation.chosen_parts]
    return Among(_ids(others)) if others else None


def _ids(booked: Sequence[Booked]) -> tuple[int, ...]:
    return tuple(each.id for each in booked)
