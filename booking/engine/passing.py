"""Values that a message gives in passing, to steps whose question it does not answer.

A validator takes part by having `find(ctx, text)`, which gives its one value in the text or None.
So a value in passing is never refused aloud, and it counts only if no other slot could mean it.
"""

from inspect import isawaitable
from typing import Any

from booking.engine.flow import Step
from booking.reading.message import Message
from booking.reading.numbers import counts_in
from booking.text import words


def leaves_a_rest(step: Step) -> bool:
    """Whether its validator takes only a part of an answer, as `number` and `choice` do."""
    return getattr(step.validate, "takes_a_part", False) and not (step.extract or step.free_text)


async def holds_a_value(ctx: Any, text: str) -> bool:
    """Whether any step of the open flow finds one in this text."""
    steps = [step for step in ctx.flow.steps.values() if can_find(ctx, step)] if ctx.flow else []
    return any([await find(ctx, step, text) is not None for step in steps])


async def value_for(ctx: Any, slot: str) -> Any:
    steps = ctx.flow.steps
    if not can_find(ctx, steps[slot]):
        return None
    if ctx.asked in ctx.found and steps[ctx.asked].free_text:
        return None  # the message was its answer: "Ada Small" is no size
    text = ctx.text
    for taken in ctx.found.values():  # nor is "Priya Patel" Dr Patel
        text = text.replace(taken, ",") if isinstance(taken, str) else text
    if (value := await find(ctx, steps[slot], text)) is None or slot == ctx.asked:
        return value
    for other, step in steps.items():
        if other != slot and can_find(ctx, step) and await find(ctx, step, text) == value:
            return None
    return value


async def without_choices(ctx: Any) -> dict[str, object]:
    """`ctx.found`, less any text that is another step's choice: "Dr Soto" is not the name."""
    found = dict(ctx.found)
    for slot, text in ctx.found.items():
        for step in ctx.flow.steps.values() if isinstance(text, str) else ():
            is_a_choice = can_find(ctx, step) and await _is_all_of(ctx, step, text)
            if is_a_choice and not _is_offered_as_such(ctx, slot):
                found.pop(slot, None)
    return found


def can_find(ctx: Any, step: Any) -> bool:
    if not leaves_a_rest(step) or not step.validate.find:
        return False
    rival = ctx.flow.steps.get(step.validate.like)  # a booking's "date" takes any day first
    return not (rival and rival.extract) and ctx.flow.applies(step, ctx.slots)


async def find(ctx: Any, step: Any, text: str) -> Any:
    """A step's one value in the text, or None."""
    if step.validate.is_a_count:
        text = counts_in(text, step.ask if isinstance(step.ask, str) else "", ctx.language)
    elif not step.validate.is_literal:  # the "12 MAR" of a plate is no date
        for other in ctx.flow.steps.values():
            is_literal = getattr(other.validate, "is_literal", False)
            if is_literal and (code := other.validate.find(ctx, text)):
                text = text.replace(code, ",").replace(code.lower(), ",")
    found = step.validate.find(ctx, text)
    return await found if isawaitable(found) else found


def _is_offered_as_such(ctx: Any, slot: str) -> bool:
    """A customer may share a choice's name: "I'm Sam", or "Sam" when asked, but not "no, Sam"."""
    roles = Message(ctx.text, ctx.language).roles
    if slot == "name" and not roles.isdisjoint(("name_intro", "name_hint")):
        return True
    return slot == ctx.asked and roles.isdisjoint(("change", "no"))


async def _is_all_of(ctx: Any, step: Any, text: str) -> bool:
    if (value := await find(ctx, step, text)) is None:
        return False
    shown = step.validate.show(ctx, value) if step.validate.show else value
    return set(words(text)) <= set(words(f"{value} {shown}"))
