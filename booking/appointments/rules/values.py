"""What a message's clauses give the flow that they are for."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace

from booking.appointments.actions import Locate, Narrow, Rename, RuleOut, Usual, Visit
from booking.appointments.found import Found
from booking.appointments.rules import appointments, timing, visits
from booking.appointments.rules.situation import Situation
from booking.appointments.rules.table import fits, where
from booking.appointments.visit import COMPANION, also_for, chosen_among, guests_in, visits_of
from booking.engine.acts import Act, Browse, Clear, Give, Mention, Say, Start
from booking.reading.result import Clause, Named, Zone
from booking.text import words

_ALIKE = 0.55  # "Jon" and "John", "Stephen" and "Steven"
_LACKS_ONE = "-HAS_SERVICE / has_need +instead|amend"
_CALLED = ("date", "time", "name", "service", "staff")


def acts_for(clauses: Sequence[Clause], situation: Situation) -> list[Act]:
    return [*zone_named(clauses, situation), *_values(clauses, situation)]


def zone_named(clauses: Sequence[Clause], situation: Situation) -> list[Act]:
    """The business's own zone is no news, unless that is where the customer now is."""
    zone = next((clause.zone for clause in clauses if clause.zone), None)
    if zone and situation.asked != "timezone" and timing.is_ours(zone, situation):
        return [Locate(Zone(zone.typed, kind="ours"))]
    return [Locate(zone)] if zone else []


def _values(clauses: Sequence[Clause], situation: Situation) -> list[Act]:
    if situation.kind == "list":
        return []
    if situation.kind == "cancel":
        which = appointments.to_cancel(clauses, situation)
        return [Mention({"appointment": which} if which else {})]
    found: Found = {}
    naming = where(clauses, "IN_RESCHEDULE to_move own_time -towards") if situation.chosen else []
    if any(not appointments.at(each.when, situation.chosen_parts) for each in naming):
        afresh = replace(situation.within("reschedule", is_new=True), slots={})  # it is of another
        return [Start("reschedule", slots={}), *_values(clauses, afresh)]
    if situation.kind == "reschedule":
        which, clauses = appointments.to_move(clauses, situation)
        if which:
            found["appointment"] = which
        if which and len(visits_of(chosen_among(situation.booked, list(which.ids)))) == 1:
            situation = situation.with_slot("appointment", list(which.ids))
    acts = (_booking if situation.kind == "book" else _any_flow)(clauses, situation, found)
    is_browsing = any(isinstance(act, Browse) for act in acts)
    wrong = [] if is_browsing else _said_to_be_wrong(clauses, situation)
    return [*(Clear(slot) for slot in wrong if slot not in found), *acts, Mention(found)]


def _booking(clauses: Sequence[Clause], situation: Situation, found: Found) -> list[Act]:
    """A booking may be a visit of several parts, or join one that stands."""
    if not situation.day and (joined := visits.added_to(clauses, situation.booked)):
        acts = [a for a in _any_flow(clauses, situation, found) if type(a) not in (Narrow, Browse)]
        return acts + visits.joining(clauses, joined, found)
    later = visits.for_another_day(where(clauses, "sets_values"), situation)
    acts = [Say("ONE_AT_A_TIME")] if later else []
    clauses = [each for each in clauses if each not in later]
    acts += [Usual()] if where(clauses, "usual sets_values -ASKED_NAME") else []
    acts += _any_flow(clauses, situation, found)
    parts = _companion(clauses, situation, found)
    parts = parts or visits.acts_for(where(clauses, "sets_values"), situation, found)
    return [act for act in acts if not (parts and act == Clear("service"))] + parts


