"""From a message to its acts: a tap, or the script's rules, in the light of what came before."""

from collections.abc import Sequence
from dataclasses import replace

from booking.engine import taps, validate
from booking.engine.acts import (
    Act,
    Clarify,
    Clear,
    Confirm,
    Courtesy,
    Drop,
    Explain,
    Give,
    HandOff,
    Mention,
    Start,
    Understanding,
    Unread,
)
from booking.engine.admit import from_a_host
from booking.engine.turn import Turn


async def message(turn: Turn) -> Understanding:
    """The message or, if it answers "which would you like?", the one before."""
    only = turn.only
    if (held := turn.memory.held) and not turn.arrival.is_late:
        turn.memory.held = None
        flows = [flow for flow in held.flows if flow in turn.script.flows]
        if flow := turn.script.flow_chosen(turn.ctx, flows):
            turn.ctx.text, turn.outcome.heard, only = held.text, True, flow
            if not await validate.open_flow(turn, flow):
                return Understanding()
    return await read(turn, only)


async def read(turn: Turn, only: str | None) -> Understanding:
    if acts := taps.acts_for(turn, only):
        return Understanding(acts, rules=["tap"])
    with validate.Stoppable(turn):  # the script may try a step's `extract`
        return await turn.script.understand(turn.ctx, only)
    return Understanding()


async def answer_to_a_prompt(turn: Turn) -> Understanding | None:
    """A dispatcher cannot know that "yes" answers a reminder, whichever flow it has chosen."""
    if not turn.prompt or not turn.prompt.is_last:
        return None
    reading = await read(turn, None)
    starts_another = any(isinstance(act, Start) and act.flow != turn.only for act in reading.acts)
    is_unclear = any(isinstance(act, Unread | Clarify) for act in reading.acts)
    return None if starts_another or is_unclear else reading


async def with_the_words(turn: Turn, given: Sequence[Act]) -> list[Act]:
    """A host's acts, and what the words hold for the flow that they start. The acts come first."""
    acts = from_a_host(turn, given)
    started = [act.flow for act in acts if isinstance(act, Start)]
    if not started or not turn.ctx.text.strip():
        return acts
    settled = {act.slot for act in acts if isinstance(act, Give | Clear)}
    for other in (await turn.script.understand(turn.ctx, started[-1], is_new=True)).acts:
        if isinstance(other, Mention):
            acts.append(Mention({s: each for s, each in other.found.items() if s not in settled}))
        elif not isinstance(other, Courtesy | Unread | Drop | Confirm):
            acts.append(other)
    return acts


async def with_taught_answer(turn: Turn, reading: Understanding) -> Understanding:
    """The desk's answers come from messages that the rules could not read, and outrank them."""
    if not (answer := await turn.ctx.desk.taught_answer(turn.ctx.text)):
        return reading
    turn.say(answer, lasting=True)
    turn.outcome.heard = True
    return replace(reading, acts=reading.certain, is_sure=True)


def on_coming_back(reading: Understanding) -> Understanding:
    """The words that end a hand-off may go on to ask for something, but answer nothing."""
    starts = [at for at, act in enumerate(reading.acts) if isinstance(act, Start)]
    acts = reading.acts[starts[0] :] if starts else [Explain("help")]
    return Understanding([act for act in acts if not isinstance(act, Unread | HandOff)])


def is_no_beginning(reading: Understanding) -> bool:
    """Neither "thanks" nor "cancel my order" begins the flow that a dispatcher has chosen."""
    acts = [act for act in reading.acts if act != Mention()]
    is_parting = [act in (Courtesy("thanks"), Courtesy("goodbye")) for act in acts]
    is_another = [isinstance(act, Unread) and act.kind == "request" for act in acts]
    return bool(acts) and (all(is_parting) or all(is_another))
