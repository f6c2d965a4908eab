"""The desk's tasks, taught answers and bars. Plain ALTERs, which keep SQLite's triggers."""

from datetime import UTC, datetime, timedelta

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_INSTANT = sa.DateTime(timezone=True)
_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
_ADDED = (
    ("booking_outbox", "via", sa.Text),
    ("booking_waiting", "held_until", _INSTANT),
    ("booking_waiting", "hold", sa.Text),
    ("conversations", "barred_at", _INSTANT),
    ("appointments", "stranded", sa.Text),
    ("appointments", "kept", sa.Text),
)


def upgrade() -> None:
    schema = op.get_context().version_table_schema
    for table, name, kind in _ADDED:
        op.add_column(table, sa.Column(name, kind), schema=schema)
    _add_the_desks_lists(schema)
    is_stranded = sa.text("stranded IS NOT NULL")
    op.create_index(
        "booking_stranded",
        "appointments",
        ["business", "status"],
        schema=schema,
        sqlite_where=is_stranded,
        postgresql_where=is_stranded,
    )
    sources = op.create_table(
        "booking_busy_sources",
        sa.Column("business", sa.Text, primary_key=True),
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("staff", sa.Text),
        sa.Column("staff_id", sa.Text),
        sa.Column("expires_at", _INSTANT, nullable=False),
        schema=schema,
    )
    _trust_the_stored_copies(sources, schema)
    op.create_table(
        "booking_businesses",
        sa.Column("business", sa.Text, primary_key=True),
        sa.Column("outline", sa.Text, nullable=False),
        sa.Column("reviewed_change", sa.BigInteger, nullable=False),
        schema=schema,
    )


def downgrade() -> None:
    schema = op.get_context().version_table_schema
    op.drop_index("booking_stranded", "appointments", schema=schema)
    op.drop_index("booking_barred", "conversations", schema=schema)
    for table in "booking_tasks", "booking_answers", "booking_businesses", "booking_busy_sources":
        op.drop_table(table, schema=schema)
    for table, name, _ in _ADDED:
        op.drop_column(table, name, schema=schema)


def _trust_the_stored_copies(sources: sa.Table, schema: str | None) -> None:
    """Each outside calendar's copy counts for a day from the upgrade."""
    names = "business", "source", "staff", "staff_id"
    busy = sa.table("booking_busy_times", *map(sa.column, names), schema=schema).c
    whose = sa.func.nullif(sa.func.max(busy.staff), ""), sa.func.max(busy.staff_id)
    until = sa.literal(datetime.now(UTC) + timedelta(days=1), _INSTANT)
    copies = (
        sa.select(busy.business, busy.source, *whose, until)
        .where(busy.source.startswith("calendars/"))
        .group_by(busy.business, busy.source)
    )
    op.execute(sources.insert().from_select([*names, "expires_at"], copies))


def _add_the_desks_lists(schema: str | None) -> None:
    is_barred = sa.text("barred_at IS NOT NULL")
    op.create_index(
        "booking_barred",
        "conversations",
        ["business", "barred_at"],
        schema=schema,
        sqlite_where=is_barred,
        postgresql_where=is_barred,
    )
    op.create_table(
        "booking_tasks",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("business", sa.Text, nullable=False),
        sa.Column("key", sa.Text),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("customer_id", sa.Text),
        sa.Column("appointment_id", sa.BigInteger),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("created_at", _INSTANT, nullable=False),
        schema=schema,
        sqlite_autoincrement=True,
    )
    op.create_index(
        "booking_tasks_by_key", "booking_tasks", ["business", "key"], unique=True, schema=schema
    )
    op.create_table(
        "booking_answers",
        sa.Column("business", sa.Text, primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("questions", sa.Text, nullable=False),
        sa.Column("answer", sa.Text, nullable=False),
        schema=schema,
        sqlite_with_rowid=False,
    )
