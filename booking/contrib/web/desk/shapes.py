"""What the page is told. Times are the business's wall time, whatever the browser's zone."""

import re
from datetime import datetime
from typing import Any

from booking import Appointment, Business

Json = dict[str, Any]
_PHONE = re.compile(r"\+?[0-9 ().-]{7,}")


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
    }


def full_card(business: Business, appointment: Appointment) -> Json:
    return card(business, appointment) | {
        "customer": appointment.customer_id,
        "phone": _phone(business, appointment.customer_id, appointment),
        "details": _details(appointment),
        "late_note": appointment.late_note,
    }


def customer(business: Business, customer_id: str, last: Appointment | None) -> Json:
    """`last` is their latest booking."""
    return {
        "id": customer_id,
        "name": last.name if last else None,
        "phone": _phone(business, customer_id, last),
    }


def _details(appointment: Appointment | None) -> Json:
    """Plain SQL may have left anything there."""
    return appointment.details if appointment and isinstance(appointment.details, dict) else {}


def _phone(business: Business, customer_id: str | None, booked: Appointment | None) -> str | None:
    details = _details(booked)
    slots = [each.slot for each in business.questions if each.kind == "phone"]
    given = [details.get(slot) for slot in (*slots, "phone")]
    address = (customer_id or "").rpartition(":")[2]
    if address.startswith("+"):  # other ids are digits too
        given.append(address)
    return next((each for each in given if isinstance(each, str) and _PHONE.fullmatch(each)), None)
