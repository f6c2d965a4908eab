"""Queries on appointments. Whoever writes holds the calendar's lock first."""

from booking.db.link import Query

# PostgreSQL only: SQLite's write lock already is one. It stops two moves from deadlocking, and
# numbers the changes in the order in which they commit.
# The server ends the session of a holder that falls silent, or nobody could book until it woke.
SILENCE_SECONDS = 30
LOCK = Query(f"""
    SELECT set_config('idle_in_transaction_session_timeout', '{SILENCE_SECONDS}s', true),
      pg_advisory_xact_lock(hashtextextended('booking ' || :business, 0))""")

SHORT_MINUTES = 240  # as in the is_long fragment and its index
_ONE = "business = :business AND id = :id"


def _touching(columns: str, condition: str) -> str:
    """Rows that may touch [start, end), through the two indexes by time."""
    return f"""
        SELECT {columns} FROM {{appointments}}
        WHERE business = :business AND {{starts}} >= :short_from AND {{starts}} < :end
          AND NOT ({{is_long}}) AND {condition}
        UNION ALL
        SELECT {columns} FROM {{appointments}}
        WHERE business = :business AND {{is_long}} AND {{ends}} > :long_from AND {condition}"""


BUSY = Query(
    _touching(
        "id, staff, staff_id, {start_s} AS start, {end_s} + buffer_minutes * 60 AS finish",
        "status <> 'cancelled'",
    ),
    brief=True,
)
AGENDA = Query(_touching("*", "(status <> 'cancelled' OR :cancelled)"))
ONE = Query(f"SELECT * FROM {{appointments}} WHERE {_ONE}")
# "|| ''" keeps the planner on the index by customer.
_THEIRS = "customer_id = :customer_id AND business || '' = :business"
UPCOMING = Query(f"""
    SELECT * FROM {{appointments}} WHERE {_THEIRS} AND status = 'booked' AND {{starts}} > :now
    ORDER BY {{starts}}, id""")

ADD = Query("""
    INSERT INTO {appointments} (business, customer_id, name, service, staff, staff_id, any_staff,
      starts_at, ends_at, buffer_minutes, status, details)
    VALUES (:business, :customer_id, :name, :service, :staff, :staff_id, :any_staff,
      :starts_at, :ends_at, :buffer_minutes, :status, :details)
    RETURNING *""")
MOVE = Query(f"""
    UPDATE {{appointments}} SET starts_at = :starts_at, ends_at = :ends_at, staff = :staff,
      staff_id = :staff_id, any_staff = :any_staff,
      reminder_claim = NULL, reminder_due_again = NULL, reminded_for = NULL
    WHERE {_ONE} AND status = 'booked' RETURNING *""")
CANCEL = Query(f"""
    UPDATE {{appointments}} SET status = 'cancelled'
    WHERE {_ONE} AND status <> 'cancelled' RETURNING *""")
ANONYMISE = Query(f"""
    UPDATE {{appointments}} SET customer_id = NULL, name = NULL, details = '{{{{}}}}'
    WHERE {_THEIRS} RETURNING 1""")

RECORD_CHANGE = Query("""
    INSERT INTO {booking_changes} (business, number, kind, appointment_id)
    VALUES (:business,
      coalesce((SELECT max(number) FROM {booking_changes} WHERE business = :business), 0) + 1,
      :kind, :id)""")
CHANGES = Query("""
    SELECT c.number, c.kind, a.* FROM {booking_changes} c
    JOIN {appointments} a ON a.id = c.appointment_id
    WHERE c.business = :business AND c.number > :after ORDER BY c.number LIMIT :limit""")
