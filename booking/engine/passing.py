"""Values that a message gives in passing, to steps whose question it does not answer.

A validator takes part by having `find(ctx, text)`, which gives its one value in the text or None.
So a value in passing is never refused aloud, and it counts only if no other slot could mean it,
or if its clause names the slot.
"""

from typing import Any

from booking.engine.flow import Step, awaited
from booking.reading import corrections
from booking.reading.message import Message
from booking.reading.numbers import counts_in
from booking.reading.plain import read_plain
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
    if not leaves_a_rest(steps[slot]):
        return None
    if ctx.asked in ctx.found and steps[ctx.asked].free_text:
        return None  # the message was its answer: "Ada Small" is no size
    if steps[slot].validate.nothing is not None and _is_declined(ctx, slot):
        return steps[slot].validate.nothing
    if not can_find(ctx, steps[slot]):
        return None
    text = await words_for(ctx, slot, ctx.text)
    for taken in ctx.found.values():  # nor is "Priya Patel" Dr Patel
        text = text.replace(taken, ",") if isinstance(taken, str) else text
    if (value := await find(ctx, steps[slot], text)) is None or slot == ctx.asked:
        return value
    finders = await _finders(ctx, text, value)
    return value if finders == [slot] or _named(ctx, finders, text) == [slot] else None


async def words_for(ctx: Any, slot: str, text: str) -> str:
    """The message as one step should read it: "arrive on Friday" is not the day of leaving."""
    if not can_find(ctx, step := ctx.flow.steps[slot]):
        return text
    text = await _as_meant(ctx, step, text)
    if not _named(ctx, [each for each in ctx.flow.steps if each != slot], text):
        return text
    for clause in read_plain(text, ctx.language).clauses:
        if (value := await find(ctx, step, clause.text)) is not None:
            named = _named(ctx, await _finders(ctx, clause.text, value), clause.text)
            text = text.replace(clause.text, "") if named and slot not in named else text
    return text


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
        if not _corrects_a_count(ctx, step, text):
            text = counts_in(text, step.ask if isinstance(step.ask, str) else "", ctx.language)
    elif not step.validate.is_literal:  # the "12 MAR" of a plate is no date
        for other in ctx.flow.steps.values():
            is_literal = getattr(other.validate, "is_literal", False)
            if is_literal and (code := other.validate.find(ctx, text)):
                text = text.replace(code, ",").replace(code.lower(), ",")
    return await awaited(step.validate.find(ctx, text))


async def _as_meant(ctx: Any, step: Any, text: str) -> str:
    """The message less a value that it takes back: "2, no wait, 3" and "3, not 2" both give 3."""

    async def holds_one(part: str) -> bool:
        return await awaited(step.validate.find(ctx, part)) is not None

    for meant, taken_back in corrections.afterthoughts(text, ctx.language):
        if await holds_one(meant) and await holds_one(taken_back) and not await holds_one(text):
            return meant
    return text


async def _finders(ctx: Any, text: str, value: object) -> list[str]:
    steps = {slot: step for slot, step in ctx.flow.steps.items() if can_find(ctx, step)}
    return [slot for slot, step in steps.items() if await find(ctx, step, text) == value]


def _named(ctx: Any, slots: list[str], text: str) -> list[str]:
    said, labels = set(words(text)), {slot: words(ctx.slot_label(slot)) for slot in slots}
    return [slot for slot, label in labels.items() if label and said.issuperset(label)]


def _is_declined(ctx: Any, slot: str) -> bool:
    is_named = bool(_named(ctx, [slot], ctx.text))
    return is_named and corrections.declines(ctx.text, ctx.slot_label(slot), ctx.language)


def _corrects_a_count(ctx: Any, step: Step, text: str) -> bool:
    """As in "make it 4", unless that could be a time, or the answer to the question."""
    steps = ctx.flow.steps
    kinds = {slot: getattr(each.validate, "like", "") or slot for slot, each in steps.items()}
    filled = [slot for slot in steps if ctx.slots.get(slot) is not None]
    if ctx.asked and getattr(steps[ctx.asked].validate, "is_a_count", False):
        return False
    if kinds.get(ctx.asked) in ("date", "time") or "time" in map(kinds.get, filled):
        return False
    is_filled = any(steps[slot] is step for slot in filled)
    return is_filled and corrections.corrects_a_number(text, ctx.language)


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
