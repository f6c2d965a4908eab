"""The end of every turn: ask for the first unfilled slot or, with none left, finish the flow."""

from booking.appointments import menus
from booking.engine import drafts, questions, saving, validate
from booking.engine.flow import CONFIRM, Flow, first_unfilled
from booking.engine.replies import IntentResult, Invalid, Reply, Stop
from booking.engine.turn import Turn
from booking.errors import BookingError

MAX_FLOWS_IN_A_TURN = 100


async def proceed(turn: Turn) -> IntentResult:
    """Commit with the next question. A flow that ends may lead into, or resume, another."""
    for _ in range(MAX_FLOWS_IN_A_TURN):
        if turn.ctx.previous or not turn.flow:
            last = Reply("", await menus.what_next(turn)) if turn.said else None
            return await saving.commit(turn, IntentResult(last))
        with validate.stoppable(turn):
            slot = await advance(turn)
            if slot and (question := await questions.put(turn, slot)):
                return await saving.commit(turn, IntentResult(question))
    name = turn.conversation.intent
    raise BookingError(f"The flow {name!r} goes on for ever without asking anything.")


async def advance(turn: Turn) -> str | None:
    """Return the slot to ask the customer for. With none left, run the last action."""
    await validate.recheck(turn, always=_current_step(turn) is None)
    computed: set[str] = set()
    while slot := _current_step(turn):
        if slot in computed or not await validate.fill_unasked(turn, slot):
            return slot
        computed.add(slot)
        await validate.recheck(turn)
    if turn.flow:
        await _finish(turn, turn.flow)
    return None


def _current_step(turn: Turn) -> str | None:
    confirm = True if _is_confirmed(turn) else None
    return first_unfilled(turn.steps, turn.slots | {CONFIRM: confirm})


def _is_confirmed(turn: Turn) -> bool:
    """A yes holds for exactly the slots that were summarised, and with nothing else pending."""
    summary = turn.draft.summary
    if not turn.said_yes or not summary or turn.refusals or turn.browsing:
        return False
    return summary.slots == turn.fingerprint()


async def _finish(turn: Turn, flow: Flow) -> None:
    """Run the last action and end the flow. If it refuses, its writes are undone."""
    turn.said_yes, turn.step = False, None
    try:
        async with turn.lease.attempt():
            if callable(flow.finish):
                last = await turn.call(flow.finish)
            else:
                last = flow.finish and turn.wording.render(flow.finish)
    except Invalid as refusal:
        if not (slot := _current_step(turn)):
            raise Stop(refusal.text) from None
        turn.refusals[slot] = refusal
        return
    for slot, step in turn.steps.items():
        if step.remember and turn.slots.get(slot) is not None:
            turn.conversation.store[slot] = turn.slots[slot]
    following = flow.then(turn.slots) if callable(flow.then) else flow.then
    if following:
        drafts.end(turn, last or "", resume=False)
        await validate.start(turn, following, {})
    else:
        drafts.end(turn, last or turn.message("DONE"))
