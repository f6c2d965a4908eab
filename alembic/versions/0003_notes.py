"""Short facts that a channel keeps, such as which customer another id stands for."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    schema = op.get_context().version_table_schema
    op.create_table(
        "booking_notes",
        sa.Column("business", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
        sa.Column("customer_id", sa.Text),
        sa.Column("expires", sa.BigInteger, nullable=False),
        schema=schema,
        sqlite_with_rowid=False,
    )
    op.create_index("booking_notes_by_customer", "booking_notes", ["customer_id"], schema=schema)
    op.create_index(
        "booking_notes_by_expiry", "booking_notes", ["business", "expires"], schema=schema
    )


def downgrade() -> None:
    op.drop_table("booking_notes", schema=op.get_context().version_table_schema)
