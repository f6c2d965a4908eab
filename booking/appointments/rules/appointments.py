"""Which of the customer's own appointments a message points at."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from booking.appointments.found import Among
from booking.appointments.rules.situation import Booked, Situation
from booking.appointments.rules.table import fits, where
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


def to_cancel(clauses: Sequence[Clause], situation: Situation) -> Among | None:
    """The clause that asks says which. Any other may be a mere reason, so it must fit to count."""
    booked, clauses = situation.booked, where(clauses, "sets_values -keep")
    every = where(clauses, "all_of_them plain -says_yes|stand_in")  # "both", but not "all good"
    # The "las dos" of "cancela las dos" is no hour.
    clauses = [replace(c, when=replace(c.when, times=())) if c in every else c for c in clauses]
    put_right = where(clauses, "plain has_values -verb|and|as_well|negation +says_no|instead|wait")
    asking = [each for each in clauses[1:][-1:] if each in put_right]  # "no wait, the colour"
    asking = asking or where(clauses, "to_cancel|appointment / to_miss rules_out_day")
    found = [_described(each, booked) for each in asking]
    if all(each is None for each in found):
        others = [(each, _described(each, booked)) for each in clauses if each not in asking]
        found = [own for each, own in others if own or (situation.asked and each.is_plain)]
    clues = [own for own in found if own is not None]
    if not clues:
        return Among(_ids(booked), every=True) if every else _the_other(clauses, situation)
    fitting = [each for each in booked if any(each in own for own in clues)]
    whose = (_by_name(each, fitting, by_staff=False) for each in where(clauses, "-any_service"))
    fitting = fitting if every else next(filter(None, whose), fitting)  # "Leo is ill, cancel his"
    listed = sum(len(each.when.days) for each in asking or clauses)  # "Tuesday and Thursday"
    return Among(_ids(fitting), every=bool(every) or 1 < listed == len(visits_of(fitting)))


def to_move(clauses: Sequence[Clause], situation: Situation) -> tuple[Among | None, list[Clause]]:
    """Which appointment, and the clauses that are left to say where it goes."""
    booked, clues, is_asked = situation.booked, [], situation.asked == "appointment"
    if situation.slots.get("appointment") is not None:
        return _the_other(clauses, situation), list(clauses)
    rest: list[Clause] = []
    for clause in clauses:
        is_excuse = not clause.is_plain and len(where(clauses, "has_day")) > 1
        points = is_asked or is_excuse or clause.has("verb", "their_own", "appointment", "except")
        points = points and not where(rest, "wants_when")
        is_origin = points and fits(clause, "-towards|instead / except any_service")
        shift = clause.when.shift  # "push Thursday's back an hour"
        if is_origin and at(clause.when, booked) and not (shift and not shift.seconds):
            clues.append(_described(clause, booked))
            rest += [replace(clause, when=When(shift=shift))] if shift or clause.services else []
        elif fits(clause, "towards has_when -wants_when|keep"):
            rest.append(clause)
        elif not fits(clause, "keep -wants_when"):
            by_staff = is_asked or clause.has("rules_out_staff")
            clues += [left_behind(clause, booked), _by_name(clause, booked, by_staff=by_staff)]
            clues.append(_in_place(clause.position, booked) if is_origin else None)
            rest += [] if is_asked and any(clues) and not clause.when else [clause]
    fitting = [each for each in booked if all(each in own for own in clues if own)]
    return (Among(_ids(fitting)) if any(clues) else None), rest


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
    is_left = fits(clause, "not_want / other_service own_service")
    services = (is_left and clause.services.ruled_out) or clause.services.wanted
    clues: list[tuple[object, Callable[[Booked], bool]]] = [
        (services, lambda each: each.service in services),
        (staff, lambda each: each.staff in staff),
        (any(shared.values()), lambda each: shared[each.id] == max(shared.values())),
    ]
    tests = [test for given, test in clues if given]
    return [each for each in booked if all(test(each) for test in tests)] if tests else None


def _the_other(clauses: Sequence[Clause], situation: Situation) -> Among | None:
    if not situation.chosen or not where(clauses, "other_one"):
        return None
    others = [each for each in situation.booked if each not in situation.chosen_parts]
    return Among(_ids(others)) if others else None


def _ids(booked: Sequence[Booked]) -> tuple[int, ...]:
    return tuple(each.id for each in booked)
