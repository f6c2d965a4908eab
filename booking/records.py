"""Stored rows as the objects that handlers see, whatever plain SQL has done to them."""

from datetime import datetime
from typing import Any

from booking.db.models import Conversation

_SHAPES = {"slots_filled": dict, "paused": list, "store": dict, "memo": dict}


def conversation_from(
    row: dict[str, Any], now: datetime, customer_id: str, business: str
) -> Conversation:
    state = {
        column: row[column] if isinstance(row.get(column), shape) else shape()
        for column, shape in _SHAPES.items()
    }
    until = row["handed_off_until"]
    return Conversation(
        customer_id=customer_id,
        business=business,
        intent=row["intent"],
        handed_off_until=until if until and until > now else None,
        updated_at=row["updated_at"],
        turns=row.get("turns"),
        **state,
    )
