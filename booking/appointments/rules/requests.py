"""Which flow each part of a message is for. The verb comes first, and then the situation."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from booking.appointments.actions import SeeYou
from booking.appointments.rules import appointments, implied, replies, verbs, visits
from booking.appointments.rules.situation import Situation
from booking.appointments.rules.verbs import Verb
from booking.engine.acts import Act, Courtesy, Drop
from booking.reading.answers import agreement
from booking.reading.result import Clause


@dataclass(eq=False)
class Request:
    clauses: list[Clause] = field(default_factory=list)
    verb: Verb | None = None
    flow: str | None = None
    replaces: bool = False  # the open flow: a move in place of a cancellation
    is_new: bool = False  # though a flow of the same name is open, and about to finish
    tied: tuple[str, ...] = ()  # the flows that it fits equally well
    instead: Act | None = None  # what it comes to, if that is no flow


def requests_in(clauses: Sequence[Clause], situation: Situation) -> list[Request]:
    if situation.is_only_flow and not situation.asked:  # the host has judged this very message
        return [Request(list(clauses), flow=situation.flow)]
    if triggered := _triggered(clauses, situation):
        return [triggered]
    answered = _answer_to_the_summary(clauses, situation)
    requests = _by_verb(clauses[len(answered) :], situation)
    for request in requests:
        _settle(request, situation.within("") if answered else situation)
        request.is_new = bool(answered)
    return [Request(answered, flow=situation.flow), *requests] if answered else requests


def _triggered(clauses: Sequence[Clause], situation: Situation) -> Request | None:
    """By a flow's own triggers. The one with most words wins, and a built-in verb competes."""
    scores: dict[str, int] = {}
    for trigger in (each for clause in clauses for each in clause.triggers if not each.is_hint):
        scores[trigger.flow] = max(scores.get(trigger.flow, 0), trigger.size)
    if not scores or situation.is_only_flow or (situation.was_summary and agreement(clauses)):
        return None
    for clause in clauses:
        verb, is_named = verbs.verb_of(clause), verbs.names_an_appointment(clause)
        if verb and verb in situation.flows and (verb in ("book", "list") or is_named):
            scores.setdefault(verb, 1 if verb == "book" else 2)
    best = tuple(flow for flow in situation.flows if scores.get(flow) == max(scores.values()))
    if situation.flow in best:
        return None
    kinds = {situation.flows[flow] for flow in best}
    if len(kinds) == 1 and None not in kinds:  # "book a consultation": the copy is more specific
        best = tuple(flow for flow in best if flow != situation.flows[flow]) or best
    return Request(list(clauses), flow=best[0], tied=best if len(best) > 1 else ())


def _answer_to_the_summary(clauses: Sequence[Clause], situation: Situation) -> list[Clause]:
    """The yes in "yes, and book another for Friday", where what follows is a request of its own."""
    for index, clause in enumerate(clauses if situation.was_summary else ()):
        verb = verbs.verb_of(clause)
        if verb == "book" and situation.kind == "book":
            is_separate = clause.has("another") and not clause.stance
        elif verb == "book":
            is_separate = not any(each.has("instead") for each in clauses)
        else:
            is_own = situation.kind == "book" and _is_about_their_own([clause], situation)
            is_separate = verb == "cancel" and is_own
        if is_separate:
            yes = replies.yes_to_summary(clauses[:index], situation)
            return list(clauses[:index]) if yes and yes.is_firm else []
    return []


def _by_verb(clauses: Sequence[Clause], situation: Situation) -> list[Request]:
    """A clause with no verb of its own belongs to the request before it."""
    requests = [Request()]
    for clause in clauses:
        verb, last = verbs.verb_of(clause), requests[-1]
        is_for_later = last.verb and clause.has("someday") and not clause.when.days
        # "I was going to move it, but there's no need any more" is about the move.
        is_recalled = any(
            each.has("recalled") and each.has("move", "cancel", "reschedule")
            for each in last.clauses
        )
        is_about_that = is_recalled and clause.denied and not clause.has("appointment")
        if verb and not is_for_later and not (is_about_that and verb == "cancel"):
            if joint := _together(last, verb, clause, situation):
                last.verb = joint
            else:
                requests.append(Request(verb=verb))
        requests[-1].clauses.append(clause)
    return requests


def _together(first: Request, verb: Verb, clause: Clause, situation: Situation) -> Verb | None:
    """The one request that two verbs make, or None if each makes its own."""
    has_own_time = any(each.when.is_wanted for each in first.clauses)
    match first.verb, verb:
        case None, "list" if situation.flow and _answers_the_draft(first, situation):
            return None
        case None | "list", _:
            return verb
        case "book", "list" if _only_recalls(first, situation):
            return verb
        case (earlier, _) if earlier == verb or verb == "list":
            return earlier
        case ("absent", "book") | ("book", "absent"):
            is_another = any(each.has("another") for each in [*first.clauses, clause])
            return "reschedule" if situation.booked and not is_another else "book"
        case "absent", _:
            return verb
        case _, "absent":
            return first.verb
        case "cancel", "book":
            return "reschedule" if clause.has("instead") else None
        case "reschedule", "book":
            return None if clause.has("another") or has_own_time else "reschedule"
        case "book", _:
            return None if verb == "cancel" or clause.has("mine") else "book"
    # A cancellation and a move: of one appointment, unless each names its own.
    return None if has_own_time and clause.when and not clause.has("towards") else verb


def _answers_the_draft(request: Request, situation: Situation) -> bool:
    """As in "Saturday at 11", before "and what are my bookings?"."""
    given = [each for each in request.clauses if each.has_values and verbs.sets_values(each)]
    return any(not appointments.is_at_own_time(each, situation.booked) for each in given)


