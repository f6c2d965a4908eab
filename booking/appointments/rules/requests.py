"""Which flow each part of a message is for. The verb comes first, and then the situation."""

from collections.abc import Mapping, Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from booking.appointments.actions import SeeYou
from booking.appointments.found import Among
from booking.appointments.rules import implied, replies, values, visits
from booking.appointments.rules.situation import Situation
from booking.appointments.rules.table import Rule, Scene, Table, fits, where
from booking.appointments.rules.tags import scene_of
from booking.engine.acts import Act, Clarify, Courtesy, Drop, Mention, Start, Unread
from booking.engine.rules import flow_among, flows_named
from booking.reading.answers import agreement
from booking.reading.result import Clause, Utterance

FLOWS = {"BOOK": "book", "CANCEL": "cancel", "MOVE": "reschedule", "LIST": "list"}
_VERBS = {f"to_{verb.lower()}": verb for verb in (*FLOWS, "MISS")}
# While booking, these words are about an appointment that stands, and not about the draft.
_AT_THEIR_OWN = (
    "BOOKED their_own|reschedule / cancel|move own_time -towards / BOOKED move appointment -HAS_DAY"
    " unless +this_one"
)
_PLAINLY_A_CHANGE = (
    "IN_BOOK to_cancel|to_move|to_list an_appointment|reschedule|plain !to_book -HAS_DAY"
    " unless move -an_appointment"
)


class Request(Struct, eq=False):
    clauses: list[Clause] = []
    verb: str = "NO_VERB"
    meant: str | Act | None = None  # a flow, or what else it comes to
    is_new: bool = False  # though a flow of the same name is open, and about to finish


def verb_of(clause: Clause) -> str:
    return next((verb for tag, verb in _VERBS.items() if tag in clause.tags), "")


def acts_for(scene: Scene) -> list[Act]:
    situation, requests = scene.situation, _requests_in(scene)
    own = [r for r in requests if r.meant and r.meant == situation.flow and not r.is_new]
    # The last to start is asked about first, and a new booking can wait its turn.
    others = sorted((r for r in requests if r not in own), key=lambda each: each.meant == "book")
    clauses = [clause for each in own for clause in each.clauses]
    acts = replies.acts_for(replace(scene, clauses=clauses), is_alone=not others) if own else []
    for request in reversed(others):
        acts += _starting(request, scene)
    return acts or values.zone_named(scene.clauses, situation)


def flow_chosen(
    said: Utterance, labels: Mapping[str, str], kinds: Mapping[str, str | None]
) -> str | None:
    """The answer to "which would you like?", given the label of each flow on offer."""
    clauses = scene_of(said, Situation(date.min)).clauses
    named = [flow for flow in labels if any(_names(c, flow, kinds[flow]) for c in clauses)]
    return flow_among(said, labels, named)


def paused_flow(scene: Scene) -> list[Act]:
    clause, situation = scene.clause, scene.situation
    named = [flow for flow in situation.paused if _names(clause, flow, situation.flows[flow])]
    return [Drop(flow) if clause.has("drop") else Start(flow) for flow in named[-1:]]


def _names(clause: Clause, flow: str, kind: str | None) -> bool:
    if flow in flows_named(clause):
        return True
    if kind == "book" and clause.has("appointment"):
        return not clause.has("cancel", "reschedule", "move")
    return kind == flow and FLOWS.get(verb_of(clause)) == kind


def _starting(request: Request, scene: Scene) -> list[Act]:
    flow, situation = request.meant, scene.situation
    if not flow or not isinstance(flow, str):
        return [flow] if flow else []
    if situation.is_only_flow and flow != situation.flow:
        return [Unread("request", " ".join(clause.text for clause in request.clauses))]
    there = situation.within(flow, is_new=request.is_new)
    replaces = {flow, situation.kind} == {"cancel", "reschedule"} and not request.is_new
    acts: list[Act] = [Start(flow, replaces)]
    if replaces and (ids := [each.id for each in situation.chosen_parts]):
        there = there.with_slot("appointment", ids)
        acts.append(Mention({"appointment": Among(tuple(ids))}))
    return acts + values.acts_for(request.clauses, there)


def _requests_in(scene: Scene) -> list[Request]:
    situation = scene.situation
    if situation.is_only_flow and not situation.asked:  # the host has judged this very message
        changing = scene.where(_PLAINLY_A_CHANGE)
        meant = FLOWS[verb_of(changing[0])] if changing else situation.flow
        return [Request(list(scene.clauses), meant=meant)]
    if meant := TRIGGERED.first(scene):
        return [Request(list(scene.clauses), meant=meant)]
    if answer := _answer_to_the_summary(scene):
        rest = replace(scene.said, clauses=scene.said.clauses[len(answer) :])
        situation = situation.within("")
        after = _requests_in(scene_of(rest, situation, scene.fired))
        later = [Request(each.clauses, meant=each.meant, is_new=True) for each in after]
        return [Request(answer, meant=scene.situation.flow), *later]
    requests = _by_verb(scene.clauses)
    for request in requests:
        meant = REQUESTS.first(scene.of(request.clauses, request.verb))
        request.meant = situation.flow if meant and meant == situation.kind else meant
    return requests