def _any_flow(clauses: Sequence[Clause], situation: Situation, found: Found) -> list[Act]:
    dated = live = where(clauses, "sets_values")
    if where(live, "has_time|book|want !has_day|has_period"):  # "open on Friday? I'd like 10"
        dated = live + [c for c in where(clauses, "hours|counts_places") if len(c.when.days) == 1]
    if name := _name(clauses, situation):
        found["name"] = name
    praised = where(clauses, "praise has_staff") if where(live, "with !has_staff") else []  # "him"
    acts = timing.acts_for(dated, situation, found)
    return [*acts, *_staff(live + praised, found), *_service(clauses, situation, found)]


def _companion(clauses: Sequence[Clause], situation: Situation, found: Found) -> list[Act]:
    """The names of the others in a visit, as they are asked for or put right."""
    first, *others = guests_in(situation.slots)
    names = [name for c in clauses for p in c.listed if p.kind == "person" for name in p.names]
    if situation.asked == COMPANION and (names or "name" in found):
        return [Give(COMPANION, name) for name in names or [str(found.pop("name"))]]
    for new in (c.name or c.loose_name for c in clauses if not c.has("as_well", "just")):
        for index, guest in enumerate(others if new and not names else ()):
            if new and new != guest.name and (name := _corrected(guest.name or "", new, clauses)):
                others[index] = replace(guest, name=name)
                found.pop("name", None)
                return [Visit(also_for([first, *others]))]
    return []


def _service(clauses: Sequence[Clause], situation: Situation, found: Found) -> list[Act]:
    live = where(clauses, "sets_values")
    naming = where(live, "has_service")
    foremost = where(naming, "just|instead|rather") or timing.foremost(naming) or naming
    named = _together([c.services for c in live if c in foremost or c not in naming])
    if situation.kind == "reschedule":
        own = {each.service for each in situation.chosen_parts or situation.booked}
        if others := tuple(name for name in named.wanted if name not in own):
            found["service"] = Named(others)
        return []
    if named.wanted:  # of two, the one that they have is not what they ask for
        had = situation.slots.get("service"), *(each.service for each in situation.booked)
        news = tuple(name for name in named.wanted if name not in had or where(live, "or"))
        found["service"] = replace(named, wanted=news or named.wanted)
    elif situation.slots.get("service") in named.ruled_out:
        return [Clear("service")]
    elif where(live, "ASKED_SERVICE others"):
        return [Browse("service", "more")]
    elif where(clauses, _LACKS_ONE) and (implied := _implied(clauses, situation)):
        found["service"] = Named(implied)
    return []


def _implied(clauses: Sequence[Clause], situation: Situation) -> tuple[str, ...]:
    """The services that the message describes, or asks about, or that were just discussed."""
    if described := [name for c in where(clauses, "-recalled") for name in c.needs]:
        return tuple(dict.fromkeys(described))
    if not where(clauses, "sets_values to_book|go_ahead|wants_when|available|want !stranger"):
        return ()
    if where(clauses, "lesson -reason") and (classes := situation.having("classes")):
        return classes
    asked_about = [name for c in where(clauses, "on_topic|praise") for name in c.services.wanted]
    names = tuple(asked_about or situation.in_view)
    return names if len(names) == 1 else ()


def _staff(clauses: Sequence[Clause], found: Found) -> list[Act]:
    # "Thanks Jess" and "Hi Tom" speak to them.
    named = _together([c.staff for c in where(clauses, "-greeting|thanks / with|book|has_when")])
    is_about_the_offer = where(clauses, "ASKED_DATE|ASKED_TIME whichever -with")
    if named or named.stranger:
        found["staff"] = named
    elif where(clauses, "anyone plain") and not is_about_the_offer:
        found["staff"] = Named()
    return [RuleOut(staff=named.ruled_out)] if named.ruled_out else []


def _together(named: Sequence[Named]) -> Named:
    """A later clause overrules an earlier one."""
    verdicts: dict[str, bool] = {}
    for each in named:
        verdicts |= dict.fromkeys(each.wanted, True) | dict.fromkeys(each.ruled_out, False)
    return Named(
        tuple(name for name, is_wanted in verdicts.items() if is_wanted),
        tuple(name for name, is_wanted in verdicts.items() if not is_wanted),
        next((each.stranger for each in named if each.stranger), None),
    )


