"""The outbox, the waiting list, and what customers answer.

These are plain ALTERs, which keep SQLite's triggers and rewrite no row. The reminder columns keep
their meaning, so a reminder that was sent or claimed before the upgrade is not repeated by it.
"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_INSTANT = sa.DateTime(timezone=True)
_ADDED = (
    ("appointments", "confirmed_at", _INSTANT),
    ("appointments", "late_at", _INSTANT),
    ("appointments", "late_note", sa.Text()),
    ("conversations", "prompt", sa.Text()),
)


def upgrade() -> None:
    schema = op.get_context().version_table_schema
    for table, name, kind in _ADDED:
        op.add_column(table, sa.Column(name, kind), schema=schema)
    op.create_table(
        "booking_outbox",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("business", sa.Text, nullable=False),
        sa.Column("customer_id", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("reply", sa.Text, nullable=False),
        sa.Column("outcome", sa.Text),
        sa.Column("created_at", _INSTANT, nullable=False),
        sa.Column("expires_at", _INSTANT, nullable=False),
        sa.Column("appointment_id", sa.BigInteger),
        sa.Column("fact", sa.Text),
        sa.Column("turn", sa.Integer),
        sa.Column("lasting", sa.Text),
        sa.Column("proposal", sa.Text),
        sa.Column("claim", sa.Text),
        sa.Column("due_at", _INSTANT),
        sa.Column("attempts", sa.Integer, nullable=False, server_default="0"),
        sa.Column("reason", sa.Text),
        sa.Column("failed_at", _INSTANT),
        schema=schema,
        sqlite_autoincrement=True,
    )
    op.create_index(
        "booking_outbox_by_customer", "booking_outbox", ["customer_id", "id"], schema=schema
    )
    is_pending = sa.text("failed_at IS NULL")
    op.create_index(
        "booking_outbox_pending",
        "booking_outbox",
        ["business", "id"],
        schema=schema,
        sqlite_where=is_pending,
        postgresql_where=is_pending,
    )
    op.create_table(
        "booking_waiting",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("business", sa.Text, nullable=False),
        sa.Column("customer_id", sa.Text, nullable=False),
        sa.Column("wish", sa.Text, nullable=False),
        sa.Column("created_at", _INSTANT, nullable=False),
        sa.Column("expires_at", _INSTANT, nullable=False),
        sa.Column("review_at", _INSTANT, nullable=False),
        sa.Column("reviewed_change", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("told_at", _INSTANT),
        sa.Column("offered", sa.Text),
        sa.Column("message", sa.BigInteger),
        sa.Index("booking_waiting_by_expiry", "business", "expires_at"),
        schema=schema,
        sqlite_autoincrement=True,
    )


def downgrade() -> None:
    schema = op.get_context().version_table_schema
    op.drop_table("booking_waiting", schema=schema)
    op.drop_table("booking_outbox", schema=schema)
    for table, name, _ in _ADDED:
        op.drop_column(table, name, schema=schema)