def _triggered(scene: Scene) -> str | Clarify | None:
    """The trigger with most words wins, and a built-in verb competes."""
    flows, scores = scene.situation.flows, dict[str, int]()
    for trigger in (each for c in scene.clauses for each in c.triggers if not each.is_hint):
        scores[trigger.flow] = max(scores.get(trigger.flow, 0), trigger.size)
    if not scores or (scene.situation.was_summary and agreement(scene.clauses)):
        return None
    for clause in scene.where("to_book|to_list / to_cancel|to_move an_appointment"):
        if (flow := FLOWS[verb_of(clause)]) in flows:
            scores.setdefault(flow, 1 if flow == "book" else 2)
    best = tuple(flow for flow in flows if scores.get(flow) == max(scores.values()))
    if not best or scene.situation.flow in best:
        return None
    kinds = {flows[flow] for flow in best}
    if len(kinds) == 1 and None not in kinds:  # "book a consultation": the copy is more specific
        best = tuple(flow for flow in best if flow != flows[flow]) or best
    return Clarify(best) if best[1:] else best[0]


def _answer_to_the_summary(scene: Scene) -> list[Clause]:
    """The yes in "yes, and book another for Friday", where what follows is a request of its own."""
    if not scene.where("SUMMARY ASKED_CONFIRM"):
        return []
    apart = scene.where(
        "IN_BOOK to_book another -says_yes|says_ok / to_book -IN_BOOK !instead"
        " unless someday -has_day"
    )
    apart += [c for c in scene.where("IN_BOOK to_cancel") if fits(c, _AT_THEIR_OWN)]
    before = list(scene.clauses[: min(map(scene.clauses.index, apart), default=0)])
    yes = before and replies.yes_to_summary(replace(scene, clauses=before))
    return before if yes and yes.is_firm else []


def _by_verb(clauses: Sequence[Clause]) -> list[Request]:
    """A clause with no verb of its own belongs to the request before it."""
    requests = [Request()]
    for clause in clauses:
        verb, last = verb_of(clause), requests[-1]
        is_second = last.verb != "NO_VERB" or where(last.clauses, "IN_CANCEL says_yes")
        is_for_later = is_second and fits(clause, "someday -has_day")
        # "I was going to move it, but there's no need any more" is about the move.
        is_recalled = where(last.clauses, "recalled move|cancel|reschedule")
        is_about_that = is_recalled and fits(clause, "to_cancel denies -appointment")
        if verb and not is_for_later and not is_about_that:
            if joint := _together(last, verb, clause):
                last.verb = joint
            else:
                requests.append(Request(verb=verb))
        requests[-1].clauses.append(clause)
    return requests


def _together(first: Request, verb: str, clause: Clause) -> str | None:
    """The one request that two verbs make, or None if each makes its own."""
    before, has_own_time = first.clauses, where(first.clauses, "wants_when")
    match first.verb, verb:
        case "NO_VERB", "LIST" if where(before, "has_values sets_values -own_time|IDLE"):
            return None  # "Saturday at 11, and what are my bookings?"
        case "NO_VERB" | "LIST", _:
            return verb
        case "BOOK", "LIST" if where(before, "BOOKED !has_values|want|propose|another"):
            return verb  # "I lost the note where I put it down. When is it?"
        case (earlier, _) if verb in (earlier, "LIST"):
            return earlier
        case ("MISS", "BOOK") | ("BOOK", "MISS"):
            return "MOVE" if where([*before, clause], "BOOKED !another") else "BOOK"
        case ("MISS", other) | (other, "MISS"):
            return other
        case "CANCEL", "BOOK":
            return "MOVE" if clause.has("instead") else None
        case "MOVE", "BOOK":
            return None if clause.has("another") or has_own_time else "MOVE"
        case "BOOK", _:
            return None if verb == "CANCEL" or clause.has("mine") else "BOOK"
    # A cancellation and a move: of one appointment, unless each names its own.
    return None if has_own_time and fits(clause, "has_when -towards") else verb


def _taken_back(scene: Scene) -> Act | None:
    after = scene.clauses[scene.clauses.index(scene.where("verb")[-1]) + 1 :]
    if not where(
        after,
        "keep -unknown1|any_service|other_one|stand_in|SEVERAL / keep +no|wait -has_values"
        " / give_up -CANCEL|MISS"
        " / denial plain short negation -wait / denial plain short -wait|polite"
        " / no negation plain short unless +has_values",
    ):
        return None
    if scene.where("BOOK IN_BOOK / LIST IN_LIST / IN_CANCEL|IN_RESCHEDULE"):
        return Drop()
    return SeeYou() if scene.where("BOOKED -BOOK") else Courtesy("noted")


