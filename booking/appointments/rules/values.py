"""What a message's clauses give the flow that they are for."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace

from booking.appointments.actions import Locate, RuleOut, Usual, Visit
from booking.appointments.rules import appointments, timing, verbs, visits
from booking.appointments.rules.situation import Situation
from booking.appointments.visit import COMPANION, also_for, chosen_among, guests_in, visits_of
from booking.engine.acts import Act, Browse, Clear, Give, Mention, Say
from booking.engine.flow import CONFIRM
from booking.reading.result import Clause, Named, Utterance, Zone
from booking.text import words

_ALIKE = 0.55  # "Jon" and "John", "Stephen" and "Steven"
_CALLED = ("date", "time", "name", "service", "staff")


def acts_for(clauses: Sequence[Clause], situation: Situation) -> list[Act]:
    return [*zone_named(clauses, situation), *_values(clauses, situation)]


def bare_answer(said: Utterance, situation: Situation) -> list[Act]:
    """The commonest message: a booking's day, time or name, and nothing else.

    The other rules would come to the same, at several times the cost.
    """
    if situation.kind != "book" or situation.asked not in ("date", "time", "name"):
        return []
    if len(said.clauses) != 1 or not said.clauses[0].is_plain:
        return []
    clause, of_values = said.clauses[0], {"value", "named", "filler", "pause", "polite"}
    if clause.tags - of_values or clause.services or clause.staff or clause.zone or clause.listed:
        return []
    if clause.count or clause.faq or clause.slots or clause.triggers or clause.denied:
        return []
    found: dict[str, object] = {}
    acts = timing.acts_for(said.clauses, situation, found)
    if name := _name(said.clauses, situation):
        found["name"] = name
    return [*acts, Mention(found)] if found else []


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
    found: dict[str, object] = {}
    acts: list[Act] = []
    if situation.kind == "reschedule":
        which, clauses = appointments.to_move(clauses, situation)
        if which:
            found["appointment"] = which
        if which and len(visits_of(chosen_among(situation.booked, list(which.ids)))) == 1:
            situation = situation.with_slot("appointment", list(which.ids))
    live = [clause for clause in clauses if verbs.sets_values(clause)]
    is_booking = situation.kind == "book"
    joined = visits.added_to(clauses, situation.booked) if is_booking and not situation.day else []
    if is_booking and not joined and (later := visits.for_another_day(live, situation)):
        acts.append(Say("ONE_AT_A_TIME"))
        live, clauses = ([c for c in each if c not in later] for each in (live, clauses))
    if is_booking and situation.asked != "name" and any(each.has("usual") for each in live):
        acts.append(Usual())
    timed = timing.acts_for([*live, *_day_asked_about(clauses, live)], situation, found)
    acts += [] if joined else timed
    acts += _staff(live, situation, found)
    served = _service(live, situation, found)
    if name := _name(clauses, situation):
        found["name"] = name
    if joined:
        acts += visits.joining(clauses, joined, found)
    elif is_booking:
        acts += (
            _companion(clauses, situation, found)
            or visits.acts_for(live, situation, found)
            or served
        )
    else:
        acts += served
    is_browsing = any(isinstance(act, Browse) for act in acts)
    wrong = [] if is_browsing else _said_to_be_wrong(clauses, situation)
    return [*(Clear(slot) for slot in wrong if slot not in found), *acts, Mention(found)]


def _day_asked_about(clauses: Sequence[Clause], live: Sequence[Clause]) -> list[Clause]:
    """As in "are you open on Friday? I'd like 10"."""
    is_wanted = any(each.when.times or each.has("book", "want") for each in live)
    if not is_wanted or any(each.when.days or each.when.period for each in live):
        return []
    return [each for each in clauses if each.has("hours") and len(each.when.days) == 1]


def _companion(
    clauses: Sequence[Clause], situation: Situation, found: dict[str, object]
) -> list[Act]:
    """The names of the others in a visit, as they are asked for or put right."""
    first, *others = guests_in(situation.slots)
    names = [
        name for c in clauses for each in c.listed if each.kind == "person" for name in each.names
    ]
    if situation.asked == COMPANION and (names or "name" in found):
        return [Give(COMPANION, name) for name in names or [str(found.pop("name"))]]
    wrong = next((clause.not_name for clause in clauses if clause.not_name), "")
    for new in (c.name or c.loose_name for c in clauses if not c.has("as_well", "just")):
        for index, guest in enumerate(others if new and not names else ()):
            if new and new != guest.name and (name := _corrected(guest.name or "", new, wrong)):
                others[index] = replace(guest, name=name)
                found.pop("name", None)
                return [Visit(also_for([first, *others]))]
    return []


def _service(
    clauses: Sequence[Clause], situation: Situation, found: dict[str, object]
) -> list[Act]:
    naming = [each for each in clauses if each.services.wanted]
    chosen = [each for each in naming if each.has("just", "instead", "rather")]
    foremost = chosen or verbs.foremost(naming) or naming
    named = _together([c.services for c in clauses if c in foremost or c not in naming])
    if situation.kind == "reschedule":
        is_other = situation.chosen and set(named.wanted) - {b.service for b in situation.booked}
        return [Say("NO_SERVICE_CHANGE")] if is_other else []
    if named.wanted:
        found["service"] = named
    elif situation.slots.get("service") in named.ruled_out:
        return [Clear("service")]
    elif situation.asked == "service" and any(c.has("others") for c in clauses):
        return [Browse("service", "more")]
    return []


def _staff(clauses: Sequence[Clause], situation: Situation, found: dict[str, object]) -> list[Act]:
    # "Thanks Jess" and "Hi Tom" speak to them.
    addressed = [c for c in clauses if c.has("greeting", "thanks") and not c.has("with", "book")]
    named = _together([each.staff for each in clauses if each not in addressed or each.when])
    is_about_the_offer = situation.asked in ("date", "time") and any(
        clause.has("whichever") and not clause.has("with") for clause in clauses
    )
    if named or named.stranger:
        found["staff"] = named
    elif any(c.has("anyone") and c.is_plain for c in clauses) and not is_about_the_offer:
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


def _name(clauses: Sequence[Clause], situation: Situation) -> str | None:
    if situation.asked == "name" and any("same" in clause.only for clause in clauses):
        return next((each.name for each in clauses if each.name), situation.known_name)
    current = situation.slots.get("name")
    if not isinstance(current, str) or situation.asked == COMPANION:
        current = ""  # a companion's name is no correction of the customer's
    wrong = next((clause.not_name for clause in clauses if clause.not_name), "")
    given = next((c.name for c in clauses if c.name and not c.has("surname")), None)
    family = next((c.name or c.loose_name for c in clauses if c.has("surname")), None)
    if given and family:
        return f"{given} {family}"
    for clause in clauses:
        if clause.name and current and clause.has("surname"):
            return " ".join([*(current.split()[:-1] or [current]), clause.name])
        if clause.name:
            return _corrected(current, clause.name, wrong) or clause.name
    for name in (clause.loose_name for clause in clauses if clause.loose_name and not clause.asks):
        if corrected := _corrected(current, name, wrong):
            return corrected
        # Otherwise it must look like a full name: "sorry, John Smith".
        if " " in name and name[0].isupper() and name.split()[-1][0].isupper():
            return name
    return None


def _corrected(current: str, new: str, wrong: str) -> str | None:
    """The current name with one part of it put right: "it's Robyn, not Robin"."""
    parts = current.split()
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
    is_approving = any(clause.has("yes") for clause in clauses)  # "yes, the day and time are right"
    for clause in clauses:
        is_changed = clause.has("move", "amend", "no", "negation", "another", "others")
        is_answer = situation.asked == CONFIRM and not clause.asks and not clause.has("yes", "ok")
        is_answer = is_answer and (clause.has("contrast") or not is_approving)
        is_bare = clause.is_plain and not clause.when.is_wanted and not clause.has("keep", "same")
        if is_bare and (is_changed or is_answer):
            wrong += [*clause.slots, *(slot for slot in _CALLED if clause.has(slot))]
            wrong += ["name"] if clause.has("surname") else []
            wrong += ["time"] if clause.has("others") and situation.asked != "date" else []
    return [slot for slot in situation.changeable if slot in wrong]
