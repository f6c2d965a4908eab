"""What one clause does by its own words, before the situation is taken into account."""

from collections.abc import Sequence
from typing import Literal

from booking.reading.result import Clause

# "absent" is "I can't come": a cancellation, or a move, or only a limit on a new booking.
Verb = Literal["book", "cancel", "reschedule", "list", "absent"]

TOPICS = (
    *("hours", "which_services", "which_staff", "offer", "bot"),
    *("duration", "price", "cost", "describe", "notice"),
)
_ACTING = ("book", "cancel", "reschedule", "move", "available")
_PROPOSING = (*_ACTING, "propose", "attend", "want", "instead", "rather", "absent", "appointment")


def verb_of(clause: Clause) -> Verb | None:
    """The verb outranks the noun. One that is denied, recalled or supposed asks for nothing."""
    if clause.has("recalled", "supposing") or _enquires(clause):
        return None
    # A verb that anything could follow counts only if its object is, or could be, an appointment.
    is_named = names_an_appointment(clause)
    is_apt = is_named or clause.has_values or len(clause.unknown) < 2
    if clause.has("reschedule"):
        return "reschedule"
    if clause.has("cancel") and (is_apt or not clause.has("verify")):
        return "cancel"
    if clause.has("drop") and is_named and not clause.has("book"):
        return "cancel"
    is_movable = is_named or clause.is_plain or (len(clause.unknown) < 2 and clause.has_values)
    if clause.has("move") and is_movable and not clause.has("book"):
        return "reschedule"
    if clause.has("absent") or ("attend" in clause.denied and not clause.asks):
        return "absent"
    if _is_unwanted(clause):
        return "cancel"
    if clause.has("list") and (clause.has("appointment") or not clause.unknown):
        return "list"
    is_ordered = clause.has("want", "propose", "trade") and not clause.has("verify")
    return "book" if clause.has("book") and (is_apt or is_ordered) else None


def names_an_appointment(clause: Clause) -> bool:
    """As in "the booking", and also "my haircut" or "my 4pm"."""
    return clause.has("appointment", "stand_in") or (clause.has("mine") and _is_a_stand_in(clause))


def names_their_own(clause: Clause) -> bool:
    """As in "my appointment", "I have a cut on Friday" or "confirm the booking"."""
    if clause.has("usual", "payment") or (clause.count and not clause.has("appointment")):
        return False
    if clause.has("appointment"):
        return clause.has("mine", "having", "check")
    if clause.has("stand_in"):
        return True
    is_had = clause.has("having") and clause.is_plain and not clause.has("available")
    if is_had and (clause.services or clause.has("trade")):
        return True
    is_clear = clause.is_plain or (clause.has("verify") and not clause.unknown)
    return clause.has("mine") and is_clear and _is_a_stand_in(clause)


def sets_values(clause: Clause) -> bool:
    """A question sets nothing, unless it proposes."""
    if clause.has("supposing", "recalled", "late") or clause.denied & {"move", "reschedule"}:
        return False
    is_parting = clause.has("enough", "get_back")
    if is_parting and not clause.has("book", "propose", "instead", "rather", "drop"):
        return False  # "that's all for today", "I'll let you know tomorrow"
    if clause.has("payment") and _enquires(clause):
        return False
    if clause.faq or (clause.has(*TOPICS) and not (clause.has("which_staff") and clause.when)):
        is_beside_it = clause.is_plain and not clause.asks and not clause.has("want", *TOPICS)
        return is_beside_it or (clause.has(*_ACTING) and not _enquires(clause))
    if clause.has("question") and not clause.has(*_PROPOSING):
        is_apt = clause.is_plain or (len(clause.unknown) < 2 and not clause.has("topic"))
        return is_apt and not clause.has("verify")
    return True


def is_background(clause: Clause) -> bool:
    """A reason, whose day or time is not the one that is wanted: "I have a class at 2"."""
    if clause.has("time_off"):
        return False
    if not clause.has("having", "because"):
        return False
    if clause.has(*_ACTING, "propose", "want", "rather", "appointment"):
        return False
    return not clause.is_plain or clause.has("because", "others") or bool(clause.services)


def foremost(competing: Sequence[Clause]) -> list[Clause]:
    """Whose values count: a conclusion, or else a request, or else a remark. Never a reason."""
    stated = [clause for clause in competing if not is_background(clause)]
    stated = [clause for clause in stated if not _is_elsewhere(clause)] or stated
    concluding = [clause for clause in stated if clause.has("therefore")]
    asking = [c for c in stated if c.is_plain or c.asks or c.has(*_PROPOSING)]
    return concluding or asking or stated


def _is_elsewhere(clause: Clause) -> bool:
    """As in "I'm at the dentist on Wednesday"."""
    return clause.has("occupied") and not clause.has("time_off", "therefore", *_PROPOSING)


def _enquires(clause: Clause) -> bool:
    """As in "is there a fee to cancel?" and "how long does it take to book?"."""
    if clause.has("notice"):
        return True
    if clause.has("payment") and not clause.has("book", "cancel", "reschedule") and not clause.when:
        return True
    return clause.has("price", "duration") and (clause.asks or not clause.has("want", "book"))


def _is_a_stand_in(clause: Clause) -> bool:
    return bool((clause.has("trade") and not clause.has("staff")) or clause.services or clause.when)


def _is_unwanted(clause: Clause) -> bool:
    """As in "I don't need the appointment any more", but not "I don't want to cancel it"."""
    if clause.denied.isdisjoint({"want", "book"}) or clause.denied - {"want", "book"}:
        return False
    if clause.has("anymore", "stop"):
        return not clause.has("enough")
    return "want" in clause.denied and names_an_appointment(clause) and not clause.when.not_times
