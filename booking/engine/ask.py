"""The end of every turn: ask for the first unfilled slot or, with none left, finish the flow."""

from booking.engine import drafts, hand_off, questions, saving, validate
from booking.engine.flow import CONFIRM, Flow
from booking.engine.replies import IntentResult, Invalid, Reply, Stop
from booking.engine.turn import Turn
from booking.errors import BookingError

MAX_FLOWS_IN_A_TURN = 100


async def proceed(turn: Turn) -> IntentResult:
    """Commit with the next question. A flow that ends may lead into, or resume, another."""
    for _ in range(MAX_FLOWS_IN_A_TURN):
        if turn.outcome.hand_off:
            return await hand_off.begin(turn, None)
        if not turn.flow:
            return await saving.commit(turn, IntentResult(await _menu(turn)))
        with validate.Stoppable(turn):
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
    flow, confirm = turn.flow, True if _is_confirmed(turn) else None
    return flow.next_step(turn.slots | {CONFIRM: confirm}) if flow else None


def _is_confirmed(turn: Turn) -> bool:
    """A yes holds for exactly the slots that were summarised, and with nothing else pending."""
    summary, pending = turn.draft.summary, turn.pending
    if not pending.said_yes or not summary or pending.refusals or pending.browsing:
        return False
    return summary.slots == turn.fingerprint()


async def _finish(turn: Turn, flow: Flow) -> None:
    """Run the last action and end the flow. If it refuses, its writes are undone."""
    turn.pending.said_yes, turn.pending.step = False, None
    changed, turn.is_finishing = turn.outcome.changed, True
    try:
        async with turn.lease.attempt():
            if callable(flow.finish):
                last = await turn.call(flow.finish)
            else:
                last = flow.finish and turn.wording.render(flow.finish)
    except (Invalid, Stop) as refusal:
        turn.outcome.changed = changed
        if isinstance(refusal, Stop):
            raise
        if not (slot := _current_step(turn)):
            raise Stop(refusal.text) from None
        turn.pending.refusals[slot] = refusal
        return
    finally:
        turn.is_finishing = False
    for slot, step in flow.steps.items():
        if step.remember and turn.slots.get(slot) is not None:
            turn.conversation.store[turn.script.store_key(flow.name, slot)] = turn.slots[slot]
    following = flow.then(turn.slots) if callable(flow.then) else flow.then
    if following:
        drafts.end(turn, last or "", resume=False)
        await validate.start(turn, following, {})
    else:
        drafts.end(turn, last or turn.message("DONE"))


async def _menu(turn: Turn) -> Reply | None:
    """No options if the reply has its own, or if a host's own dispatcher would get the tap."""
    if not (said := turn.outcome.said):
        return None
    if turn.only or any(line.options for line in said):
        return Reply("")
    return Reply("", await turn.script.what_next(turn.ctx))
