"""`timezone`: a slot that is taken when mentioned, and asked about only when that was unclear."""

from booking.appointments import zones
from booking.appointments.business.wording import zone_called
from booking.appointments.context import IntentContext
from booking.appointments.draft import AddedStep
from booking.engine.flow import found_for
from booking.engine.replies import Invalid


def _step_timezone(ctx: IntentContext, value: object) -> str:
    if not zone_called(value):
        raise Invalid(zones.question(ctx, str(value), []).text)
    zones.settle(ctx, str(value))
    return str(value)


def _show(ctx: IntentContext, value: str) -> str:
    return "" if value == ctx.business.zone.key else zones.label(value)


STEP = AddedStep(_step_timezone, extract=found_for(zones.TIMEZONE), recheck=True, show=_show)
