"""Which acts count: the one home of lateness, and of which yes is a yes. Pure."""

from collections.abc import Sequence

from booking.appointments.actions import Ask, Attend, Remind, RunningLate
from booking.engine.acts import Act, Confirm, Courtesy, Give, HandOff, Mention, Say, Start
from booking.engine.flow import CONFIRM
from booking.engine.memory import Memory


def admit(acts: Sequence[Act], memory: Memory, sent: float, *, is_late: bool) -> list[Act]:
    """The acts that count, of a message that was `sent` at this moment."""
    if is_late:
        return _still_of_use(acts, is_obsolete=sent < memory.ended)
    return [_checked(act, memory, sent) for act in acts]


def _still_of_use(acts: Sequence[Act], *, is_obsolete: bool) -> list[Act]:
    """A message that a later one has overtaken may only ask, or fill what is still empty.

    It must not reopen a flow that the customer has ended since.
    """
    kept: list[Act] = []
    for act in acts:
        match act:
            case Start() if act.slots is not None:
                continue
            case Start(replaces=replaces) if replaces or is_obsolete:
                break
            case Give(slot) if slot == CONFIRM:
                continue
            case Start() | Give() | Mention() | Ask(topic="faq" | "hours") | HandOff():
                kept.append(act)
            case Remind(is_wanted=False) | Attend(start=int()) | RunningLate():
                kept.append(act)
    return kept


def _checked(act: Act, memory: Memory, sent: float) -> Act:
    """A yes answers only the last thing sent, and only if the customer could have seen it."""
    summary = memory.draft.summary
    match act:
        case Confirm(token=token) if token and not (summary and summary.yes == token):
            return Say("OLD_OPTION")
        case Confirm(is_yes=True) if not _answers_the_summary(act, memory, sent):
            return Courtesy("noted")
        case Give(slot) if slot == CONFIRM:  # a host's own summary, answered in free text
            return act if _answers_the_summary(Confirm(), memory, sent) else Courtesy("noted")
    return act


def _answers_the_summary(yes: Confirm, memory: Memory, sent: float) -> bool:
    summary, question = memory.draft.summary, memory.draft.question
    if not summary or not question or sent < summary.at:
        return False
    if yes.token or question.standing == "put":
        return True
    return question.standing == "waiting" and yes.is_firm  # an "ok" is to "take your time"
