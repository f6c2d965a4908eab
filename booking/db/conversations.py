"""Queries on conversations and their transcripts, outside a turn's claim and save."""

from booking.db.link import Query

_THEIRS = "customer_id = :customer_id AND business = :business"
_COLUMNS = (
    "customer_id, business, intent, slots_filled, paused, store, handed_off_until, updated_at"
)
_NOT_LEASED = "(lease IS NULL OR lease_until < {now_ms})"
_OLD = "business = :business AND created_at < :before"
_KEY = "customer_id, business, message_id"
BATCH = 5000  # so that no statement keeps a lock for long

MESSAGE = Query(
    f"SELECT reply, outcome FROM {{booking_messages}} WHERE {_THEIRS} AND message_id = :message_id"
)
TRANSCRIPT = Query(f"""
    SELECT message_id, text, reply, outcome, created_at FROM {{booking_messages}}
    WHERE {_THEIRS} AND text IS NOT NULL ORDER BY turn DESC LIMIT :limit""")
ONE = Query(f"SELECT {_COLUMNS} FROM {{conversations}} WHERE {_THEIRS}")
OPEN = Query(f"""
    SELECT {_COLUMNS} FROM {{conversations}}
    WHERE business = :business AND (intent IS NOT NULL OR handed_off_until > :now)
    ORDER BY updated_at DESC""")
RELEASE = Query(f"""
    UPDATE {{conversations}} SET handed_off_until = NULL
    WHERE {_THEIRS} AND handed_off_until > :now RETURNING 1""")
FORGET_MESSAGES = Query(f"DELETE FROM {{booking_messages}} WHERE {_THEIRS} RETURNING 1")
FORGET_CONVERSATION = Query(f"DELETE FROM {{conversations}} WHERE {_THEIRS}")

DELETE_MESSAGES = Query(f"""
    DELETE FROM {{booking_messages}} WHERE ({_KEY}) IN
      (SELECT {_KEY} FROM {{booking_messages}} WHERE {_OLD} LIMIT {BATCH})
    RETURNING text IS NOT NULL AS pruned""")
BLANK_MESSAGES = Query(f"""
    UPDATE {{booking_messages}} SET text = NULL, reply = NULL, outcome = NULL WHERE ({_KEY}) IN
      (SELECT {_KEY} FROM {{booking_messages}} WHERE {_OLD} AND text IS NOT NULL LIMIT {BATCH})
    RETURNING 1 AS pruned""")
_STALE = f"business = :business AND intent IS NOT NULL AND updated_at < :before AND {_NOT_LEASED}"
DROP_DRAFTS = Query(f"""
    UPDATE {{conversations}}
    SET intent = NULL, slots_filled = '{{{{}}}}', paused = '[]', memo = :memo
    WHERE {_STALE} AND customer_id IN
      (SELECT customer_id FROM {{conversations}} WHERE {_STALE} LIMIT {BATCH})
    RETURNING 1 AS pruned""")
