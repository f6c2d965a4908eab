"""Queries on what needs a person's attention. A page asks every few seconds, so none scans."""

from booking.db.link import Query
from booking.db.models import IS_MISS

_THEIRS = "customer_id = c.customer_id AND business = c.business"
_HANDED_OFF = "{conversations} c WHERE business = :business AND handed_off_until > :lapsed"
_MISSES = f"{{booking_messages}} WHERE business = :business AND {IS_MISS}"
_LAST_WORD = f"""FROM {{booking_messages}} WHERE {_THEIRS} AND text IS NOT NULL AND text <> ''
    ORDER BY turn DESC LIMIT 1"""
# A person's message is one with no question before it and no buttons.
_IS_ANSWERED = f"""(
    EXISTS (SELECT 1 FROM {{booking_messages}} WHERE {_THEIRS} AND text IS NOT NULL AND text = ''
      AND reply IS NOT NULL AND outcome IS NULL AND turn >= coalesce((SELECT turn {_LAST_WORD}), 0))
    OR EXISTS (SELECT 1 FROM {{booking_outbox}} WHERE {_THEIRS} AND kind = 'message'
      AND failed_at IS NULL
      AND created_at >= coalesce((SELECT created_at {_LAST_WORD}), created_at)))"""

HAND_OFFS = Query(f"""
    SELECT customer_id, {{handed_off_until}}, {{updated_at}}, {_IS_ANSWERED} AS is_answered
    FROM {_HANDED_OFF} ORDER BY c.handed_off_until DESC LIMIT :limit""")
_ROW = "customer_id = :customer_id AND business = :business"
TAKE_OVER = Query(f"UPDATE {{conversations}} SET handed_off_until = :until WHERE {_ROW}")
# A lease leaves no row behind for a customer who has never written.
TAKE_OVER_A_STRANGER = Query("""
    INSERT INTO {conversations} (customer_id, business, handed_off_until, updated_at)
    VALUES (:customer_id, :business, :until, :now) ON CONFLICT DO NOTHING""")
CLEAR_LAPSED = Query(f"""
    UPDATE {{conversations}} SET handed_off_until = NULL
    WHERE {_ROW} AND handed_off_until <= :now""")
MISSES = Query(f"""
    SELECT customer_id, message_id, text, reply, created_at FROM {_MISSES}
      AND text <> '' AND reply IS NOT NULL
    ORDER BY created_at DESC LIMIT :limit""")
_LAST_CHANGE = "SELECT max(number) AS number FROM {booking_changes} WHERE business = :business"
LAST_CHANGE = Query(_LAST_CHANGE)
FINGERPRINT = Query(f"""
    SELECT
      ({_LAST_CHANGE}) AS changes,
      (SELECT count(confirmed_at) || ' ' || count(late_at) FROM {{appointments}}
        WHERE business = :business AND {{starts}} >= :start AND {{starts}} < :end) AS answers,
      (SELECT count(*) || ' ' || sum(turns) FROM {_HANDED_OFF}) AS hand_offs,
      (SELECT count(*) FROM {_MISSES} AND created_at >= :start) AS misses,
      (SELECT count(*) || ' ' || max(id) || ' ' || count(failed_at) FROM {{booking_outbox}}
        WHERE business = :business) AS undelivered,
      (SELECT count(*) || ' ' || max(id) || ' ' || count(told_at) FROM {{booking_waiting}}
        WHERE business = :business AND expires_at > :now) AS waiting""")
