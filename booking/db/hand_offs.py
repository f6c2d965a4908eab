"""Queries on customers who are with a person."""

from booking.db.link import Query
from booking.db.outbox import UNPROMPTED

TAKEN_OVER = "taken_over"  # a key of the memo, which the customer's next turn drops
_THEIRS = "customer_id = c.customer_id AND business = c.business"
HANDED_OFF = "{conversations} c WHERE business = :business AND handed_off_until > :lapsed"
_ROW = "customer_id = :customer_id AND business = :business"
MEMO = Query(f"SELECT {{memo}} FROM {{conversations}} WHERE {_ROW} AND handed_off_until > :now")
# A person's message is one with no question before it and no buttons.
HAS_ANSWERED = Query(f"""
    SELECT 1 WHERE EXISTS (
      SELECT 1 FROM {{booking_messages}} WHERE {_ROW} AND text IS NOT NULL AND turn >= :turn
        AND message_id LIKE '{UNPROMPTED}%' AND outcome IS NULL)
    OR EXISTS (
      SELECT 1 FROM {{booking_outbox}} WHERE {_ROW} AND kind = 'message' AND failed_at IS NULL)""")
TAKE_OVER = Query(
    f"UPDATE {{conversations}} SET handed_off_until = :until, memo = :memo WHERE {_ROW}"
)
_LAST_WORD = f"""FROM {{booking_messages}} WHERE {_THEIRS} AND text IS NOT NULL AND text <> ''
    ORDER BY turn DESC LIMIT 1"""
_IS_ANSWERED = f"""(
    CAST(memo AS TEXT) LIKE '%"{TAKEN_OVER}":%' OR
    EXISTS (SELECT 1 FROM {{booking_messages}} WHERE {_THEIRS} AND text IS NOT NULL AND text = ''
      AND reply IS NOT NULL AND outcome IS NULL AND turn >= coalesce((SELECT turn {_LAST_WORD}), 0))
    OR EXISTS (SELECT 1 FROM {{booking_outbox}} WHERE {_THEIRS} AND kind = 'message'
      AND failed_at IS NULL
      AND created_at >= coalesce((SELECT created_at {_LAST_WORD}), created_at)))"""

HAND_OFFS = Query(f"""
    SELECT customer_id, {{handed_off_until}}, {{updated_at}}, {_IS_ANSWERED} AS is_answered
    FROM {HANDED_OFF} ORDER BY c.handed_off_until DESC LIMIT :limit""")
# A lease leaves no row behind for a customer who has never written.
TAKE_OVER_A_STRANGER = Query("""
    INSERT INTO {conversations} (customer_id, business, handed_off_until, updated_at, memo)
    VALUES (:customer_id, :business, :until, :now, :memo) ON CONFLICT DO NOTHING""")
CLEAR_LAPSED = Query(f"""
    UPDATE {{conversations}} SET handed_off_until = NULL
    WHERE {_ROW} AND handed_off_until <= :now""")
