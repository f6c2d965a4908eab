"""What the page is told. Times are the business's wall time, whatever the browser's zone."""

from datetime import datetime

from starlette.exceptions import HTTPException

from booking import Appointment, Bot
from booking.contrib.web.responses import Json


def local(bot: Bot, moment: datetime | None) -> str | None:
    """As in 2027-01-05T16:00."""
    return moment.astimezone(bot.zone).isoformat()[:16] if moment else None


def span(bot: Bot, start: datetime, end: datetime) -> Json:
    return {"start": local(bot, start), "end": local(bot, end)}


def card(bot: Bot, appointment: Appointment) -> Json:
    return {
        **span(bot, appointment.starts_at, appointment.ends_at),
        "id": appointment.id,
        "status": appointment.status,
        "name": appointment.name,
        "service": appointment.service,
        "staff": appointment.staff,
        "visit": appointment.visit,
        "confirmed": bool(appointment.confirmed_at),
        "late": bool(appointment.late_at),
        "stranded": appointment.stranded,
    }


def full_card(bot: Bot, appointment: Appointment) -> Json:
    return card(bot, appointment) | {
        "customer": appointment.customer_id,
        "phone": bot.desk.phone_of(appointment),
        "details": appointment.details if isinstance(appointment.details, dict) else {},
        "late_note": appointment.late_note,
        "is_for_anyone": bool(appointment.any_staff),
        "revision": appointment.revision,
    }


async def existing(bot: Bot, appointment_id: int) -> Appointment:
    if not (found := await bot.desk.appointment(appointment_id)):
        raise HTTPException(404, "gone")
    return found
