"""Rooms, classes, visits, and the desk's request ids.

A row carries the limits that it was written under: `capacity` on a place in a class, and `needs`,
which maps each resource to how many there are. Rows with neither are guarded as before.
"""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0005"
down_revision = "0004"

_COLUMNS = (
    ("appointments", "capacity", sa.Integer()),
    ("appointments", "needs", sa.JSON().with_variant(JSONB(), "postgresql")),
    ("appointments", "visit", sa.Text()),
    ("booking_changes", "request_id", sa.Text()),
    ("booking_changes", "request", sa.Text()),
)
_WATCHED = "business, staff, staff_id, starts_at, ends_at, buffer_minutes, status"
_ALSO_WATCHED = f"{_WATCHED}, service, capacity, needs"
_IS_LIMITED = "NEW.status <> 'cancelled' AND (NEW.capacity IS NOT NULL OR NEW.needs IS NOT NULL)"
_SQLITE = {
    "start": "datetime({0}.starts_at)",
    "end": "datetime({0}.ends_at, {0}.buffer_minutes || ' minutes')",
    "long_before": "datetime({0}.starts_at, '-2 days')",
    "each": "json_each({0}.needs)",
}
_POSTGRES = {
    "start": "{0}.starts_at",
    "end": "{0}.ends_at + {0}.buffer_minutes * interval '1 minute'",
    "long_before": "{0}.starts_at - interval '48 hours'",
    "each": "jsonb_each_text({0}.needs)",
}


def upgrade() -> None:
    schema = op.get_context().version_table_schema
    for table, name, kind in _COLUMNS:
        op.add_column(table, sa.Column(name, kind), schema=schema)
    has_id = sa.text("request_id IS NOT NULL")
    op.create_index(
        "booking_requests",
        "booking_changes",
        ["business", "request_id"],
        unique=True,
        schema=schema,
        sqlite_where=has_id,
        postgresql_where=has_id,
    )
    if op.get_bind().dialect.name == "sqlite":
        _guard_people_on_sqlite(with_classes=True)
        _guard_limits_on_sqlite()
    else:
        _guard_people_on_postgres(_prefix(), with_classes=True)
        _guard_limits_on_postgres(_prefix())


def downgrade() -> None:
    schema = op.get_context().version_table_schema
    if op.get_bind().dialect.name == "sqlite":
        for event in "insert", "update":
            op.execute(f"DROP TRIGGER booking_limits_on_{event}")
        _guard_people_on_sqlite(with_classes=False)
    else:
        op.execute(f"DROP FUNCTION {_prefix()}booking_limits CASCADE")
        _guard_people_on_postgres(_prefix(), with_classes=False)
    op.drop_index("booking_requests", "booking_changes", schema=schema)
    for table, name, _ in _COLUMNS:
        op.drop_column(table, name, schema=schema)


def _prefix() -> str:
    schema = op.get_context().version_table_schema
    return f'"{schema}".' if schema else ""


def _over_a_limit(table: str, dialect: dict[str, str]) -> str:
    """Whether NEW overfills its class, shares its teacher with another, or oversells a resource."""
    start, end, long_before, each = (text.format for text in dialect.values())

    def standing(row: str) -> str:
        return f"{row}.business = NEW.business AND {row}.status <> 'cancelled'"

    def takes_it(row: str) -> str:
        its_needs = f"SELECT 1 FROM {each(row)} AS own WHERE own.key = resource.key"
        return f"{row}.needs IS NOT NULL AND EXISTS ({its_needs})"

    places = f"FROM {table} place WHERE {standing('place')} AND place.capacity IS NOT NULL"
    same_class = f"place.service = NEW.service AND {start('place')} = {start('NEW')}"
    # A class counts once. Most are in use at some row's start, so only those moments are tried.
    in_use = f"""
        SELECT count(DISTINCT CASE WHEN other.capacity IS NULL THEN CAST(other.id AS TEXT)
                              ELSE other.service || ' ' || {start("other")} END)
        FROM {table} other WHERE {standing("other")} AND {takes_it("other")}
          AND {start("other")} BETWEEN {long_before("moment")} AND {start("moment")}
          AND {end("other")} > {start("moment")}"""
    return f"""
        (NEW.capacity IS NOT NULL AND (
            NEW.capacity < (SELECT count(*) {places} AND {same_class})
            OR EXISTS (SELECT 1 {places} AND NOT ({same_class})
              AND (coalesce(place.staff, '') = coalesce(NEW.staff, '')
                   OR place.staff_id = NEW.staff_id)
              AND {start("place")} > {long_before("NEW")} AND {start("place")} < {end("NEW")}
              AND {end("place")} > {start("NEW")})))
        OR EXISTS (
            SELECT 1 FROM {table} moment CROSS JOIN {each("NEW")} AS resource
            WHERE {standing("moment")} AND {takes_it("moment")}
              AND {start("moment")} >= {start("NEW")} AND {start("moment")} < {end("NEW")}
              AND CAST(resource.value AS INTEGER) < ({in_use}))"""


