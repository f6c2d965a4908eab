"""The first schema.

On SQLite, a batch ALTER of `appointments` drops its triggers: a later migration must recreate them.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0001"
down_revision = None

JSON = sa.JSON().with_variant(JSONB(), "postgresql")
INSTANT = sa.DateTime(timezone=True)


def upgrade() -> None:
    schema = op.get_context().version_table_schema
    _create_conversations(schema)
    _create_appointments(schema)
    if op.get_bind().dialect.name == "sqlite":
        _guard_sqlite()
    else:
        _guard_postgres(f'"{schema}".appointments' if schema else "appointments")


def downgrade() -> None:
    for table in "booking_changes", "appointments", "booking_messages", "conversations":
        op.drop_table(table, schema=op.get_context().version_table_schema)


def _required(name: str, kind: Any, default: str | None = None) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, server_default=default)


def _create_conversations(schema: str | None) -> None:
    op.create_table(
        "conversations",
        sa.Column("customer_id", sa.Text, primary_key=True),
        sa.Column("business", sa.Text, primary_key=True),
        sa.Column("intent", sa.Text),
        _required("slots_filled", JSON, "{}"),
        _required("paused", JSON, "[]"),
        _required("store", JSON, "{}"),
        sa.Column("handed_off_until", INSTANT),
        sa.Column("updated_at", INSTANT),
        _required("memo", JSON, "{}"),
        _required("turns", sa.Integer, "0"),
        sa.Column("lease", sa.BigInteger),
        sa.Column("lease_until", sa.BigInteger),
        schema=schema,
        sqlite_with_rowid=False,
    )
    op.create_table(
        "booking_messages",
        sa.Column("customer_id", sa.Text, primary_key=True),
        sa.Column("business", sa.Text, primary_key=True),
        sa.Column("message_id", sa.Text, primary_key=True),
        sa.Column("text", sa.Text),
        sa.Column("reply", sa.Text),
        _required("created_at", INSTANT),
        _required("turn", sa.Integer),
        sa.Column("outcome", sa.Text),
        schema=schema,
        sqlite_with_rowid=False,
    )


def _create_appointments(schema: str | None) -> None:
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    # On SQLite this also refuses text that is not a time, which no overlap check could see.
    in_order = "coalesce(datetime(starts_at) < datetime(ends_at), 0)"
    op.create_table(
        "appointments",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        _required("business", sa.Text),
        sa.Column("customer_id", sa.Text),
        sa.Column("name", sa.Text),
        sa.Column("service", sa.Text),
        sa.Column("staff", sa.Text),
        _required("starts_at", INSTANT),
        _required("ends_at", INSTANT),
        _required("status", sa.Text, "booked"),
        _required("details", JSON, "{}"),
        sa.Column("staff_id", sa.Text),
        sa.Column("any_staff", sa.Boolean),
        _required("buffer_minutes", sa.Integer, "0"),
        sa.Column("reminder_claim", sa.Text),
        sa.Column("reminder_due_again", INSTANT),
        sa.Column("reminded_for", INSTANT),
        sa.CheckConstraint("status IN ('booked', 'cancelled', 'blocked')", name="booking_status"),
        sa.CheckConstraint(in_order if is_sqlite else "starts_at < ends_at", name="booking_span"),
        # The searches for overlaps look back no further than this.
        sa.CheckConstraint("buffer_minutes BETWEEN 0 AND 1440", name="booking_buffer"),
        schema=schema,
        sqlite_autoincrement=True,
    )
    op.create_index(
        "booking_appointments_by_customer", "appointments", ["customer_id"], schema=schema
    )
    op.create_table(
        "booking_changes",
        sa.Column("business", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True, autoincrement=False),
        _required("kind", sa.Text),
        _required("appointment_id", sa.BigInteger),
        schema=schema,
        sqlite_with_rowid=False,
    )


def _index_by_time(table: str, starts: str, ends: str, is_long: str) -> None:
    """A short row that touches a time starts shortly before it; the few long ones are apart."""
    op.execute(f"CREATE INDEX booking_appointments_by_start ON {table} (business, {starts})")
    op.execute(
        f"CREATE INDEX booking_long_appointments ON {table} (business, {ends}) WHERE {is_long}"
    )


def _guard_sqlite() -> None:
    is_long = "(julianday(ends_at) - julianday(starts_at)) * 1440 + buffer_minutes > 240"
    _index_by_time("appointments", "datetime(starts_at)", "datetime(ends_at)", is_long)
    new_end = "datetime(NEW.ends_at, NEW.buffer_minutes || ' minutes')"
    clashes = """
        SELECT 1 FROM appointments
        WHERE business = NEW.business AND id <> NEW.id AND status <> 'cancelled'
          AND (staff IS NEW.staff OR staff_id = NEW.staff_id)
          AND datetime(ends_at, buffer_minutes || ' minutes') > datetime(NEW.starts_at)"""
    watched = "business, staff, staff_id, starts_at, ends_at, buffer_minutes, status"
    for name, event in ("insert", "INSERT"), ("update", f"UPDATE OF {watched}"):
        op.execute(f"""
            CREATE TRIGGER booking_no_overlap_on_{name} AFTER {event} ON appointments
            WHEN NEW.status <> 'cancelled' AND (
                EXISTS ({clashes} AND datetime(starts_at) < {new_end}
                        AND datetime(starts_at) > datetime(NEW.starts_at, '-241 minutes'))
                OR EXISTS ({clashes} AND {is_long} AND julianday(starts_at) < julianday({new_end})
                           AND datetime(ends_at) > datetime(NEW.starts_at, '-1 day')))
            BEGIN SELECT RAISE(ABORT, 'booking_no_overlap: that time is taken'); END""")


def _guard_postgres(table: str) -> None:
    buffer = "buffer_minutes * interval '1 minute'"
    is_long = f"ends_at - starts_at + {buffer} > interval '4 hours'"
    _index_by_time(table, "starts_at", "ends_at", is_long)
    span = f"tsrange(starts_at AT TIME ZONE 'UTC', (ends_at AT TIME ZONE 'UTC') + {buffer})"
    for name, person, only in (
        ("booking_no_overlap", "coalesce(staff, '')", ""),
        ("booking_no_overlap_by_id", "staff_id", "AND staff_id IS NOT NULL"),
    ):
        # A range of one number stands in for equality, which would need the btree_gist extension.
        key = f"hashtextextended({person}, hashtextextended(business, 0))"
        op.execute(f"""
            ALTER TABLE {table} ADD CONSTRAINT {name} EXCLUDE USING gist
            ({span} WITH &&, int8range({key}, {key}, '[]') WITH &&)
            WHERE (status <> 'cancelled' {only})""")
