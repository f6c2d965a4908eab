"""Fills a database with other people's conversations, messages and appointments."""

from tests.support import sql

CUSTOMER = "'+44' || substr(CAST(1000000000 + n * 7919993 % 1000000000 AS TEXT), 2) || '0'"
CHAIRS = 100


async def fill(url, rows):
    """All in the measured business. The appointments are its past, over a hundred chairs."""
    is_sqlite = url.startswith("sqlite")
    numbers = f"""WITH RECURSIVE numbers (n) AS
        (SELECT CAST(1 AS BIGINT) UNION ALL SELECT n + 1 FROM numbers WHERE n < {rows})"""

    def before_now(minutes):
        if is_sqlite:
            return f"datetime('2026-12-20', -({minutes}) || ' minutes')"
        return f"timestamptz '2026-12-20 00:00Z' - ({minutes}) * interval '1 minute'"

    slot = f"n / {CHAIRS} * 30"
    for insert in (
        f"""conversations (customer_id, business, updated_at, turns)
            SELECT {CUSTOMER}, 'barber', {before_now("n")}, 1""",
        f"""booking_messages (customer_id, business, message_id, text, reply, created_at, turn)
            SELECT {CUSTOMER}, 'barber', 'm' || n, 'yes please',
              'You are booked: Tuesday 29 December at 4:00 pm (Robin Hale).',
              {before_now("n")}, 1""",
        f"""appointments (business, customer_id, name, staff, starts_at, ends_at)
            SELECT 'barber', {CUSTOMER}, 'Robin Hale', 'Chair ' || (n % {CHAIRS}),
              {before_now(slot + " + 30")}, {before_now(slot)}""",
        "booking_changes (business, number, kind, appointment_id) SELECT 'barber', n, 'booked', n",
    ):
        await sql(url, f"{numbers} INSERT INTO {insert} FROM numbers")
    for settle in (
        ["PRAGMA wal_checkpoint(TRUNCATE)"] if is_sqlite else ["VACUUM ANALYZE", "CHECKPOINT"]
    ):
        await sql(url, settle)
