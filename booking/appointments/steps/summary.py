"""The confirm step that every flow shares."""

from booking.appointments.steps import needs
from booking.engine.context import IntentContext, turn_of
from booking.engine.flow import CONFIRM, Step
from booking.engine.replies import FollowUp, Option
from booking.engine.turn import Mentioned, Turn


def ask(ctx: IntentContext) -> str:
    turn = turn_of(ctx)
    lines = [
        f"{turn.slot_label(slot)}: {text}"
        for slot, step in turn.steps.items()
        if not step.only_says and (text := turn.shown(slot))
    ]
    if turn.kind == "book" and (price := _price(turn)):
        lines.append(f"{turn.wording.label('price')}: {price}")
    return turn.flow_message("CONFIRM", summary="\n".join(lines))


def _price(turn: Turn) -> str:
    """Prices are text, so they are listed and never added up."""
    services = needs.services_of(turn)
    prices = [(each.name, each.price) for each in services if each and each.price]
    if len(services) == 1:
        return prices[0][1] if prices else ""
    return ", ".join(f"{name} {price}" for name, price in prices)


def validate(ctx: IntentContext, value: object) -> bool:
    """True for a yes. A no asks what to change."""
    turn = turn_of(ctx)
    if value is True:
        return True
    if not turn.changeable:
        return False
    options = [Option(turn.slot_label(slot), slot) for slot in turn.changeable]
    choices = ctx.business.language.either([option.label.lower() for option in options])
    raise FollowUp(turn.message("ASK_CHANGE", options=choices), options)


STEP = Step(validate, ask=ask, extract=Mentioned(CONFIRM))
