"""Queries on outside busy time. No row crosses a UTC midnight, so one index finds any span's."""

from datetime import datetime
from math import ceil, floor

from booking.db.link import Query

PIECE_SECONDS = 24 * 3600
_OF_SOURCE = "business = :business AND source = :source"
_COLUMNS = "staff, staff_id, start_s, end_s"


def span(start: datetime, end: datetime) -> dict[str, int]:
    """The parameters of IN_SPAN."""
    return {"first_second": floor(start.timestamp()), "end_second": ceil(end.timestamp())}


def _touching(start: str, end: str) -> str:
    """The rows that overlap a span, given as two expressions in seconds since the epoch."""
    return f"""{{booking_busy_times}} AS busy WHERE busy.business = :business
        AND busy.start_s >= {start} - {start} % {PIECE_SECONDS} AND busy.start_s < {end}
        AND busy.end_s > {start}"""


IN_SPAN = _touching("CAST(:first_second AS BIGINT)", "CAST(:end_second AS BIGINT)")
BETWEEN = Query(f"SELECT source, {_COLUMNS} FROM {IN_SPAN}")
SOURCES = Query("SELECT DISTINCT source FROM {booking_busy_times} WHERE business = :business")

TRUSTED = Query("SELECT * FROM {booking_busy_sources} WHERE business = :business")
TRUST = Query("""
    INSERT INTO {booking_busy_sources} (business, source, staff, staff_id, expires_at)
    VALUES (:business, :source, :staff, :staff_id, :expires_at)
    ON CONFLICT (business, source) DO UPDATE
    SET staff = excluded.staff, staff_id = excluded.staff_id, expires_at = excluded.expires_at""")
FORGET_TRUST = Query(f"DELETE FROM {{booking_busy_sources}} WHERE {_OF_SOURCE}")

# Left to itself, a newer SQLite reads all of the business's rows through the primary key.
CLEAR = Query(
    f"DELETE FROM {{booking_busy_times}} INDEXED BY booking_busy_times_by_source"
    f" WHERE {_OF_SOURCE}",
    postgres=f"DELETE FROM {{booking_busy_times}} WHERE {_OF_SOURCE}",
)
_ADD = (
    f"INSERT INTO {{booking_busy_times}} (business, source, {_COLUMNS}) SELECT :business, :source"
)
ADD = Query(
    f"""{_ADD}, json_extract(value, '$[0]'), json_extract(value, '$[1]'),
        json_extract(value, '$[2]'), json_extract(value, '$[3]') FROM json_each(:rows)""",
    postgres=f"""{_ADD}, value ->> 0, value ->> 1,
        CAST(value ->> 2 AS BIGINT), CAST(value ->> 3 AS BIGINT)
        FROM json_array_elements(CAST(CAST(:rows AS TEXT) AS JSON))""",
)


def _clashes(end: str) -> str:
    return f"""
        SELECT * FROM {{appointments}} AS booked
        WHERE business = :business AND {{starts}} >= :start AND {{starts}} < :end
          AND status = 'booked' AND EXISTS (
            SELECT 1 FROM {_touching("CAST({start_s} AS BIGINT)", f"CAST({end} AS BIGINT)")}
              AND (busy.staff IN ('', booked.staff) OR busy.staff_id = booked.staff_id))
        ORDER BY {{starts}}, id"""


# A row written by plain SQL may end at 'infinity', which is no integer.
CLASHES = Query(_clashes("{end_s}"), postgres=_clashes("least({end_s}, 1e12)"))
