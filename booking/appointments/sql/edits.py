"""Queries that compare the stored data with an edited business file, and carry it over."""

from booking.db.inbox import LAST_CHANGE
from booking.db.link import Query

_LAST_CHANGE = f"coalesce(({LAST_CHANGE.sql}), 0)"
RECORDED = Query(f"""
    SELECT outline, reviewed_change, {_LAST_CHANGE} AS last_change
    FROM {{booking_businesses}} WHERE business = :business""")
RECORD = Query(f"""
    INSERT INTO {{booking_businesses}} (business, outline, reviewed_change)
    VALUES (:business, :outline, {_LAST_CHANGE})
    ON CONFLICT (business) DO UPDATE
    SET outline = excluded.outline, reviewed_change = excluded.reviewed_change""")
CHANGED_SINCE = Query("""
    SELECT * FROM {appointments} WHERE id IN (
      SELECT appointment_id FROM {booking_changes}
      WHERE business = :business AND number > :after)""")

OUTLINES = Query("SELECT business, outline FROM {booking_businesses}")
# Enough to tell whether this business has data, and whether more than one has, with no long scan.
SOME_WITH_DATA = Query("""
    SELECT business FROM (SELECT business FROM {conversations} LIMIT 1000) AS sample
    UNION SELECT min(business) FROM {appointments} UNION SELECT max(business) FROM {appointments}
    UNION SELECT min(business) FROM {appointments} WHERE business = :business""")
ANOTHER = Query("""
    SELECT business FROM {booking_businesses} WHERE business <> :business
    UNION ALL SELECT business FROM {appointments} WHERE business <> :business
    UNION ALL SELECT business FROM {conversations} WHERE business <> :business LIMIT 1""")
UPCOMING = Query("""
    SELECT * FROM {appointments}
    WHERE business = :business AND {starts} > :now AND status = 'booked' LIMIT 200""")

_ONE = "business = :business AND id = :id"
STRANDED = Query("""
    SELECT * FROM {appointments}
    WHERE business = :business AND status IN ('booked', 'blocked') AND stranded IS NOT NULL
      AND {ends} > :now""")
STRAND = Query(f"UPDATE {{appointments}} SET stranded = :stranded WHERE {_ONE}")
KEEP = Query(f"UPDATE {{appointments}} SET stranded = NULL, kept = :kept WHERE {_ONE} RETURNING *")

# The guards look at each row as it is written, so all step aside before any is rewritten.
SET_ASIDE = Query(f"UPDATE {{appointments}} SET status = 'cancelled' WHERE {_ONE}")
REWRITTEN = "status", "service", "staff", "staff_id", "starts_at", "ends_at", "reminded_for"
_REWRITE = ", ".join(f"{column} = :{column}" for column in REWRITTEN)
REWRITE = Query(f"UPDATE {{appointments}} SET {_REWRITE} WHERE {_ONE}")
REVISE = Query(f"UPDATE {{appointments}} SET revision = revision + 1 WHERE {_ONE}")
RENAME_BUSY = Query(
    "UPDATE {booking_busy_times} SET staff = :new WHERE business = :business AND staff = :old"
)
REWRITE_WISH = Query(f"UPDATE {{booking_waiting}} SET wish = :wish WHERE {_ONE}")
# The outbox then drops them, and writes anew those that are still owed.
OUTDATE_REMINDERS = Query("""
    UPDATE {booking_outbox} SET fact = ''
    WHERE business = :business AND kind = 'reminder' AND claim IS NULL AND failed_at IS NULL""")
