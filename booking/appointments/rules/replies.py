"""Answers to the open flow as a whole: a yes or a no to its summary, and giving it up."""

from collections.abc import Sequence

from msgspec.structs import replace

from booking.appointments.rules import verbs, visits
from booking.appointments.rules.situation import Situation
from booking.engine.acts import Act, Confirm, Drop
from booking.engine.flow import CONFIRM
from booking.reading.answers import agreement, stands_against
from booking.reading.result import Clause, Utterance

_OWN_VERBS = {"cancel": ("cancel", "absent"), "reschedule": ("reschedule",)}
_SECOND_THOUGHTS = ("contrast", "instead", "rather", "supposing", "other_one", "give_up")
_ANOTHER_WAY = ("verify", "date", "time", "name", "other_days", "others", "other_one", "negation")


def yes_to_summary(clauses: Sequence[Clause], situation: Situation) -> Confirm | None:
    if situation.asked != CONFIRM:
        return None
    if situation.kind in _OWN_VERBS:
        return _yes_to_a_change(clauses, situation)
    agreed = agreement([_as_agreed(clause, situation) for clause in clauses])
    return Confirm(is_firm=agreed == "yes") if agreed else None


def no_to_summary(said: Utterance, situation: Situation) -> list[Act]:
    if situation.asked != CONFIRM or not said.refuses:
        return []
    is_outright = any(clause.stance == "no" for clause in said.clauses)
    if is_outright and not situation.was_summary and said.is_only("done", "skip"):
        return [Drop()]  # there is nothing that they would like to change
    is_vague = not any(c.has_values or c.asks or c.has("want") for c in said.clauses)
    if situation.kind == "cancel" and not is_outright:
        # "Sorry", or "I'm not well", is no reason to keep an appointment.
        is_vague = is_vague and all(
            c.is_plain and c.has("negation", "enough") for c in said.clauses
        )
    return [Confirm(is_yes=False)] if is_outright or is_vague else []


def gives_up(clauses: Sequence[Clause], situation: Situation) -> bool:
    """Not if the message also says what it wants: "never mind, make it Friday"."""
    is_changing = situation.kind in _OWN_VERBS
    if is_changing and _is_kept(clauses, situation) and not any(map(verbs.verb_of, clauses)):
        return situation.kind == "cancel" or not any(c.has("contrast") for c in clauses)
    if _has_values(clauses) or any(visits.is_about_a_part(c, situation) for c in clauses):
        return False
    if any(clause.has("give_up") or "stop" in clause.only for clause in clauses):
        return not any(
            verbs.verb_of(clause) in _OWN_VERBS.get(situation.kind or "", ()) for clause in clauses
        )
    if any(clause.has("wait") for clause in clauses):
        return False
    if situation.kind == "book" and any(map(_drops_it, clauses)):
        return True
    own = {"cancel", "move", "reschedule"} if is_changing else {"book"}
    if any(clause.denied & own for clause in clauses):
        return True
    if not situation.kind and any("cancel" in clause.only for clause in clauses):
        return True
    is_leaving = any(clause.has("goodbye", "enough") for clause in clauses)
    is_willing = any(clause.has("plain_yes") and clause.stance == "yes" for clause in clauses)
    if not _is_refused(clauses) and (is_willing or any(map(_hesitates, clauses))):
        return False
    return is_leaving and not any(clause.asks or verbs.verb_of(clause) for clause in clauses)


def _as_agreed(clause: Clause, situation: Situation) -> Clause:
    """In "10 is good", only the draft shows that the number is its own hour."""
    is_praised = clause.is_plain and clause.has("yes") and not clause.stance and not clause.asks
    if is_praised and situation.at in clause.when.loose_hours and not clause.has("negation"):
        return replace(clause, stance="yes")
    return clause


def _yes_to_a_change(clauses: Sequence[Clause], situation: Situation) -> Confirm | None:
    """Here "yes, cancel it" is a yes, while "ok, keep it" and "yes, is there a fee?" are not."""
    if any(
        clause.has("keep", "price") or clause.denied - {"attend", "want", "talk"}
        for clause in clauses
    ):
        return None
    own = _OWN_VERBS[situation.kind or ""]
    again = [c for c in clauses if verbs.verb_of(c) in own and c.stance not in ("no", "doubt")]
    is_plain_yes = any(clause.has("plain_yes") for clause in clauses)
    is_explained = situation.kind == "cancel" and (is_plain_yes or bool(again))
    rest = [c for c in clauses if c not in again and not _is_an_excuse(c, is_explained)]
    may_mean_keep = any(clause.has("as_is", "attend") for clause in rest)  # "it's fine", "see you"
    if situation.kind == "cancel" and may_mean_keep and not is_plain_yes and not again:
        return None
    if agreed := agreement(rest):
        return Confirm(is_firm=agreed == "yes" or bool(again))
    is_repeated = any(map(_insists, again))
    return Confirm() if is_repeated and not any(stands_against(c, True) for c in rest) else None


def _is_kept(clauses: Sequence[Clause], situation: Situation) -> bool:
    """Whether the appointment is to stay as it is. "Keep the time" may be half of a move."""
    keeping = [c for c in clauses if c.has("keep") and not c.has("same", "same_day")]
    if any(not clause.has("date", "time") for clause in keeping):
        return True
    if _has_values(clauses):
        return False
    if keeping and situation.asked == CONFIRM:
        return not any(clause.has("propose", "other_days", "others") for clause in clauses)
    return any(clause.has("as_is") for clause in clauses) and _is_refused(clauses)


def _insists(clause: Clause) -> bool:
    """A bare "cancel" or "cancel that" could mean "stop this", and "I can't come" is old news."""
    is_bare = " " not in clause.text or (clause.has("change") and not clause.has("apology"))
    if is_bare or verbs.verb_of(clause) == "absent":
        return False
    return clause.is_plain and not clause.has(*_ANOTHER_WAY)


def _drops_it(clause: Clause) -> bool:
    """As in "forget this extra one", but not "forget the time"."""
    is_about_a_slot = clause.slots or clause.has("date", "time", "name", "service", "staff")
    is_about_it = clause.has("another", "this_one") and not is_about_a_slot
    return clause.has("drop") and clause.is_plain and is_about_it


def _is_refused(clauses: Sequence[Clause]) -> bool:
    return any(clause.stance == "no" for clause in clauses)


def _has_values(clauses: Sequence[Clause]) -> bool:
    """Values that are wanted, as against those in "I'll call you tomorrow"."""
    asking = [clause for clause in clauses if not clause.has("someday", "give_up", "goodbye")]
    asking += [clause for clause in clauses if clause.has("propose", "rather", "instead")]
    asking = [c for c in asking if c.is_plain or not c.when.wish]  # "it's too busy right now"
    return any(c.when.is_wanted or c.services.wanted or c.staff or c.name for c in asking)


def _hesitates(clause: Clause) -> bool:
    return clause.stance == "doubt" and not clause.has("enough", "goodbye")


def _is_an_excuse(clause: Clause, is_explained: bool) -> bool:
    """An apology, or the reason that comes with a clear yes to cancelling: "yes, I'm not well"."""
    if clause.stance in ("yes", "ok", "no") or clause.asks or clause.has(*_SECOND_THOUGHTS):
        return False
    if clause.has("apology"):
        return not clause.has_values
    is_for_later = clause.has("someday")  # "I'll ring to rebook"
    is_hedged = clause.stance == "doubt" or clause.has("move", "reschedule", "wait", "propose")
    return is_explained and (is_for_later or not is_hedged)
