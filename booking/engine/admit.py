"""Which acts count: what a late message may do, which yes is a yes, and what a host may give."""

from collections.abc import Iterable, Sequence

from booking.engine.acts import (
    Act,
    Action,
    Clear,
    Confirm,
    Courtesy,
    Drop,
    Give,
    Mention,
    Say,
    Start,
)
from booking.engine.flow import CONFIRM
from booking.engine.turn import Turn
from booking.errors import BookingError


def admit(turn: Turn, acts: Sequence[Act]) -> list[Act]:
    if turn.arrival.is_late:
        return _still_of_use(turn, acts)
    return [_unless_unseen(turn, act) for act in acts]


def from_a_host(turn: Turn, given: Iterable[Act]) -> list[Act]:
    """None of them is a yes. A mistake in any is an error, before one is applied."""
    acts: list[Act] = []
    flow, paused = turn.conversation.intent, turn.paused
    for act in given:
        if mistake := _mistake(turn, act, flow):
            raise BookingError(mistake)
        if isinstance(act, Start):
            flow = turn.script.flow_named(act.flow).name
        if not isinstance(act, Drop) or (act.flow in paused and act.flow != flow):
            acts.append(act)
        elif flow and act.flow in (None, flow):
            flow = None
            if not turn.pending.said_yes:  # the customer's yes outranks it
                acts.append(Drop())
    return acts


def _still_of_use(turn: Turn, acts: Sequence[Act]) -> list[Act]:
    """A message that a later one has overtaken may only ask, or fill what is still empty.

    It must not reopen a flow that the customer has ended since.
    """
    kept: list[Act] = []
    for act in acts:
        match act:
            case Start() if act.replaces or turn.is_obsolete:
                break
            case Give(slot) if slot == CONFIRM:
                continue
            case Start() | Give() | Mention() | Action(counts_when_late=True):
                kept.append(act)
    return kept


def _unless_unseen(turn: Turn, act: Act) -> Act:
    """A yes answers only the last thing sent, and only if the customer could have seen it."""
    summary = turn.draft.summary
    match act:
        case Confirm(token=token) if token and not (summary and summary.yes == token):
            return Say("OLD_OPTION")
        case Confirm(is_yes=True) if not _answers_the_summary(turn, act):
            return Courtesy("noted")
        case Give(slot) if slot == CONFIRM and not _answers_the_summary(turn, Confirm()):
            return Courtesy("noted")  # a host's own summary, answered in free text
    return act


def _answers_the_summary(turn: Turn, yes: Confirm) -> bool:
    summary, question, arrival = turn.draft.summary, turn.draft.question, turn.arrival
    if not summary or not question or arrival.sent_at.timestamp() < summary.at:
        return False
    if yes.token:  # only the summary carries its button
        return True
    was_being_saved = turn.lease.is_overtaken and summary.turn == turn.lease.row["turns"]
    if arrival.received < summary.made or was_being_saved:
        return False
    if question.standing == "waiting":
        return yes.is_firm  # an "ok" is to "take your time"
    return question.standing == "put"


def _mistake(turn: Turn, act: object, flow: str | None) -> str | None:
    match act:
        case Give() | Clear() | Action(is_for_the_draft=True) if not flow:
            return f"{type(act).__name__} needs an open flow. Put a Start before it."
        case Give(slot) | Clear(slot) if flow:
            if slot == CONFIRM or slot not in turn.script.flows[flow].steps:
                return f"{slot!r} is not a slot that can be set in the flow {flow!r}."
        case Action():
            return act.mistake(turn.ctx)
        case _ if not isinstance(act, Start | Drop):
            return f"{type(act).__name__} is not one of the acts in booking.toolkit."
    return None
