"""Queries that find the appointments whose reminder may be due to enter the outbox."""

from booking.appointments.sql.appointments import BOOKED_BY
from booking.db.link import Query

DUE = """
    SELECT * FROM {appointments} due
    WHERE business = :business AND {starts} > :now AND {starts} <= :until
      AND status = 'booked' AND substr(customer_id, 1, :prefix_length) = :prefix
      AND stranded IS NULL AND (reminded_for IS NULL OR reminded_for <> starts_at)
      AND (reminder_due_again IS NULL OR reminder_due_again <= :now)
      AND NOT EXISTS (
        SELECT 1 FROM {conversations}
        WHERE customer_id = due.customer_id AND business = due.business AND {no_reminders})"""
CANDIDATES = Query(f"{DUE} ORDER BY {{starts}} LIMIT :limit {{skip_locked}}")
PUT_OFF = Query("UPDATE {appointments} SET reminder_due_again = :due WHERE id = :id")
TAKE = Query(f"""
    UPDATE {{appointments}}
    SET reminded_for = starts_at, reminder_claim = NULL, reminder_due_again = NULL
    WHERE id IN (
      SELECT id FROM {BOOKED_BY} AND (id = :id OR visit = :visit)
        AND {{starts}} > :now AND stranded IS NULL {{skip_locked}})
    RETURNING *""")
# When a reminder is dropped unsent, what still stands of its visit is owed another.
GIVE_BACK = Query("""
    UPDATE {appointments} SET reminded_for = NULL
    WHERE id IN (
      SELECT id FROM {appointments} part {by_customer}
      WHERE customer_id = :customer_id AND business || '' = :business AND status = 'booked'
        AND (id = :appointment_id
          OR visit = (SELECT visit FROM {appointments} WHERE id = :appointment_id))
        AND NOT EXISTS (
          SELECT 1 FROM {booking_outbox} o JOIN {appointments} a ON a.id = o.appointment_id
          WHERE o.customer_id = :customer_id AND o.kind = 'reminder' AND o.id > :id
            AND (a.id = part.id OR a.visit = part.visit)) {skip_locked})""")
