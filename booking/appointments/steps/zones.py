"""`timezone`: a slot that is taken when mentioned, and asked about only when that was unclear."""

from booking.appointments import zones
from booking.appointments.business.wording import zone_called
from booking.engine.context import IntentContext, turn_of
from booking.engine.flow import Step
from booking.engine.replies import Invalid
from booking.engine.turn import Mentioned


def _step_timezone(ctx: IntentContext, value: object) -> str:
    turn = turn_of(ctx)
    if not zone_called(value):
        raise Invalid(zones.question(turn, str(value), []).text)
    zones.settle(turn, str(value))
    return str(value)


def _show(ctx: IntentContext, value: str) -> str:
    return "" if value == ctx.business.zone.key else zones.label(value)


STEP = Step(_step_timezone, extract=Mentioned(zones.TIMEZONE), recheck=True, show=_show)
