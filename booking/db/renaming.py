"""Queries that give all of a customer's rows another customer id, in the order to run them."""

from booking.db.link import Query

_OLD = "customer_id = :old AND business || '' = :business"
_NEW = "customer_id = :new AND business || '' = :business"
# Holding the lease makes a row even for a stranger.
_IS_BLANK = "(turns = 0 AND prompt IS NULL AND barred_at IS NULL AND handed_off_until IS NULL)"


def _moved(table: str, also: str = "", unless: str = "FALSE") -> Query:
    return Query(f"UPDATE {{{table}}} SET customer_id = :new {also} WHERE {_OLD} AND NOT {unless}")


CHANGE_ID = (
    Query(f"DELETE FROM {{conversations}} WHERE {_OLD} AND {_IS_BLANK}"),
    # Of two conversations the old one stays: it has their opt-outs, and any bar or hand-off.
    Query(f"""DELETE FROM {{conversations}} WHERE {_NEW}
        AND EXISTS (SELECT 1 FROM {{conversations}} WHERE {_OLD})"""),
    _moved("conversations", also=", lease = NULL, lease_until = NULL"),
    _moved(
        "booking_messages",
        unless=f"message_id IN (SELECT message_id FROM {{booking_messages}} WHERE {_NEW})",
    ),
    _moved("booking_outbox", ", fact = replace(fact, ' ' || :old || ' ', ' ' || :new || ' ')"),
    *map(_moved, ("appointments", "booking_waiting", "booking_tasks")),
    # What is left is doubled, or is a note, whose key stands for the old id.
    *(
        Query(f"DELETE FROM {{{table}}} WHERE {_OLD}")
        for table in ("booking_messages", "booking_notes")
    ),
)
