"""Busy time from outside calendars. It may overlap bookings, so it has a table of its own."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    schema = op.get_context().version_table_schema
    op.create_table(
        "booking_busy_times",
        sa.Column("business", sa.Text, primary_key=True),
        sa.Column("start_s", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("staff", sa.Text, primary_key=True),
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("staff_id", sa.Text),
        sa.Column("end_s", sa.BigInteger, nullable=False),
        schema=schema,
        sqlite_with_rowid=False,
    )
    op.create_index(
        "booking_busy_times_by_source", "booking_busy_times", ["source", "business"], schema=schema
    )


def downgrade() -> None:
    op.drop_table("booking_busy_times", schema=op.get_context().version_table_schema)
