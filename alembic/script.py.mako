"""${message}"""

import sqlalchemy as sa
from alembic import op

revision = ${repr(up_revision)}
down_revision = ${repr(down_revision)}


# List this revision in REVISIONS, in booking/db/migrate.py.
# Give each operation schema=op.get_context().version_table_schema.
# Use no batch ALTER, which drops SQLite's triggers against overlaps.


def upgrade() -> None:
    ${upgrades if upgrades else "pass"}


def downgrade() -> None:
    ${downgrades if downgrades else "pass"}
