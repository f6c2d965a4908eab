"""Queries on conversations and their transcripts, outside a turn's claim and save."""

from collections.abc import Sequence

from booking.db.link import Query
from booking.db.models import Base
from booking.db.outbox import UNPROMPTED

_THEIRS = "customer_id = :customer_id AND business = :business"
_COLUMNS = (
    "customer_id, business, intent, "
    "{slots_filled}, {paused}, {store}, {handed_off_until}, {updated_at}"
)
_NOT_LEASED = "(lease IS NULL OR lease_until < {now_ms})"

MESSAGE = Query(
    f"SELECT reply, outcome FROM {{booking_messages}} WHERE {_THEIRS} AND message_id = :message_id"
)
_EXCHANGES = "SELECT message_id, text, reply, outcome, created_at FROM {booking_messages}"
_SAID = f"WHERE {_THEIRS} AND text IS NOT NULL"
_LATEST = f"ORDER BY turn DESC, message_id LIKE '{UNPROMPTED}%' DESC, message_id DESC LIMIT :limit"
# Left to themselves, the planners expect a short history, and read and sort all of a long one.
TRANSCRIPT = Query(
    f"{_EXCHANGES} INDEXED BY booking_transcripts {_SAID} {_LATEST}",
    postgres=f"""{_EXCHANGES} {_SAID} AND turn >= (
        SELECT min(turn) FROM (
          SELECT turn FROM {{booking_messages}} {_SAID} ORDER BY turn DESC LIMIT :limit) AS latest)
        {_LATEST}""",
)
ONE = Query(f"SELECT {_COLUMNS} FROM {{conversations}} WHERE {_THEIRS}")
OPEN = Query(f"""
    SELECT {_COLUMNS} FROM {{conversations}}
    WHERE business = :business AND (intent IS NOT NULL OR handed_off_until > :now)
    ORDER BY updated_at DESC""")
RELEASE = Query(f"""
    UPDATE {{conversations}} SET handed_off_until = NULL
    WHERE {_THEIRS} AND handed_off_until > :now RETURNING 1""")
# Every table that can name a customer, so that a new one cannot be overlooked.
_PERSONAL = [name for name, table in Base.metadata.tables.items() if "customer_id" in table.c]
# "|| ''" keeps the planner on the index by customer.
_NAMED = "WHERE customer_id = :customer_id AND business || '' = :business"
IS_KNOWN = Query(
    "SELECT 1 WHERE " + " OR ".join(f"EXISTS (SELECT 1 FROM {{{t}}} {_NAMED})" for t in _PERSONAL)
)
FORGET = [Query(f"DELETE FROM {{{t}}} {_NAMED}") for t in _PERSONAL if t != "appointments"]
# A task stays until it is done, but what the customer wrote is kept no longer than a message.
BLANK_TASKS = Query("""
    UPDATE {booking_tasks} SET text = ''
    WHERE business = :business AND customer_id IS NOT NULL AND created_at < :before""")

# Pruning walks a table once, by its primary key, so that no statement keeps a lock for long.
BATCH = 1000
MESSAGE_KEY = ("customer_id", "business", "message_id")
CONVERSATION_KEY = ("customer_id", "business")


def _compared(key: Sequence[str], operator: str, bound: str) -> str:
    return f"({', '.join(key)}) {operator} ({', '.join(f':{bound}_{name}' for name in key)})"


def _end_of_batch(table: str, key: Sequence[str]) -> Query:
    columns = ", ".join(key)
    return Query(f"""
        SELECT * FROM (
          SELECT {columns} FROM {{{table}}} WHERE {_compared(key, ">", "after")}
          ORDER BY {columns} LIMIT {BATCH}) AS batch
        ORDER BY {", ".join(f"{name} DESC" for name in key)} LIMIT 1""")


def _on_batch(table: str, key: Sequence[str], change: str, which: str, pruned: str) -> Query:
    """PostgreSQL reads on past an upper bound of several columns, so there a LIMIT stops it."""
    columns = ", ".join(key)
    after, to_last = _compared(key, ">", "after"), _compared(key, "<=", "last")
    limited = f"""ctid = ANY(ARRAY(
        SELECT ctid FROM (
          SELECT ctid, {columns} FROM {{{table}}} WHERE {after}
          ORDER BY {columns} LIMIT {2 * BATCH}) AS ahead
        WHERE {to_last}))"""
    # "|| ''" keeps the planner to the batch.
    rest = f"business || '' = :business AND {which} RETURNING {pruned} AS pruned"
    return Query(
        f"{change} WHERE {after} AND {to_last} AND {rest}",
        postgres=f"{change} WHERE {limited} AND {rest}",
    )


LAST_MESSAGE_OF_BATCH = _end_of_batch("booking_messages", MESSAGE_KEY)
DELETE_MESSAGES = _on_batch(
    "booking_messages",
    MESSAGE_KEY,
    change="DELETE FROM {booking_messages}",
    which="created_at < :before",
    pruned="text IS NOT NULL",
)
BLANK_MESSAGES = _on_batch(
    "booking_messages",
    MESSAGE_KEY,
    change="UPDATE {booking_messages} SET text = NULL, reply = NULL, outcome = NULL",
    which="created_at < :before AND text IS NOT NULL",
    pruned="1",
)
LAST_CONVERSATION_OF_BATCH = _end_of_batch("conversations", CONVERSATION_KEY)
DROP_DRAFTS = _on_batch(
    "conversations",
    CONVERSATION_KEY,
    change="""UPDATE {conversations}
        SET intent = NULL, slots_filled = '{{}}', paused = '[]', memo = :memo""",
    which=f"intent IS NOT NULL AND updated_at < :before AND {_NOT_LEASED}",
    pruned="1",
)
