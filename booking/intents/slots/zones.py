"""`timezone`: a slot that is taken when mentioned, and asked about only when that was unclear."""

from booking.business.wording import zone_called
from booking.context import IntentContext, turn_of
from booking.dialogue import zones
from booking.dialogue.turn import Mentioned
from booking.flow import Step
from booking.replies import Invalid


def _step_timezone(ctx: IntentContext, value: object) -> str:
    turn = turn_of(ctx)
    if not zone_called(value):
        raise Invalid(zones.question(turn, str(value), []).text)
    zones.settle(turn, str(value))
    return str(value)


def _show(ctx: IntentContext, value: str) -> str:
    return "" if value == ctx.business.zone.key else zones.label(value)


STEP = Step(_step_timezone, extract=Mentioned(zones.TIMEZONE), recheck=True, show=_show)
