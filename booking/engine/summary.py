"""The confirm step of any flow that has none of its own. It needs only what `ctx` offers."""

from typing import Any

from booking.engine.flow import CONFIRM, Step, found_for
from booking.engine.replies import FollowUp, Option


def ask(ctx: Any) -> str:
    question: str = ctx.flow_message("CONFIRM", summary=ctx.summary())
    return question


def validate(ctx: Any, value: object) -> bool:
    """True for a yes. A no asks what to change."""
    if value is True or not ctx.changeable:
        return value is True
    options = [Option(ctx.slot_label(slot), slot) for slot in ctx.changeable]
    choices = ctx.language.either([option.label.lower() for option in options])
    raise FollowUp(ctx.message("ASK_CHANGE", options=choices), options)


STEP = Step(validate, ask=ask, extract=found_for(CONFIRM))
