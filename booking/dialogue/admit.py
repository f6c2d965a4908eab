"""Which acts count: the one home of lateness, and of which yes is a yes. Pure."""

from collections.abc import Sequence

from booking.dialogue.acts import (
    Act,
    Ask,
    Attend,
    Courtesy,
    Decline,
    Give,
    HandOff,
    Mention,
    Remind,
    Start,
    Yes,
)
from booking.dialogue.memory import Memory
from booking.flow import CONFIRM


def admit(acts: Sequence[Act], memory: Memory, sent: float, *, is_late: bool) -> list[Act]:
    if is_late:
        return _still_of_use(acts, is_obsolete=sent < memory.ended)
    return [_checked_yes(act, memory, sent) for act in acts]


def _still_of_use(acts: Sequence[Act], *, is_obsolete: bool) -> list[Act]:
    """A message that a later one has overtaken may only ask, or fill what is still empty.

    It must not reopen a flow that the customer has ended since.
    """
    kept: list[Act] = []
    for act in acts:
        match act:
            case Start(replaces=replaces) if replaces or is_obsolete:
                break
            case Give(slot) if slot == CONFIRM:
                continue
            case Start() | Give() | Mention() | Ask(topic="faq" | "hours") | HandOff():
                kept.append(act)
            case Remind(is_wanted=False) | Attend(start=int()) | Courtesy("late"):
                kept.append(act)
    return kept


def _checked_yes(act: Act, memory: Memory, sent: float) -> Act:
    """A yes answers only the last thing sent, and only if the customer could have seen it."""
    if isinstance(act, Give) and act.slot == CONFIRM:  # a host's own summary, in free text
        return act if _checked_yes(Yes(), memory, sent) == Yes() else Courtesy("noted")
    if not isinstance(act, Yes):
        return act
    summary, question = memory.draft.summary, memory.draft.question
    if act.token and not (summary and summary.yes == act.token):
        return Decline("OLD_OPTION")
    if not summary or not question or sent < summary.at:
        return Courtesy("noted")
    # After "take your time", an "ok" is about that.
    answers_it = question.standing == "put" or (question.standing == "waiting" and act.is_firm)
    return act if act.token or answers_it else Courtesy("noted")
