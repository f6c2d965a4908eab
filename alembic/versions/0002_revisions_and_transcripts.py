"""Count each appointment's changes for calendar apps, and index the transcripts.

These are plain ALTERs, which keep SQLite's triggers and rewrite no row.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    schema = op.get_context().version_table_schema
    for column in (
        sa.Column("revision", sa.Integer, nullable=False, server_default="0"),
        sa.Column("revised_at", sa.DateTime(timezone=True)),
    ):
        op.add_column("appointments", column, schema=schema)
    has_text = sa.text("text IS NOT NULL")
    op.create_index(
        "booking_transcripts",
        "booking_messages",
        ["customer_id", "business", "turn"],
        schema=schema,
        sqlite_where=has_text,
        postgresql_where=has_text,
    )


def downgrade() -> None:
    schema = op.get_context().version_table_schema
    op.drop_index("booking_transcripts", "booking_messages", schema=schema)
    for name in "revised_at", "revision":
        op.drop_column("appointments", name, schema=schema)
