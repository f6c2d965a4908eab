"""The confirm step that every flow shares."""

from booking.context import IntentContext, turn_of
from booking.flow import CONFIRM, Step
from booking.intents.slots import needs
from booking.replies import FollowUp, Option


def ask(ctx: IntentContext) -> str:
    turn = turn_of(ctx)
    lines = [
        f"{turn.slot_label(slot)}: {text}"
        for slot, step in turn.steps.items()
        if not step.only_says and (text := turn.shown(slot))
    ]
    return turn.flow_message("CONFIRM", summary="\n".join(lines))


def validate(ctx: IntentContext, value: object) -> bool:
    """True for a yes. A no asks what to change."""
    turn = turn_of(ctx)
    if value is True or not turn.changeable:
        return value is True
    options = [Option(turn.slot_label(slot), slot) for slot in turn.changeable]
    choices = ctx.business.language.either([option.label.lower() for option in options])
    raise FollowUp(turn.message("ASK_CHANGE", options=choices), options)


STEP = Step(validate, ask=ask, extract=needs.mentioned(CONFIRM))
