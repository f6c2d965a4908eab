"""The tables. Columns below a "private" comment may change between releases."""

from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    CheckConstraint,
    DateTime,
    Dialect,
    Index,
    Integer,
    Text,
    TypeDecorator,
    text,
)
from sqlalchemy.dialects import sqlite
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

_ISO = "%(year)04d-%(month)02d-%(day)02d %(hour)02d:%(minute)02d:%(second)02d"
_TO_THE_SECOND = sqlite.DATETIME(storage_format=_ISO)  # type: ignore[no-untyped-call]


class Instant(TypeDecorator[datetime]):
    """An aware datetime, kept in UTC. SQLite would drop the offset without converting."""

    impl = DateTime(timezone=True).with_variant(_TO_THE_SECOND, "sqlite")
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value if value.tzinfo else value.replace(tzinfo=UTC))


_JSON = JSON(none_as_null=True).with_variant(JSONB(none_as_null=True), "postgresql")
_CLUSTERED = {"sqlite_with_rowid": False}
_HAS_REQUEST = text("request_id IS NOT NULL")
_HAS_TEXT = text("text IS NOT NULL")
_IS_PENDING = text("failed_at IS NULL")
_IS_HANDED_OFF = text("handed_off_until IS NOT NULL")
_IS_BARRED = text("barred_at IS NOT NULL")
_IS_STRANDED = text("stranded IS NOT NULL")
IS_MISS = """outcome LIKE '%"m":%'"""  # as `replies.pack` writes it


class Base(DeclarativeBase):
    type_annotation_map: ClassVar = {
        str: Text,
        datetime: Instant,
        dict[str, Any]: _JSON,
        list[dict[str, Any]]: _JSON,
    }


class Conversation(Base):
    __tablename__ = "conversations"
    __table_args__ = (
        Index(
            "booking_hand_offs",
            *("business", "handed_off_until"),
            sqlite_where=_IS_HANDED_OFF,
            postgresql_where=_IS_HANDED_OFF,
        ),
        Index(
            "booking_barred",
            *("business", "barred_at"),
            sqlite_where=_IS_BARRED,
            postgresql_where=_IS_BARRED,
        ),
        _CLUSTERED,
    )

    customer_id: Mapped[str] = mapped_column(primary_key=True)
    business: Mapped[str] = mapped_column(primary_key=True)
    intent: Mapped[str | None]
    slots_filled: Mapped[dict[str, Any]] = mapped_column(server_default="{}")
    paused: Mapped[list[dict[str, Any]]] = mapped_column(server_default="[]")
    store: Mapped[dict[str, Any]] = mapped_column(server_default="{}")
    handed_off_until: Mapped[datetime | None]
    updated_at: Mapped[datetime | None]
    # private
    memo: Mapped[dict[str, Any]] = mapped_column(server_default="{}")
    turns: Mapped[int] = mapped_column(server_default="0")
    lease: Mapped[int | None] = mapped_column(BigInteger)
    lease_until: Mapped[int | None] = mapped_column(BigInteger)  # the database's time, in ms
    prompt: Mapped[str | None]  # what was last sent unprompted, until a turn has taken it in
    barred_at: Mapped[datetime | None]


