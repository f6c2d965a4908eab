"""Queries on the outbox. A claim lapses by itself, so nothing is lost with a sender.

A row is pending until it is acknowledged, which deletes it, or has failed. Only a customer's
oldest pending row can be claimed, and none while another of theirs is.
"""

from booking.db.link import Query

UNPROMPTED = "outbox:"  # how the transcript's ids for such messages begin

# PostgreSQL only. It keeps two claimers from each taking a different message of one customer.
LOCK = Query("""
    SELECT set_config('idle_in_transaction_session_timeout', '30s', true),
      pg_advisory_xact_lock(hashtextextended('booking outbox ' || :queue, 0))""")

# All that a message takes for granted about its appointment. Plain SQL raises no revision.
# A reminder speaks for the whole visit.
_FACT = """(
    SELECT status || ' ' || revision || ' ' || {start_s} || ' ' || customer_id || ' ' || (
      SELECT count(*) + coalesce(sum(revision), 0) FROM {appointments} part {by_customer}
      WHERE %(of)skind = 'reminder' AND part.customer_id = a.customer_id AND part.visit = a.visit)
    FROM {appointments} a WHERE a.id = %(of)sappointment_id)"""
_IS_UNTRUE = f"(fact IS NOT NULL AND fact <> coalesce({_FACT % {'of': ''}}, ''))"
_THEIRS = "customer_id = o.customer_id AND business = o.business"
_IS_OVERTAKEN = f"""(lasting IS NOT NULL AND EXISTS (
    SELECT 1 FROM {{booking_messages}}
    WHERE customer_id = o.customer_id AND business = coalesce(o.via, o.business)
      AND text IS NOT NULL AND turn > o.turn AND reply IS NOT NULL
      AND message_id NOT LIKE '{UNPROMPTED}%'))"""
_IS_UNWANTED = f"""(kind = 'reminder' AND EXISTS (
    SELECT 1 FROM {{conversations}} WHERE {_THEIRS} AND {{no_reminders}}))"""
_IS_WITHDRAWN = f"""(kind = 'opening' AND NOT EXISTS (
    SELECT 1 FROM {{booking_waiting}} WHERE {_THEIRS} AND message = o.id))"""
_IS_OUTDATED = f"({_IS_UNTRUE} OR {_IS_OVERTAKEN} OR {_IS_UNWANTED} OR {_IS_WITHDRAWN})"

_PENDING = "failed_at IS NULL AND substr(customer_id, 1, :prefix_length) = :prefix"
# One that waits for a retry need not wait to be dropped, and so holds nothing up.
_READY = f"""business = :business
    AND (due_at IS NULL OR due_at <= :now OR (claim IS NULL AND {_IS_OUTDATED}))"""
# One pass and no join: a queue fills faster than the planner's statistics, which call it empty.
_FIRSTS = f"""(
    SELECT *, min(id) OVER theirs AS first_id,
      count(CASE WHEN due_at > :now THEN claim END) OVER theirs AS on_their_way
    FROM {{booking_outbox}} WHERE business IN ({{businesses}}) AND {_PENDING}
    WINDOW theirs AS (PARTITION BY customer_id)) AS o
    WHERE id = first_id AND on_their_way = 0"""


def any_work(*due: str) -> Query:
    """Whether a message is ready, or one of the queries in `due` has a row. It takes no lock."""
    sources = (f"SELECT 1 FROM {_FIRSTS} AND {_READY}", *due)
    return Query("SELECT 1 WHERE " + " OR ".join(f"EXISTS ({each})" for each in sources))


CANDIDATES = Query(f"""
    SELECT *, {_IS_OUTDATED} AS is_outdated
    FROM (SELECT * FROM {_FIRSTS} AND {_READY} ORDER BY id LIMIT :limit) AS o ORDER BY id""")
_TO_REVIVE = f"""business = :business AND failed_at IS NOT NULL AND kind <> 'reply'
    AND expires_at > :now AND substr(customer_id, 1, :prefix_length) = :prefix
    AND NOT {_IS_OUTDATED}"""
ANY_TO_REVIVE = Query(f"SELECT 1 FROM {{booking_outbox}} o WHERE {_TO_REVIVE} LIMIT 1")
REVIVE = Query(f"UPDATE {{booking_outbox}} AS o SET failed_at = NULL WHERE {_TO_REVIVE}")

ADD = Query(f"""
    INSERT INTO {{booking_outbox}} (business, customer_id, kind, reply, outcome, created_at,
      expires_at, appointment_id, fact, proposal)
    VALUES (:business, :customer_id, :kind, :reply, :outcome, :now,
      :expires_at, :appointment_id, {_FACT % {"of": ":"}}, :proposal)
    RETURNING id""")
# Part of a turn's save.
ADD_REPLY = """
    INSERT INTO {booking_outbox} (business, customer_id, kind, reply, outcome, created_at,
      expires_at, appointment_id, turn, lasting, via)
    SELECT coalesce(:speaker, :business), :customer_id, 'reply', :reply, :outcome, :now,
      :expires_at, :appointment_id, :turn, :lasting, :business"""

_ONE = "business = :business AND id = :id"
_CLAIMED = f"{_ONE} AND claim = :claim"
DROP = Query(f"DELETE FROM {{booking_outbox}} WHERE {_ONE}")
SHORTEN = Query(f"""
    UPDATE {{booking_outbox}} SET reply = lasting, lasting = NULL, outcome = NULL WHERE {_ONE}""")
