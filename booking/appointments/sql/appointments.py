"""Queries on appointments. Whoever writes holds the calendar's lock first."""

from datetime import datetime, timedelta

from booking.appointments.sql.outside import IN_SPAN, span
from booking.db.inbox import LAST_CHANGE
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

# Rows that may touch a span, through the two indexes by time. Some match both conditions.
_SHORT = "business = :business AND {starts} >= :short_from AND {starts} < :end"
_LONG = "business = :business AND {is_long} AND {ends} > :long_from AND {start_s} < :end_seconds"


def bounds(start: datetime, end: datetime) -> dict[str, datetime | float]:
    """The parameters of BUSY and AGENDA for [start, end)."""
    return {
        "short_from": start - timedelta(minutes=SHORT_MINUTES + 1),
        "long_from": start - timedelta(days=2),
        "end": end,
        "end_seconds": end.timestamp(),
        **span(start, end),
    }


def _busy(as_json: str, outside_as_json: str) -> str:
    """The earliest rows of each kind as one JSON text, which costs far less to fetch than rows."""
    short, long = (
        f"""SELECT {as_json} FROM (
              SELECT id, staff, staff_id, starts_at, ends_at, buffer_minutes,
                status, service, capacity, needs FROM {{appointments}}
              WHERE {which} AND status <> 'cancelled' ORDER BY {order} LIMIT :limit) AS earliest"""
        for which, order in ((_SHORT, "{starts}"), (_LONG, "{start_s}"))
    )
    outside = f"""SELECT {outside_as_json} FROM (
        SELECT staff, staff_id, start_s, end_s FROM {IN_SPAN}
        ORDER BY start_s LIMIT :limit) AS earliest"""
    return f"SELECT ({short}) AS short, ({long}) AS long, ({outside}) AS outside"


_OUTSIDE = "0, staff, staff_id, start_s, end_s"  # no appointment has that id
BUSY = Query(
    _busy(
        """json_group_array(json_array(id, staff, staff_id,
        {start_s}, CAST({end_s} + buffer_minutes * 60 AS INTEGER),
        status = 'booked', CAST(service AS TEXT), capacity, json(needs)))""",
        f"json_group_array(json_array({_OUTSIDE}))",
    ),
    # A row written by plain SQL may end at 'infinity', which is no integer.
    postgres=_busy(
        """coalesce(CAST(json_agg(json_build_array(id, staff, staff_id,
        CAST(floor(greatest({start_s}, -1e12)) AS BIGINT),
        CAST(ceil(least({end_s}, 1e12)) AS BIGINT) + buffer_minutes * 60,
        CAST(status = 'booked' AS INTEGER), service, capacity, needs)) AS TEXT), '[]')""",
        f"coalesce(CAST(json_agg(json_build_array({_OUTSIDE})) AS TEXT), '[]')",
    ),
)
_LISTED = "(status <> 'cancelled' OR :cancelled)"
_TOUCHING = f"""(
    SELECT id FROM {{appointments}} WHERE {_SHORT} AND {_LISTED}
    UNION SELECT id FROM {{appointments}} WHERE {_LONG} AND {_LISTED}) AS touching"""
AGENDA = Query(
    f"SELECT group_concat(id) AS ids FROM {_TOUCHING}",
    postgres=f"SELECT string_agg(CAST(id AS TEXT), ',') AS ids FROM {_TOUCHING}",
)
# "|| ''" keeps the planner off the index by time.
_BY_ID = f"SELECT * FROM {{appointments}} WHERE business || '' = :business AND {_LISTED} AND id"
SEVERAL = Query(
    f"{_BY_ID} IN (SELECT value FROM json_each('[' || :ids || ']'))",
    postgres=f"{_BY_ID} = ANY(CAST(string_to_array(:ids, ',') AS BIGINT[]))",
)
ONE = Query(f"SELECT * FROM {{appointments}} WHERE {_ONE}")
# "|| ''" keeps the planner on the index by customer.
_THEIRS = "customer_id = :customer_id AND business || '' = :business"
BOOKED_BY = f"{{appointments}} {{by_customer}} WHERE {_THEIRS} AND status = 'booked'"
UPCOMING = Query(f"SELECT * FROM {BOOKED_BY} AND {{starts}} > :now ORDER BY {{starts}}, id")
UPCOMING_AMONG = Query("""
    SELECT * FROM {appointments} {by_customer}
    WHERE customer_id = :customer_id AND business || '' IN ({businesses})
      AND status = 'booked' AND {starts} > :now
    ORDER BY {starts}, id""")
LATEST = Query(f"""
    SELECT * FROM {BOOKED_BY} ORDER BY {{starts}} > :now, {{starts}} DESC, id DESC LIMIT 10""")

_REVISED = "revision = revision + 1, revised_at = :now"
ADD = Query("""
    INSERT INTO {appointments} (business, customer_id, name, service, staff, staff_id, any_staff,
      starts_at, ends_at, buffer_minutes, status, details, revised_at, capacity, needs, visit)
    VALUES (:business, :customer_id, :name, :service, :staff, :staff_id, :any_staff,
      :starts_at, :ends_at, :buffer_minutes, :status, :details, :now, :capacity, :needs, :visit)
    RETURNING *""")
