"""A turn as it is usually written: load, validate, write back. The checker must catch it."""

from booking.appointments.schedule.stored import StoredCalendar
from booking.db import leases
from booking.db.link import Query
from tests.support import sql

_LOAD = Query(f"""
    INSERT INTO {{conversations}} (customer_id, business) VALUES (:customer_id, :business)
    ON CONFLICT (customer_id, business) DO UPDATE SET lease = NULL
    RETURNING {", ".join(leases.STATE)}, turns, updated_at, prompt, barred_at,
      false AS seen""")
_RECORD = """
    INSERT INTO {booking_messages}
      (customer_id, business, message_id, text, reply, created_at, turn, outcome)
    VALUES (:customer_id, :business, :message_id, :text, :reply, :now, :turn, :outcome)
    ON CONFLICT DO NOTHING"""
_WRITE = f"""
    UPDATE {{conversations}} SET {", ".join(f"{column} = :{column}" for column in leases.STATE)},
      updated_at = :now, turns = :turn
    WHERE customer_id = :customer_id AND business = :business RETURNING 1"""
_WRITE_BACK = Query(f"{_RECORD}; {_WRITE}", postgres=f"WITH recorded AS ({_RECORD}) {_WRITE}")


def remove_guards_in_code():
    leases._CLAIM, leases._SAVE = _LOAD, _WRITE_BACK
    StoredCalendar._forget_reads = lambda self: None  # trusts what it read before it had the lock


async def remove_guards_in_database(url):
    if url.startswith("sqlite"):
        names = "booking_no_overlap", "booking_limits"
        drops = [f"DROP TRIGGER {name}_on_{on}" for name in names for on in ("insert", "update")]
    else:
        names = "booking_no_overlap", "booking_no_overlap_by_id"
        drops = [f"ALTER TABLE appointments DROP CONSTRAINT {name}" for name in names]
        drops.append("DROP TRIGGER booking_limits ON appointments")
    for drop in drops:
        await sql(url, drop)