def _about_the_draft(scene: Scene) -> str | Drop | None:
    if any(visits.is_about_a_part(each, scene.situation) for each in scene.clauses):
        return "book"
    if scene.where("CANCEL|MOVE|MISS") and scene.where(_AT_THEIR_OWN):
        return None
    if scene.where("CANCEL !wants_when"):
        return Drop()
    is_a_listing = scene.where("LIST / NO_VERB BOOKED asks their_own|who_with")
    is_a_yes = is_a_listing and scene.situation.was_summary and agreement(scene.clauses)
    return "list" if is_a_listing and not is_a_yes else "book"


TRIGGERED = Table(a_flows_trigger=Rule("trigger -HOSTED", _triggered, ["time: a refund please"]))

# For each request, whose verb is in capitals: the flow that it is for, or the act that it comes to.
REQUESTS = Table(
    taken_back=Rule("verb !another", _taken_back, ["booked: cancel it... no, don't"]),
    only_wondering=Rule(
        "CANCEL perhaps +asks", None, ["booked: I may need to cancel. Is there a fee?"]
    ),
    the_booking_being_made=Rule(
        "IN_BOOK", _about_the_draft, ["time: Wednesday is better", "time: cancel this booking"]
    ),
    a_move_not_a_cancellation=Rule(
        "IN_CANCEL MOVE / IN_CANCEL other_time +SUMMARY|suggests -CANCEL|LIST|all_of_them"
        " !keep|another",
        "reschedule",
        ["cancelling: no, move it instead", "es cancelling: mejor el jueves"],
    ),
    a_bare_cancel_stops_a_move=Rule(
        "IN_RESCHEDULE CANCEL one_word",
        lambda scene: len(scene.clauses) == 1 and Drop(),
        ["moving: cancel"],
    ),
    a_cancellation_not_a_move=Rule(
        "IN_RESCHEDULE CANCEL !other_time", "cancel", ["moving: just cancel it"]
    ),
    the_open_flow=Rule(  # it is left only for a request that can mean nothing else
        "-IDLE|IN_BOOK unless LIST / BOOK +another|IN_OTHER / IN_CANCEL BOOK !keep"
        " / IN_OTHER +an_appointment|reschedule -NO_VERB",
        lambda scene: scene.situation.flow,
        ["refunding: change it"],
    ),
    their_details_put_right=Rule(  # of which only the name can be, without a person
        "move name|surname -appointment / move name|surname !has_name"
        " / contact move|amend +mine|code -an_appointment"
        " unless -IDLE / -MOVE|NO_VERB / +has_when|has_service|has_staff|date|time|reschedule",
        lambda s: values.renamed(s.clauses, s.situation) or Unread("request", s.said.text),
        ["booked: change the name to Sam Lee", "es booked: mi teléfono está mal, es 5587654321"],
    ),
    one_service_for_another=Rule(
        "other_service +instead|except|move|rather|not_want !another|as_well|relative|enquiry"
        " unless -sets_values / +other_time !own_service|instead|move",
        "reschedule",
        ["booked: can I have a colour instead of the cut"],
    ),
    added_to_a_visit=Rule(
        "IDLE BOOKED as_well|beside",
        lambda scene: visits.added_to(scene.clauses, scene.situation.booked) and "book",
        ["booked: and one for my son straight after mine"],
    ),
    cannot_come_then_but=Rule(
        "BOOKED MISS other_time / BOOKED CANCEL other_time suggests -verb"
        " / BOOKED LIST other_time propose|instead|rather|available|want -verb !another",
        "reschedule",
        ["booked: I can't make it, can we do Thursday?"],
    ),
    nothing_to_move=Rule(
        "MISS other_time / MOVE other_time|orders !an_appointment|reschedule / LIST available"
        " / MOVE book !an_appointment unless BOOKED",
        "book",
        ["idle: can't make it in the morning, Thursday at 4?"],
    ),
    booked_in_its_place=Rule(
        f"BOOK +other_time +instead|own_left / BOOK nudged same_day / BOOK {implied.EXCUSED}"
        " unless -BOOKED / +another",
        "reschedule",
        ["booked: can you book Thursday instead?", "es booked: mejor agéndame el jueves"],
    ),
    a_cancellation=Rule("CANCEL|MISS", "cancel", ["booked: cancel my appointment"]),
    a_move=Rule("MOVE", "reschedule", ["booked: move my appointment"]),
    a_listing=Rule("LIST", "list", ["booked: my appointments"]),
    a_booking=Rule("BOOK", "book", ["idle: book me in"]),
    no_verb=Rule("", implied.meaning, ["idle: Tuesday 4pm"]),
)