class Appointment(Base):
    """The guards against overlaps, and the indexes by time, are in the migration."""

    __tablename__ = "appointments"
    __table_args__ = (
        CheckConstraint("status IN ('booked', 'cancelled', 'blocked')", name="booking_status"),
        Index("booking_appointments_by_customer", "customer_id"),
        Index(
            "booking_stranded",
            *("business", "status"),
            sqlite_where=_IS_STRANDED,
            postgresql_where=_IS_STRANDED,
        ),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(BigInteger().with_variant(Integer, "sqlite"), primary_key=True)
    business: Mapped[str]
    customer_id: Mapped[str | None]
    name: Mapped[str | None]
    service: Mapped[str | None]
    staff: Mapped[str | None]
    starts_at: Mapped[datetime]
    ends_at: Mapped[datetime]
    status: Mapped[str] = mapped_column(server_default="booked")
    details: Mapped[dict[str, Any]] = mapped_column(server_default="{}")
    confirmed_at: Mapped[datetime | None]  # when the customer said that they will come
    late_at: Mapped[datetime | None]  # when they said that they are running late
    late_note: Mapped[str | None]  # and in which words
    stranded: Mapped[str | None]  # why the business file no longer allows it
    # private
    kept: Mapped[str | None]  # the reasons for stranding that the desk has overruled
    staff_id: Mapped[str | None]
    any_staff: Mapped[bool | None]  # nobody was asked for, so a move may change who it is with
    buffer_minutes: Mapped[int] = mapped_column(server_default="0")
    capacity: Mapped[int | None]  # of the class that it is a place in
    needs: Mapped[dict[str, Any] | None]  # each resource that it takes, and how many there are
    visit: Mapped[str | None]  # shared by the parts of a visit
    reminder_claim: Mapped[str | None]
    reminder_due_again: Mapped[datetime | None]  # its reminder is not looked at sooner
    reminded_for: Mapped[datetime | None]  # the start that the last reminder named
    revision: Mapped[int] = mapped_column(server_default="0")  # how often it has been changed
    revised_at: Mapped[datetime | None]

    def __repr__(self) -> str:
        return f"Appointment(id={self.id}, starts_at={self.starts_at}, status={self.status!r})"


class Message(Base):
    __tablename__ = "booking_messages"
    __table_args__ = (
        Index(
            "booking_transcripts",
            *("customer_id", "business", "turn"),
            sqlite_where=_HAS_TEXT,
            postgresql_where=_HAS_TEXT,
        ),
        Index(
            "booking_misses",
            *("business", "created_at"),
            sqlite_where=text(IS_MISS),
            postgresql_where=text(IS_MISS),
        ),
        _CLUSTERED,
    )

    customer_id: Mapped[str] = mapped_column(primary_key=True)
    business: Mapped[str] = mapped_column(primary_key=True)
    message_id: Mapped[str] = mapped_column(primary_key=True)
    text: Mapped[str | None]
    reply: Mapped[str | None]
    created_at: Mapped[datetime]
    # private
    turn: Mapped[int]
    outcome: Mapped[str | None]  # the rest of the result, for a redelivery


class OutboxRecord(Base):
    """Private. A message that has not been delivered."""

    __tablename__ = "booking_outbox"
    __table_args__ = (
        Index("booking_outbox_by_customer", "customer_id", "id"),
        Index(
            "booking_outbox_pending",
            *("business", "id"),
            sqlite_where=_IS_PENDING,
            postgresql_where=_IS_PENDING,
        ),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(BigInteger().with_variant(Integer, "sqlite"), primary_key=True)
    business: Mapped[str]
    customer_id: Mapped[str]
    kind: Mapped[str]
    reply: Mapped[str]
    outcome: Mapped[str | None]  # its options
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime]
    appointment_id: Mapped[int | None] = mapped_column(BigInteger)
    fact: Mapped[str | None]  # the appointment as the message takes it to be
    turn: Mapped[int | None]  # its place in the transcript
    via: Mapped[str | None]  # the bot in front, if a reply is in its transcript
    lasting: Mapped[str | None]  # what is left of a reply once a later one has overtaken it
    proposal: Mapped[str | None]  # the slots of the booking that it invites
    claim: Mapped[str | None]
    due_at: Mapped[datetime | None]  # when the claim lapses, or the retry is due
    attempts: Mapped[int] = mapped_column(server_default="0")
    reason: Mapped[str | None]
    failed_at: Mapped[datetime | None]


class WaitingRecord(Base):
    """Private. A place on the waiting list."""

    __tablename__ = "booking_waiting"
    __table_args__ = (
        Index("booking_waiting_by_expiry", "business", "expires_at"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(BigInteger().with_variant(Integer, "sqlite"), primary_key=True)
    business: Mapped[str]
    customer_id: Mapped[str]
    wish: Mapped[str]
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime]
    review_at: Mapped[datetime]
    reviewed_change: Mapped[int] = mapped_column(BigInteger, server_default="0")  # no longer read
    told_at: Mapped[datetime | None]
    offered: Mapped[str | None]  # the time that they were told of, then the others that were free
    held_until: Mapped[datetime | None]
    hold: Mapped[str | None]  # what taking the offer would take
    message: Mapped[int | None] = mapped_column(BigInteger)  # the outbox's row that tells them


class ChangeRecord(Base):
    """Private. Numbered under the calendar's lock, so that the order is the commit order."""

    __tablename__ = "booking_changes"
    __table_args__ = (
        Index(
            "booking_requests",
            *("business", "request_id"),
            unique=True,
            sqlite_where=_HAS_REQUEST,
            postgresql_where=_HAS_REQUEST,
        ),
        _CLUSTERED,
    )

    business: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    kind: Mapped[str]
    appointment_id: Mapped[int] = mapped_column(BigInteger)
    request_id: Mapped[str | None]  # the desk's caller's, so that a retry counts once
    request: Mapped[str | None]  # a digest of what was asked under that id


class Note(Base):
    """Private. What `desk.remember` keeps."""

    __tablename__ = "booking_notes"
    __table_args__ = (
        Index("booking_notes_by_customer", "customer_id"),
        Index("booking_notes_by_expiry", "business", "expires"),
        _CLUSTERED,
    )

    business: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
    customer_id: Mapped[str | None]
    expires: Mapped[int] = mapped_column(BigInteger)  # in seconds since 1970


class TaskRecord(Base):
    """Private. Something that the desk has still to do."""

    __tablename__ = "booking_tasks"
    __table_args__ = (
        Index("booking_tasks_by_key", "business", "key", unique=True),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(BigInteger().with_variant(Integer, "sqlite"), primary_key=True)
    business: Mapped[str]
    key: Mapped[str | None]
    kind: Mapped[str]
    customer_id: Mapped[str | None]
    appointment_id: Mapped[int | None] = mapped_column(BigInteger)
    text: Mapped[str]
    created_at: Mapped[datetime]


class AnswerRecord(Base):
    """Private. An answer that the desk has taught the bot."""

    __tablename__ = "booking_answers"
    __table_args__ = (_CLUSTERED,)

    business: Mapped[str] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)
    questions: Mapped[str]  # one to a line
    answer: Mapped[str]


class BusinessRecord(Base):
    """Private. The business file as it was last opened."""

    __tablename__ = "booking_businesses"

    business: Mapped[str] = mapped_column(primary_key=True)
    outline: Mapped[str]
    reviewed_change: Mapped[int] = mapped_column(BigInteger)  # the last one compared with it


class BusySource(Base):
    """Private. Until when the stored copy of an outside calendar is believed."""

    __tablename__ = "booking_busy_sources"

    business: Mapped[str] = mapped_column(primary_key=True)
    source: Mapped[str] = mapped_column(primary_key=True)
    staff: Mapped[str | None]  # None for everyone
    staff_id: Mapped[str | None]
    expires_at: Mapped[datetime]


class BusyPiece(Base):
    """Private. Outside busy time within one UTC day, in seconds since the epoch."""

    __tablename__ = "booking_busy_times"
    __table_args__ = (Index("booking_busy_times_by_source", "source", "business"), _CLUSTERED)

    business: Mapped[str] = mapped_column(primary_key=True)
    start_s: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    staff: Mapped[str] = mapped_column(primary_key=True)  # empty for everyone
    source: Mapped[str] = mapped_column(primary_key=True)
    staff_id: Mapped[str | None]
    end_s: Mapped[int] = mapped_column(BigInteger)
