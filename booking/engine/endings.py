"""The ways in which a turn ends without asking for the next slot."""

from datetime import timedelta

from booking.appointments import menus
from booking.appointments.actions import Ask, Attend, Remind, StopWaiting
from booking.engine import ask, buttons, saving
from booking.engine.acts import Act, Courtesy, Unread
from booking.engine.replies import IntentResult, Option, Reply, as_reply
from booking.engine.turn import Turn

_ASIDES = (Ask, Courtesy, Unread, Attend, Remind, StopWaiting)


async def respond(
    turn: Turn, reply: Reply | str | None, *, understood: bool = True
) -> IntentResult:
    """Commit with a reply that is not the open flow's question."""
    if turn.heard and not turn.is_late:
        # A fallback has answered part of the message. The rest is owed its answer too.
        turn.say(reply or "")
        return await ask.proceed(turn)
    if reply and turn.draft.question:
        turn.draft.question.standing = "passed"
    result = IntentResult(as_reply(reply) if reply else None, understood=understood)
    return await saving.commit(turn, result)


async def hand_off(turn: Turn, reply: Reply | str | None) -> IntentResult:
    """Commit, and leave the customer to a person. The reply has an option that ends the wait."""
    ctx = turn.ctx
    turn.conversation.handed_off_until = ctx.now + timedelta(hours=ctx.business.handoff_hours)
    turn.draft.forget_question()  # what follows is said to a person
    last = as_reply(reply or turn.message("HANDED_OFF"))
    way_out = Option(buttons.shortened(turn.wording.label("stop_waiting")), buttons.STOP_WAITING)
    last = Reply(last.text, last.options or [way_out])
    return await saving.commit(turn, IntentResult(last, handed_off=True))


async def without_a_question(turn: Turn, acts: list[Act]) -> IntentResult | None:
    """A customer who asks for time, or has moved on to other things, is not asked again."""
    question = turn.draft.question
    if turn.memory.held:
        turn.draft.summary = None  # a yes now would not be a yes to it
        return await saving.commit(turn, IntentResult(Reply("")))
    is_only_aside = all(isinstance(act, _ASIDES) for act in acts)
    if not question or not turn.said or not is_only_aside:
        return None
    has_strayed = turn.is_after_a_break or question.standing != "put"
    if Courtesy("wait") in acts:
        question.standing = "waiting"
    elif has_strayed and _is_elsewhere(acts):
        question.standing = "passed"
    else:
        return None
    if turn.has_prompted:  # the reply has a question of its own
        return await saving.commit(turn, IntentResult(Reply("")))
    if any(isinstance(act, Courtesy) for act in acts):
        turn.say(turn.message("UNFINISHED"))
    return await saving.commit(turn, IntentResult(Reply("", menus.going_on(turn))))


def _is_elsewhere(acts: list[Act]) -> bool:
    about_the_draft = Ask("help"), Ask("repeat"), Courtesy("noted"), Unread("noise")
    return bool(acts) and not any(act in about_the_draft for act in acts)
