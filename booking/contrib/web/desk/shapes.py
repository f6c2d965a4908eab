"""What the page is told. Times are the business's wall time, whatever the browser's zone."""

from datetime import datetime
from typing import Any

from booking import Appointment, Bot, Business

Json = dict[str, Any]


class Refusal(Exception):
    """`code` is a key of the page's words, so that it has both languages."""

    def __init__(self, code: str, about: Json) -> None:
        self.code, self.about = code, about


def wall(business: Business, moment: datetime | None) -> str | None:
    """As in 2027-01-05T16:00."""
    return moment.astimezone(business.zone).isoformat()[:16] if moment else None


def span(business: Business, start: datetime, end: datetime) -> Json:
    return {"start": wall(business, start), "end": wall(business, end)}


def card(business: Business, appointment: Appointment) -> Json:
    return {
        **span(business, appointment.starts_at, appointment.ends_at),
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
    return card(bot.business, appointment) | {
        "customer": appointment.customer_id,
        "phone": bot.desk.phone_of(appointment),
        "details": appointment.details if isinstance(appointment.details, dict) else {},
        "late_note": appointment.late_note,
        "is_for_anyone": bool(appointment.any_staff),
        "revision": appointment.revision,
    }