EXPIRE = Query(f"""
    UPDATE {{booking_outbox}} SET claim = NULL, failed_at = :now, reason = :reason WHERE {_ONE}""")
CLAIM = Query(f"""
    UPDATE {{booking_outbox}} AS o SET claim = :claim, due_at = :due_at, attempts = attempts + 1,
      turn = coalesce(turn, (SELECT turns FROM {{conversations}} WHERE {_THEIRS}), 0)
    WHERE {_ONE} RETURNING *""")
ACKNOWLEDGE = Query(
    f"DELETE FROM {{booking_outbox}} WHERE {_CLAIMED} RETURNING *, {_IS_UNTRUE} AS is_untrue"
)
FAIL = Query(f"""
    UPDATE {{booking_outbox}}
    SET claim = NULL, due_at = :due_at, failed_at = :failed_at, reason = :reason
    WHERE {_CLAIMED} RETURNING id, business, customer_id, kind""")
# Whether the customer cannot have seen the last reply, since it has never been on its way.
IS_UNSEEN = Query(f"""
    SELECT 1 FROM {{booking_outbox}} o
    WHERE customer_id = :customer_id AND coalesce(via, business) IN ({{businesses}})
      AND kind = 'reply' AND lasting IS NOT NULL AND claim IS NULL AND NOT {_IS_OVERTAKEN}""")
APPOINTMENT = Query("SELECT * FROM {appointments} WHERE id = :id")

_ROW = "customer_id = :customer_id AND business = :business"
_TRANSCRIPT_ID = f"'{UNPROMPTED}' || substr('000000000000' || o.id, length('' || o.id) + 1)"
# Sending a message does not make it the last one, once this or a later one was shown elsewhere.
_IS_NEWS = f"""NOT EXISTS (
    SELECT 1 FROM {{booking_outbox}} o WHERE {_ROW} AND id >= :id AND EXISTS (
      SELECT 1 FROM {{booking_messages}} WHERE {_THEIRS} AND message_id = {_TRANSCRIPT_ID}))"""
SET_PROMPT = Query(f"""
    INSERT INTO {{conversations}} (customer_id, business, prompt)
    VALUES (:customer_id, :business, :prompt)
    ON CONFLICT (customer_id, business) DO UPDATE SET prompt = excluded.prompt WHERE {_IS_NEWS}""")
REPLACE_PROMPT = Query(f"""
    UPDATE {{conversations}} SET prompt = :prompt
    WHERE {_ROW} AND prompt IS NOT NULL AND {_IS_NEWS}""")
PROMPTS = Query("""
    SELECT business, prompt, {handed_off_until} FROM {conversations}
    WHERE customer_id = :customer_id AND business || '' IN ({businesses})""")
RECORD = Query("""
    INSERT INTO {booking_messages}
      (customer_id, business, message_id, text, reply, created_at, turn, outcome)
    VALUES (:customer_id, :business, :message_id, '', :reply, :now, :turn, :outcome)
    ON CONFLICT DO NOTHING""")
RECORD_WAITING = Query(f"""
    INSERT INTO {{booking_messages}}
      (customer_id, business, message_id, text, reply, created_at, turn, outcome)
    SELECT customer_id, business, {_TRANSCRIPT_ID}, '', reply, :now,
      (SELECT turns FROM {{conversations}} WHERE {_THEIRS}), outcome
    FROM {{booking_outbox}} o WHERE {_ONE} ON CONFLICT DO NOTHING""")
UNRECORD = Query(f"DELETE FROM {{booking_messages}} WHERE {_ROW} AND message_id = :message_id")
STORE = Query(f"SELECT {{store}} FROM {{conversations}} WHERE {_ROW}")

_LISTED = f"""
    SELECT * FROM {{booking_outbox}} o
    WHERE (failed_at IS NULL AND expires_at > :now) = :pending AND business = :business
      AND (failed_at IS NOT NULL OR lasting <> '' OR NOT {_IS_OUTDATED})"""
LISTED = Query(f"{_LISTED} ORDER BY id DESC LIMIT :limit")
LISTED_FOR = Query(f"{_LISTED} AND customer_id = :customer_id ORDER BY id DESC LIMIT :limit")
PRUNE = Query("""
    DELETE FROM {booking_outbox} WHERE id IN (
      SELECT id FROM {booking_outbox}
      WHERE business = :business AND coalesce(failed_at, expires_at) < :before LIMIT :limit)
    RETURNING 1 AS pruned""")


def _bounce(which: str) -> Query:
    """Acknowledging deleted the row, so it is made again from the transcript, if that has it."""
    return Query(f"""
        INSERT INTO {{booking_outbox}} (id, business, customer_id, kind, reply, outcome, turn,
          lasting, appointment_id, fact, proposal, created_at, expires_at,
          attempts, due_at, failed_at, reason, via)
        SELECT :id, :business, customer_id, :kind, reply, outcome, turn,
          :lasting, :appointment_id, :fact, :proposal, :created_at, :expires_at,
          :attempts, :due_at, :failed_at, :reason, :via
        FROM {{booking_messages}}
        WHERE customer_id = :customer_id AND business = coalesce(:via, :business)
          AND text IS NOT NULL AND reply IS NOT NULL AND {which}
        ORDER BY turn DESC LIMIT 1
        ON CONFLICT DO NOTHING RETURNING id, business, customer_id, kind""")


BOUNCE = _bounce("message_id = :message_id")
BOUNCE_REPLY = _bounce(f"created_at = :created_at AND message_id NOT LIKE '{UNPROMPTED}%'")
