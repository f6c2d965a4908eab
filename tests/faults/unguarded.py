"""A turn as it is usually written: load, validate, write back. The checker must catch it."""

from booking.db import leases
from booking.db.link import Query
from booking.schedule.calendar import Calendar
from tests.support import sql

_LOAD = Query(f"""
    INSERT INTO {{conversations}} (customer_id, business) VALUES (:customer_id, :business)
    ON CONFLICT (customer_id, business) DO UPDATE SET lease = NULL
    RETURNING {", ".join(leases.STATE)}, turns, updated_at, false AS seen""")
_WRITE = leases._UPDATE.replace(" AND lease = :lease", "")
_RECORD = f"{leases._RECORD} WHERE true ON CONFLICT DO NOTHING"
_WRITE_BACK = Query(
    f"{_WRITE}; {_RECORD}; SELECT 1",
    postgres=f"WITH written AS ({_WRITE}), recorded AS ({_RECORD}) SELECT 1",
)


def remove_guards_in_code():
    leases._CLAIM, leases._SAVE = _LOAD, _WRITE_BACK
    Calendar._forget_reads = lambda self: None  # trusts what it read before it had the lock


async def remove_guards_in_database(url):
    if url.startswith("sqlite"):
        drops = [f"DROP TRIGGER booking_no_overlap_on_{event}" for event in ("insert", "update")]
    else:
        names = "booking_no_overlap", "booking_no_overlap_by_id"
        drops = [f"ALTER TABLE appointments DROP CONSTRAINT {name}" for name in names]
    for drop in drops:
        await sql(url, drop)
