"""Queries on reminders. A claim lapses by itself, so nothing is lost with a worker."""

from booking.db.link import Query

CLAIM = Query("""
    WITH due AS MATERIALIZED (
      SELECT id FROM {appointments}
      WHERE business = :business AND {starts} > :now AND {starts} <= :until
        AND status = 'booked' AND substr(customer_id, 1, :prefix_length) = :prefix
        AND (reminded_for IS NULL OR reminded_for <> starts_at)
        AND (reminder_due_again IS NULL OR reminder_due_again <= :now)
      ORDER BY {starts} LIMIT :limit {skip_locked})
    UPDATE {appointments} SET reminder_claim = :claim, reminder_due_again = :again
    WHERE id IN (SELECT id FROM due) RETURNING *""")
ACKNOWLEDGE = Query("""
    UPDATE {appointments}
    SET reminded_for = starts_at, reminder_claim = NULL, reminder_due_again = NULL
    WHERE business = :business AND id = :id AND reminder_claim = :claim RETURNING 1""")
