"""What a message means: clauses and a situation in, acts out. Pure, and the only code that decides.

An answer to what was said `unprompted` comes first, and then a few kinds of message that are
taken whole. In any other, every clause counts: it may ask a question (`asides`), ask for a flow
(`requests`), give values (`values`), or answer the summary (`replies`).
"""

from collections.abc import Sequence

from booking.appointments.found import Among
from booking.appointments.rules import asides, replies, unprompted, values, whole
from booking.appointments.rules.requests import Request, requests_in
from booking.appointments.rules.situation import Situation
from booking.appointments.rules.whole import flow_chosen
from booking.engine.acts import (
    Act,
    Clarify,
    Confirm,
    Courtesy,
    Drop,
    Give,
    Mention,
    Start,
    Understanding,
    Unread,
)
from booking.reading.result import Clause, Utterance

__all__ = ["flow_chosen", "interpret", "needs_appointments"]

_TAKEN_WHOLE = (
    *(whole.button, whole.option, values.bare_answer),
    *(whole.command, whole.free_text, whole.hand_off),
)
_ABOUT_APPOINTMENTS = (
    *("cancel", "drop", "reschedule", "move", "absent", "list", "late", "denial"),
    *("mine", "having", "beside"),
)


def interpret(said: Utterance, situation: Situation) -> Understanding:
    acts = unprompted.acts_for(said, situation, _by_itself) or _by_itself(said, situation)
    is_unread = any(isinstance(act, Unread) for act in acts)
    return Understanding(acts, is_sure=not is_unread and not _has_leftovers(said, acts))


def _has_leftovers(said: Utterance, acts: list[Act]) -> bool:
    """Unknown words, unless they were taken as an answer or came with a yes."""
    if any(isinstance(act, Give | Confirm | Clarify) for act in acts):
        return False
    if any(isinstance(act, Courtesy) and act.kind not in ("noted", "wait") for act in acts):
        return sum(len(each.unknown) for each in said.clauses) > 1  # not "thanks, legend"
    has_name = any(isinstance(act, Mention) and "name" in act.found for act in acts)
    strange = [each for each in said.clauses if each.unknown and not each.faq]
    return any(not (has_name and each.loose_name) for each in strange)


def _by_itself(said: Utterance, situation: Situation) -> list[Act]:
    for rule in _TAKEN_WHOLE:
        if acts := rule(said, situation):
            return acts
    answers = asides.questions(said.clauses, situation)
    acts = _requested(said, situation) or values.zone_named(said.clauses, situation)
    unread = asides.unread(said.clauses, situation, is_idle=not _does_something(acts))
    if answers or unread or _does_something(acts):
        return [*answers, *acts, *unread]
    return [*acts, asides.courtesy(said.clauses, situation)]


def needs_appointments(said: Utterance, open_flow: object) -> bool:
    """Whether they could bear on the meaning. Most answers in a flow are spared that query."""
    return not open_flow or said.has(*_ABOUT_APPOINTMENTS)


def _requested(said: Utterance, situation: Situation) -> list[Act]:
    requests = requests_in(said.clauses, situation)
    own = [
        each for each in requests if each.flow and each.flow == situation.flow and not each.is_new
    ]
    others = [each for each in requests if each not in own]
    acts: list[Act] = []
    if own:
        clauses = [clause for each in own for clause in each.clauses]
        acts = _for_the_open_flow(clauses, said, situation, is_alone=not others)
    # The last to start is asked about first, and a new booking can wait its turn.
    others.sort(key=lambda each: each.flow == "book")
    for request in reversed(others):
        acts += _starting(request, situation)
    return acts


def _for_the_open_flow(
    clauses: Sequence[Clause], said: Utterance, situation: Situation, *, is_alone: bool
) -> list[Act]:
    yes = replies.yes_to_summary(clauses, situation)
    if not yes and replies.gives_up(clauses, situation):
        return [Drop()]
    acts = values.acts_for(clauses, situation)
    if yes:
        return [*acts, yes]
    return [*acts, *replies.no_to_summary(said, situation)] if is_alone else acts


def _starting(request: Request, situation: Situation) -> list[Act]:
    if request.tied:
        return [Clarify(request.tied)]
    if request.instead:
        return [request.instead]
    if not request.flow:
        return []
    if situation.is_only_flow and request.flow != situation.flow:
        return [Unread("request", " ".join(clause.text for clause in request.clauses))]
    there = situation.within(request.flow, is_new=request.is_new)
    if not (request.replaces and situation.chosen):
        return [Start(request.flow, request.replaces), *values.acts_for(request.clauses, there)]
    ids = [each.id for each in situation.chosen_parts]
    there, same = there.with_slot("appointment", ids), Mention({"appointment": Among(tuple(ids))})
    return [Start(request.flow, replaces=True), same, *values.acts_for(request.clauses, there)]


def _does_something(acts: list[Act]) -> bool:
    return any(act not in (Mention(), Courtesy("noted")) for act in acts)