MOVE = Query(f"""
    UPDATE {{appointments}} SET service = :service, starts_at = :starts_at, ends_at = :ends_at,
      staff = :staff, staff_id = :staff_id, any_staff = :any_staff, {_REVISED},
      status = 'booked',
      buffer_minutes = :buffer_minutes, capacity = :capacity, needs = :needs, visit = :visit,
      reminder_claim = NULL, reminder_due_again = NULL, reminded_for = NULL,
      confirmed_at = NULL, late_at = NULL, late_note = NULL, stranded = NULL, kept = NULL
    WHERE {_ONE} AND status = :status RETURNING *""")
# A correction raises no revision, which would withdraw a notice that is still on its way.
AMEND = Query(f"""
    UPDATE {{appointments}} SET name = :name, details = :details, revised_at = :now
    WHERE {_ONE} AND status = 'booked' RETURNING *""")
SET_CONFIRMED = Query(f"UPDATE {{appointments}} SET confirmed_at = :at WHERE {_ONE}")
# The guards look at each row as it is written, so a visit's parts step aside before they move.
SET_ASIDE = Query(f"""
    UPDATE {{appointments}} SET status = 'cancelled'
    WHERE {_ONE} AND status = 'booked' RETURNING *""")
JOIN_VISIT = Query(f"""
    UPDATE {{appointments}} SET visit = coalesce(visit, :visit)
    WHERE {_ONE} AND status = 'booked' RETURNING *""")
# What the customer says of an appointment is no change to it, and raises no revision.
CONFIRM = Query(f"""
    UPDATE {{appointments}} {{by_customer}} SET confirmed_at = coalesce(confirmed_at, :now)
    WHERE {_THEIRS} AND status = 'booked' AND (id = :id OR visit = :visit) RETURNING *""")
NOTE_LATENESS = Query(f"""
    UPDATE {{appointments}} SET late_at = :now, late_note = :note
    WHERE id = (SELECT id FROM {BOOKED_BY} AND {{ends}} > :now ORDER BY {{starts}}, id LIMIT 1)
    RETURNING *""")
CANCEL = Query(f"""
    UPDATE {{appointments}} SET status = 'cancelled', {_REVISED}
    WHERE {_ONE} AND status <> 'cancelled' RETURNING *""")
_ANONYMISE = f"""
    SET customer_id = NULL, name = NULL, details = '{{{{}}}}', late_note = NULL, {_REVISED}"""
ANONYMISE = Query(
    f"UPDATE {{appointments}} {{by_customer}} {_ANONYMISE} WHERE {_THEIRS} RETURNING *"
)
ANONYMISE_VISIT = Query(f"""UPDATE {{appointments}} {_ANONYMISE}
    WHERE business = :business AND (id = :id OR visit = :visit) RETURNING *""")
FORGET_TASKS = Query(
    "DELETE FROM {booking_tasks} WHERE business = :business AND appointment_id = :id"
)

# The agenda from :start on, a range of ids at a time, so that no statement takes long.
_ON_PAGE = """FROM {appointments} WHERE id >= :first AND id < :end
    AND business || '' = :business AND status <> 'cancelled' AND {end_s} > :start_s"""
PAGE = Query(f"SELECT * {_ON_PAGE} ORDER BY {{starts}}, id")
_NEXT_PAGE = "SELECT min(id) FROM {appointments} WHERE id >= :end"
_SHOWN = ("id", "revision", "name", "service", "staff", "starts_at", "ends_at", "details")
_QUOTED = " || ',' || ".join(f"quote({column})" for column in _SHOWN)
PAGE_CONTENT = Query(
    f"SELECT ({_NEXT_PAGE}) AS next, group_concat({_QUOTED}) AS content {_ON_PAGE}",
    postgres=f"""SELECT ({_NEXT_PAGE}) AS next,
      md5(string_agg(CAST(({", ".join(_SHOWN)}) AS text), '' ORDER BY id)) AS content {_ON_PAGE}""",
)

RECORD_CHANGE = Query(f"""
    INSERT INTO {{booking_changes}} (business, number, kind, appointment_id)
    VALUES (:business, coalesce(({LAST_CHANGE.sql}), 0) + 1, :kind, :id)""")
MARK_REQUEST = Query("""
    UPDATE {booking_changes} SET request_id = :request_id, request = :request
    WHERE business = :business AND request_id IS NULL AND number = (
      SELECT number FROM {booking_changes} WHERE business = :business AND appointment_id = :id
      ORDER BY number DESC LIMIT 1)""")
REQUESTED = Query("""
    SELECT c.request, a.* FROM {booking_changes} c
    LEFT JOIN {appointments} a ON a.id = c.appointment_id
    WHERE c.business = :business AND c.request_id = :request_id""")
CHANGES = Query("""
    SELECT c.number, c.kind, a.* FROM {booking_changes} c
    JOIN {appointments} a ON a.id = c.appointment_id
    WHERE c.business = :business AND c.number > :after ORDER BY c.number LIMIT :limit""")
