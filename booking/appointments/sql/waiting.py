"""Queries on the waiting list. An entry's id is its place in the queue."""

from booking.db.link import Query

_LIVE = "business = :business AND expires_at > :now"
_THEIRS = "business = :business AND customer_id = :customer_id"
_LAST_CHANGE = """(
    SELECT coalesce(max(number), 0) FROM {booking_changes} WHERE business = :business)"""

ADD = Query("""
    INSERT INTO {booking_waiting} (business, customer_id, wish, created_at, expires_at, review_at)
    VALUES (:business, :customer_id, :wish, :now, :expires_at, :now) RETURNING *""")
ALL = Query(f"SELECT * FROM {{booking_waiting}} WHERE {_LIVE} ORDER BY id")
THEIRS = Query(
    f"SELECT * FROM {{booking_waiting}} WHERE {_THEIRS} AND expires_at > :now ORDER BY id"
)
REMOVE = Query("DELETE FROM {booking_waiting} WHERE business = :business AND id = :id")
FORGET = Query(f"DELETE FROM {{booking_waiting}} WHERE {_THEIRS} RETURNING 1")
PRUNE = Query("DELETE FROM {booking_waiting} WHERE business = :business AND expires_at <= :now")

TO_REVIEW = f"""
    SELECT 1 FROM {{booking_waiting}}
    WHERE {_LIVE} AND (review_at <= :now OR reviewed_change < {_LAST_CHANGE})"""
IS_TO_REVIEW = Query(f"{TO_REVIEW} LIMIT 1")
# Run before the calendar is read, so that a change made meanwhile brings another review.
MARK_REVIEWED = Query(f"""
    UPDATE {{booking_waiting}} SET review_at = :again, reviewed_change = {_LAST_CHANGE}
    WHERE {_LIVE}""")
MARK_TOLD = Query("""
    UPDATE {booking_waiting} SET told_at = :told_at, offered = :offered, message = :message
    WHERE business = :business AND id = :id""")