def _only_recalls(request: Request, situation: Situation) -> bool:
    """As in "I lost the note where I put it down", before "when is it?"."""
    is_ordered = any(c.has_values or c.has("want", "propose", "another") for c in request.clauses)
    return bool(situation.booked) and not is_ordered


def _settle(request: Request, situation: Situation) -> None:
    if _is_taken_back(request):
        is_open = situation.kind == request.verb or situation.kind in ("cancel", "reschedule")
        is_booked = situation.booked and request.verb != "book"
        request.instead = Drop() if is_open else SeeYou() if is_booked else Courtesy("noted")
        return
    meant: str | Drop | Courtesy | None
    match situation.kind:
        case "book":
            meant = _while_booking(request, situation)
        case "cancel":
            meant = _while_cancelling(request, situation)
        case "reschedule":
            meant = _while_moving(request, situation)
        case _ if situation.flow:
            meant = _by_its_verb(request, situation) if _is_explicit(request) else situation.flow
        case _ if visits.added_to(request.clauses, situation.booked):
            meant = "book"
        case _:
            meant = _by_its_verb(request, situation) or implied.meaning(request.clauses, situation)
    if isinstance(meant, Drop | Courtesy):
        request.instead = meant
    else:
        request.flow = situation.flow if meant and meant == situation.kind else meant
        request.replaces = {meant, situation.kind} == {"cancel", "reschedule"}


def _by_its_verb(request: Request, situation: Situation) -> str | None:
    clauses, booked = request.clauses, situation.booked
    wants_a_time = appointments.wants_another_time(clauses, booked)
    match request.verb:
        case "absent" if wants_a_time:
            return "reschedule" if booked else "book"
        case "absent":
            return "cancel"
        case "cancel":
            others = [
                each for each in clauses if not verbs.verb_of(each) and implied.proposes(each)
            ]
            is_a_move = booked and appointments.wants_another_time(others, booked)
            return "reschedule" if is_a_move else "cancel"
        case "reschedule" if not booked and wants_a_time and not _is_explicit(request):
            return "book"
        case "list" if not booked and any(each.has("available") for each in clauses):
            return "book"
        case "book" if wants_a_time and implied.replaces_their_own(clauses, booked):
            return "reschedule"
    return request.verb


def _while_booking(request: Request, situation: Situation) -> str | Drop | None:
    """The booking that is meant is the one being made, unless the words point at another."""
    clauses, verb = request.clauses, request.verb
    if any(visits.is_about_a_part(each, situation) for each in clauses):
        return "book"
    if verb in ("cancel", "reschedule", "absent") and _is_about_their_own(clauses, situation):
        return _by_its_verb(request, situation)
    if verb == "cancel" and not any(clause.when.is_wanted for clause in clauses):
        return Drop()
    asks_about_it = any(each.asks and verbs.names_their_own(each) for each in clauses)
    if verb == "list" or (not verb and asks_about_it and situation.booked):
        return "book" if agreement(clauses) and situation.was_summary else "list"
    return "book"


def _while_cancelling(request: Request, situation: Situation) -> str | None:
    clauses, verb = request.clauses, request.verb
    if verb in ("reschedule", "list"):
        return verb
    if verb == "cancel" or any(each.has("keep") for each in clauses):
        return "cancel"
    if verb == "book" and any(each.has("another") for each in clauses):
        return "book"
    is_proposed = situation.was_summary or any(map(implied.proposes, clauses))
    if is_proposed and appointments.wants_another_time(clauses, situation.booked):
        return "reschedule"
    return "book" if verb == "book" else "cancel"


def _while_moving(request: Request, situation: Situation) -> str | Drop | None:
    clauses, verb = request.clauses, request.verb
    if verb == "cancel" and len(clauses) == 1 and " " not in clauses[0].text:
        return Drop()  # a bare "cancel" stops what is going on
    if verb == "cancel" and not appointments.wants_another_time(clauses, situation.booked):
        return "cancel"
    if verb == "book" and any(each.has("another") for each in clauses):
        return "book"
    return "list" if verb == "list" else "reschedule"


def _is_explicit(request: Request) -> bool:
    if request.verb in ("book", "list"):
        return True
    is_named = any(verbs.names_an_appointment(c) or c.has("reschedule") for c in request.clauses)
    return bool(request.verb) and is_named


def _is_about_their_own(clauses: Sequence[Clause], situation: Situation) -> bool:
    booked = situation.booked
    if not booked or any(clause.has("this_one") for clause in clauses):
        return False
    for clause in clauses:
        if verbs.names_their_own(clause) or clause.has("reschedule"):
            return True
        is_acted_on = clause.has("cancel", "move") and not clause.has("towards")
        if is_acted_on and appointments.is_at_own_time(clause, booked):
            return True
    is_moving = any(clause.has("move") and clause.has("appointment") for clause in clauses)
    return is_moving and "date" not in situation.slots


def _is_taken_back(request: Request) -> bool:
    """As in "cancel it... no wait, don't"."""
    spoken = [index for index, clause in enumerate(request.clauses) if verbs.verb_of(clause)]
    after = request.clauses[spoken[-1] + 1 :] if spoken else []
    if any(clause.has_values for clause in after):
        return False
    for clause in after:
        is_bare_denial = clause.has("denial") and clause.is_plain and len(clause.text.split()) < 4
        is_of_another = clause.unknown or clause.services or clause.has("other_one", "stand_in")
        is_kept = clause.has("keep") and not is_of_another
        is_polite_no = clause.has("polite") and not clause.has("negation")  # "no thanks"
        if is_kept or (is_bare_denial and not is_polite_no and not clause.has("wait")):
            return True
        if clause.has("give_up") and request.verb != "cancel":
            return True
    return False