def _create_triggers(name: str, watched: str, when: str, message: str) -> None:
    for suffix, event in ("insert", "INSERT"), ("update", f"UPDATE OF {watched}"):
        op.execute(f"DROP TRIGGER IF EXISTS {name}_on_{suffix}")
        op.execute(f"""
            CREATE TRIGGER {name}_on_{suffix} AFTER {event} ON appointments WHEN {when}
            BEGIN SELECT RAISE(ABORT, 'booking_no_overlap: {message}'); END""")


def _guard_limits_on_sqlite() -> None:
    when = f"{_IS_LIMITED} AND ({_over_a_limit('appointments', _SQLITE)})"
    _create_triggers("booking_limits", _ALSO_WATCHED, when, "that class or resource is full")


def _guard_people_on_sqlite(*, with_classes: bool) -> None:
    is_long = "(julianday(ends_at) - julianday(starts_at)) * 1440 + buffer_minutes > 240"
    new_end = _SQLITE["end"].format("NEW")
    clashes = """
        SELECT 1 FROM appointments
        WHERE business = NEW.business AND id <> NEW.id AND status <> 'cancelled'
          AND (staff IS NEW.staff OR staff_id = NEW.staff_id)
          AND datetime(ends_at, buffer_minutes || ' minutes') > datetime(NEW.starts_at)"""
    if with_classes:
        clashes += " AND (capacity IS NULL OR NEW.capacity IS NULL)"
    when = f"""NEW.status <> 'cancelled' AND (
        EXISTS ({clashes} AND datetime(starts_at) < {new_end}
                AND datetime(starts_at) > datetime(NEW.starts_at, '-241 minutes'))
        OR EXISTS ({clashes} AND {is_long} AND julianday(starts_at) < julianday({new_end})
                   AND datetime(ends_at) > datetime(NEW.starts_at, '-1 day')))"""
    watched = _ALSO_WATCHED if with_classes else _WATCHED
    _create_triggers("booking_no_overlap", watched, when, "that time is taken")


def _guard_limits_on_postgres(prefix: str) -> None:
    # The calendar's own lock, so that two writers cannot each miss the other's row.
    op.execute(f"""
        CREATE OR REPLACE FUNCTION {prefix}booking_limits() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
          PERFORM pg_advisory_xact_lock(hashtextextended('booking ' || NEW.business, 0));
          IF {_over_a_limit(f"{prefix}appointments", _POSTGRES)} THEN
            RAISE exclusion_violation
              USING MESSAGE = 'booking_no_overlap: that class or resource is full';
          END IF;
          RETURN NULL;
        END $$""")
    op.execute(f"""
        CREATE TRIGGER booking_limits AFTER INSERT OR UPDATE OF {_ALSO_WATCHED}
        ON {prefix}appointments FOR EACH ROW WHEN ({_IS_LIMITED})
        EXECUTE FUNCTION {prefix}booking_limits()""")


def _guard_people_on_postgres(prefix: str, *, with_classes: bool) -> None:
    buffer = "buffer_minutes * interval '1 minute'"
    span = f"tsrange(starts_at AT TIME ZONE 'UTC', (ends_at AT TIME ZONE 'UTC') + {buffer})"
    # A place in a class has a range of its own. Any other row's is endless, and meets them all.
    place = "CASE WHEN capacity IS NOT NULL THEN id END"
    places = f", int8range({place}, {place}, '[]') WITH &&" if with_classes else ""
    for name, person, only in (
        ("booking_no_overlap", "coalesce(staff, '')", ""),
        ("booking_no_overlap_by_id", "staff_id", "AND staff_id IS NOT NULL"),
    ):
        key = f"hashtextextended({person}, hashtextextended(business, 0))"
        op.execute(f"""
            ALTER TABLE {prefix}appointments DROP CONSTRAINT IF EXISTS {name},
            ADD CONSTRAINT {name} EXCLUDE USING gist
            ({span} WITH &&, int8range({key}, {key}, '[]') WITH && {places})
            WHERE (status <> 'cancelled' {only})""")
