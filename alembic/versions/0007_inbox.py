"""Index the few rows that an open desk page keeps asking for: hand-offs and misses."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_INDEXES = (
    ("booking_hand_offs", "conversations", "handed_off_until", "handed_off_until IS NOT NULL"),
    ("booking_misses", "booking_messages", "created_at", """outcome LIKE '%"m":%'"""),
)


def upgrade() -> None:
    for name, table, column, which in _INDEXES:
        op.create_index(
            name,
            table,
            ["business", column],
            schema=op.get_context().version_table_schema,
            sqlite_where=sa.text(which),
            postgresql_where=sa.text(which),
        )


def downgrade() -> None:
    for name, table, *_ in _INDEXES:
        op.drop_index(name, table, schema=op.get_context().version_table_schema)