def renamed(clauses: Sequence[Clause], situation: Situation) -> Rename | None:
    """As in "actually it's Robyn" and "change the name to Sam Lee", once the booking is made."""
    booked = situation.booked
    for new in filter(None, (each.name or each.loose_name for each in clauses)):
        for each in booked:
            if (name := _corrected(each.name or "", new, clauses)) and name != each.name:
                return Rename(each.id, name)
    if len({each.name for each in booked}) != 1 or not where(clauses, "move has_name"):
        return None
    name = _name(clauses, situation.with_slot("name", booked[0].name))
    return Rename(booked[0].id, name) if name else None


def _name(clauses: Sequence[Clause], situation: Situation) -> str | None:
    if situation.asked == "name" and where(clauses, "only_same"):
        return visits.first_name(clauses) or situation.known_name
    current = situation.slots.get("name")
    if not isinstance(current, str) or situation.asked == COMPANION or where(clauses, "relative"):
        current = ""  # someone else's name is no correction of the customer's
    given = next((c.name for c in clauses if c.name and not c.has("surname")), None)
    family = next((c.name or c.loose_name for c in clauses if c.has("surname")), None)
    given = given or next((c.loose_name for c in where(clauses, "name -surname")), None)
    if given and family:
        return f"{given} {family}"
    if family and current:
        return " ".join([*(current.split()[:-1] or [current]), family])
    if name := visits.first_name(clauses):
        fuller = (c.loose_name for c in clauses if name in (c.loose_name or "").split())
        return next(fuller, None) or _corrected(current, name, clauses) or name  # "Lee. Ann Lee"
    for name in filter(None, (clause.loose_name for clause in where(clauses, "-asks|trade"))):
        if corrected := _corrected(current, name, clauses):
            return corrected
        # Otherwise it must look like a full name: "sorry, John Smith".
        if " " in name and name[0].isupper() and name.split()[-1][0].isupper():
            return name
    return None


def _corrected(current: str, new: str, clauses: Sequence[Clause]) -> str | None:
    """The current name with one part of it put right: "it's Robyn, not Robin"."""
    parts, wrong = current.split(), next((c.not_name for c in clauses if c.not_name), "")
    folded = ["".join(words(part)) for part in parts]
    mistaken = [index for index, part in enumerate(folded) if part in words(wrong)]
    if len(new.split()) >= len(parts):
        is_alike = _likeness("".join(folded), new) >= _ALIKE
        return new if parts and (mistaken or is_alike) else None
    if not mistaken and " " not in new:
        nearest = max(range(len(parts)), key=lambda index: _likeness(folded[index], new))
        mistaken = [nearest] if _likeness(folded[nearest], new) >= _ALIKE else []
    if not mistaken:
        return None
    return " ".join([*parts[: mistaken[0]], new, *parts[mistaken[-1] + 1 :]])


def _likeness(folded: str, typed: str) -> float:
    return SequenceMatcher(None, folded, "".join(words(typed))).ratio()


def _said_to_be_wrong(clauses: Sequence[Clause], situation: Situation) -> list[str]:
    """As in "change the time". After "what would you like to change?", "the time" is enough."""
    wrong = []
    for clause in where(
        clauses,
        "move|amend|no|negation|another|others / ASKED_CONFIRM contrast -asks|yes|ok"
        " / ASKED_CONFIRM -asks|ok !yes unless -plain / wants_when|keep|same",
    ):
        wrong += [*clause.slots, *(slot for slot in _CALLED if clause.has(slot))]
        wrong += ["name"] if clause.has("surname") else []
        wrong += ["time"] if fits(clause, "others -ASKED_DATE") else []
    return [slot for slot in situation.changeable if slot in wrong]
