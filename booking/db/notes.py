"""Queries on notes. One that has expired counts as absent, whether or not it has been pruned."""

from booking.db.link import Query

RECALL = Query("""
    SELECT value FROM {booking_notes}
    WHERE business = :business AND key = :key AND expires > :second""")
_SEVERAL = """SELECT key, value FROM {booking_notes}
    WHERE business = :business AND expires > :second AND key IN"""
RECALL_EACH = Query(
    f"{_SEVERAL} (SELECT value FROM json_each(:keys))",
    postgres=f"{_SEVERAL} (SELECT json_array_elements_text(CAST(CAST(:keys AS TEXT) AS JSON)))",
)
SHARING = Query("""
    SELECT DISTINCT customer_id FROM {booking_notes}
    WHERE business = :business AND expires > :second AND customer_id <> :customer_id AND value IN (
      SELECT value FROM {booking_notes}
      WHERE business = :business AND expires > :second AND customer_id = :customer_id
        AND key LIKE :prefix || '%')""")
REMEMBER = Query("""
    INSERT INTO {booking_notes} AS note (business, key, value, customer_id, expires)
    VALUES (:business, :key, :value, :customer_id, :expires)
    ON CONFLICT (business, key) DO UPDATE
    SET value = excluded.value, customer_id = excluded.customer_id, expires = excluded.expires
    WHERE note.expires <= :second
      OR (note.value = excluded.value AND note.expires < excluded.expires)
    RETURNING 1""")
COUNT = Query("""
    INSERT INTO {booking_notes} AS note (business, key, value, expires)
    VALUES (:business, :key, '1', :expires)
    ON CONFLICT (business, key) DO UPDATE
    SET value = CASE WHEN note.expires <= :second THEN '1'
        ELSE CAST(CAST(note.value AS BIGINT) + 1 AS TEXT) END,
      expires = excluded.expires
    RETURNING value""")
DELETE_EXPIRED = Query("""
    DELETE FROM {booking_notes}
    WHERE business = :business AND expires <= :second AND key IN (
      SELECT key FROM {booking_notes} WHERE business = :business AND expires <= :second LIMIT 1000)
    RETURNING 1 AS pruned""")
