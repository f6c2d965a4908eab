"""Queries on the waiting list. An entry's id is its place in the queue.

Whoever writes holds the calendar's lock. An entry is looked at again once `review_at` has come.
"""

from booking.db.link import Query

_LIVE = "business = :business AND expires_at > :now"
_THEIRS = "business = :business AND customer_id = :customer_id"
_ONE = "business = :business AND id = :id"
_ON_THE_DAYS = f"{_LIVE} AND expires_at > :start AND expires_at <= :end"

ADD = Query("""
    INSERT INTO {booking_waiting} (business, customer_id, wish, created_at, expires_at, review_at)
    VALUES (:business, :customer_id, :wish, :now, :expires_at, :now) RETURNING *""")
SET_WISH = Query(f"UPDATE {{booking_waiting}} SET wish = :wish WHERE {_ONE} RETURNING *")
ONE = Query(f"SELECT * FROM {{booking_waiting}} WHERE {_ONE}")
ALL = Query(f"SELECT * FROM {{booking_waiting}} WHERE {_LIVE} ORDER BY id")
THEIRS = Query(
    f"SELECT * FROM {{booking_waiting}} WHERE {_THEIRS} AND expires_at > :now ORDER BY id"
)
HOLDS = Query(f"""
    SELECT customer_id, hold FROM {{booking_waiting}} WHERE {_LIVE} AND held_until > :now""")
REMOVE = Query(f"DELETE FROM {{booking_waiting}} WHERE {_ONE}")
FORGET = Query(f"DELETE FROM {{booking_waiting}} WHERE {_THEIRS} RETURNING 1")
PRUNE = Query("DELETE FROM {booking_waiting} WHERE business = :business AND expires_at <= :now")

WAKE = Query(f"""
    UPDATE {{booking_waiting}} SET review_at = :now
    WHERE {_ON_THE_DAYS} AND review_at > :now AND (told_at IS NOT NULL OR NOT :told_only)""")
NEXT_DUE = Query(f"SELECT * FROM {{booking_waiting}} WHERE {_LIVE} AND review_at <= :now LIMIT 1")
# All who wait for the same day as the entry that is due, unless another sender has taken them.
TAKE_DAY = Query(f"""
    UPDATE {{booking_waiting}}
    SET review_at = CASE WHEN held_until > :now AND held_until < :again
      THEN held_until ELSE :again END
    WHERE (({_ON_THE_DAYS}) OR ({_ONE}))
      AND EXISTS (SELECT 1 FROM {{booking_waiting}} WHERE {_ONE} AND review_at <= :now)
    RETURNING *""")
SET_OFFER = Query(f"""
    UPDATE {{booking_waiting}} SET told_at = :told_at, offered = :offered, message = :message,
      held_until = :held_until, hold = :hold, review_at = :now
    WHERE {_ONE}""")
PASS_ON = Query(f"""
    UPDATE {{booking_waiting}} SET held_until = NULL, message = NULL, review_at = :now
    WHERE {_THEIRS} AND held_until > :now AND id = coalesce(:id, id) RETURNING 1""")
# An offer that is dropped unsent was never made.
UNTELL = Query(f"""
    UPDATE {{booking_waiting}}
    SET told_at = NULL, offered = NULL, message = NULL, held_until = NULL
    WHERE {_THEIRS} AND message = :id""")
