"""Queries on what needs a person's attention. A page asks every few seconds, so none scans."""

from booking.db.hand_offs import HANDED_OFF
from booking.db.link import Query
from booking.db.models import IS_MISS

_ROW = "customer_id = :customer_id AND business = :business"
_MISSES = f"{{booking_messages}} WHERE business = :business AND {IS_MISS}"
MISSES = Query(f"""
    SELECT customer_id, message_id, text, reply, created_at FROM {_MISSES}
      AND text <> '' AND reply IS NOT NULL
    ORDER BY created_at DESC LIMIT :limit""")
LAST_CHANGE = Query("SELECT max(number) AS last FROM {booking_changes} WHERE business = :business")
FINGERPRINT = Query(f"""
    SELECT
      ({LAST_CHANGE.sql}) AS changes,
      (SELECT count(confirmed_at) || ' ' || count(late_at) FROM {{appointments}}
        WHERE business = :business AND {{starts}} >= :start AND {{starts}} < :end) AS answers,
      (SELECT count(*) || ' ' || sum(turns) FROM {HANDED_OFF}) AS hand_offs,
      (SELECT count(*) FROM {_MISSES} AND created_at >= :start) AS misses,
      (SELECT count(*) || ' ' || max(id) || ' ' || count(failed_at) || ' ' || count(reason)
        FROM {{booking_outbox}} WHERE business = :business) AS undelivered,
      (SELECT count(*) || ' ' || max(id) FROM {{booking_tasks}}
        WHERE business = :business) AS tasks,
      (SELECT count(*) || ' ' || max(id) || ' ' || count(told_at) FROM {{booking_waiting}}
        WHERE business = :business AND expires_at > :now) AS waiting""")
SET_STORE = Query(f"UPDATE {{conversations}} SET store = :store WHERE {_ROW} AND lease IS NULL")

MOST_TASKS = 500  # of each source
TASKS = Query(f"""
    SELECT * FROM {{booking_tasks}} WHERE business = :business ORDER BY id LIMIT {MOST_TASKS}""")
ADD_TASK = Query("""
    INSERT INTO {booking_tasks} (business, key, kind, customer_id, appointment_id, text, created_at)
    VALUES (:business, :key, :kind, :customer_id, :appointment_id, :text, :now)
    ON CONFLICT DO NOTHING""")
DELETE_TASK = Query("DELETE FROM {booking_tasks} WHERE business = :business AND id = :id")
REPORT_FAILING = Query("""
    INSERT INTO {booking_tasks} (business, key, kind, text, created_at)
    VALUES (:business, :key, 'failing', :text, :now)
    ON CONFLICT (business, key) DO UPDATE SET text = excluded.text""")
REPORT_WORKING = Query("DELETE FROM {booking_tasks} WHERE business = :business AND key = :key")

BAR = Query("""
    INSERT INTO {conversations} (customer_id, business, barred_at, updated_at)
    VALUES (:customer_id, :business, :now, :now)
    ON CONFLICT (customer_id, business) DO UPDATE SET barred_at = :now, handed_off_until = NULL""")
UNBAR = Query(f"UPDATE {{conversations}} SET barred_at = NULL WHERE {_ROW}")
IS_BARRED = Query(f"SELECT 1 FROM {{conversations}} WHERE {_ROW} AND barred_at IS NOT NULL")
BARRED = Query("""
    SELECT customer_id FROM {conversations} WHERE business = :business AND barred_at IS NOT NULL
    ORDER BY barred_at DESC""")

TAUGHT = Query("SELECT * FROM {booking_answers} WHERE business = :business ORDER BY questions")
TEACH = Query("""
    INSERT INTO {booking_answers} (business, id, questions, answer)
    VALUES (:business, :id, :questions, :answer)
    ON CONFLICT (business, id) DO UPDATE SET questions = :questions, answer = :answer""")
UNTEACH = Query("DELETE FROM {booking_answers} WHERE business = :business AND id = :id")
