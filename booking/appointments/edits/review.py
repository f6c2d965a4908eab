"""One comparison of a business file with what is stored. It runs under the calendar's lock."""

import logging
import shlex
from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import msgspec

from booking import Appointment, BookingError
from booking.appointments.business.model import DEMO_ID
from booking.appointments.desk.notices import Notices
from booking.appointments.edits import outline
from booking.appointments.edits.outline import Outline
from booking.appointments.schedule.stored import StoredCalendar
from booking.appointments.schedule.stranding import overruled, stranding
from booking.appointments.sql import appointments, waiting
from booking.appointments.sql import edits as sql
from booking.appointments.visit import visit_with
from booking.db import outbox
from booking.db.link import Overlap, Row
from booking.locales.zones import zone_as_typed
from booking.text import to_json

log = logging.getLogger("booking")
_EVER, _NEVER = datetime(1900, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)
_ALL = 2**31 - 1


class Review:
    """`answers` are the flags of `booking accept`. A refusal must roll the transaction back."""

    def __init__(self, calendar: StoredCalendar, answers: Collection[str]) -> None:
        self._calendar, self._run, self._answers = calendar, calendar.run, answers
        self._business, self._now = calendar.business, calendar.now
        self._new = Outline.of(self._business)
        self._rewritten: set[int] = set()

    async def run(self) -> None:
        business, new = self._business, self._new
        if recorded := await self._run(sql.RECORDED):
            old = outline.decoded(recorded[0]["outline"])
            self._refuse_a_stranger(old)
        else:
            await self._refuse_a_changed_id()
            # The releases recorded nothing, and took "GMT" at its word.
            old = Outline(new.name, zone_as_typed(business.timezone).key)
            self._answers = ["keep-clock-times"]
        unsent = await self._run(outbox.LISTED, pending=True, limit=_ALL)
        try:
            await self._carry_names(old)
            await self._carry_zone(ZoneInfo(old.zone))
        except Overlap:
            raise self._refusal(
                "with this edit, two appointments would overlap. Undo it, and move one first."
            ) from None
        rows = await self._upcoming()
        await self._reword(unsent, rows)
        reasons = stranding(business, rows)
        changed = [row.id for row in rows if row.stranded != reasons.get(row.id)]
        for id in changed:
            await self._run(sql.STRAND, id=id, stranded=reasons.get(id))
        if changed or old.rules != new.rules:
            await self._run(sql.OUTDATE_REMINDERS)
        await self._run(sql.RECORD, outline=to_json(new))

    def _refuse_a_stranger(self, old: Outline) -> None:
        if outline.is_stranger(self._business, old, self._new):
            raise self._refusal(
                f"this database holds {old.name!r} under the id {self._business.id!r}. If that is "
                f"another business, give this one an id of its own at the top of its file, as in "
                f'id = "my-shop". If you only renamed it, add aliases = ["{old.name}"] there.'
            )

    async def _refuse_a_changed_id(self) -> None:
        ids = {row["business"] for row in await self._run(sql.SOME_WITH_DATA)} - {None}
        if self._business.id in ids or "new-business" in self._answers:
            return
        known = {
            r["business"]: outline.decoded(r["outline"]) for r in await self._run(sql.OUTLINES)
        }
        for id in sorted({*ids, *known} - {DEMO_ID}):
            if id in known and not outline.is_same_shop(id, known[id], self._new):
                continue
            booked = await self._calendar.select(sql.UPCOMING, business=id)
            # Of a release's database, all that can be said is whether its bookings would fit.
            if booked and (id in known or (len(ids) == 1 and not known and self._fit(booked))):
                raise self._refusal(
                    f"the id {self._business.id!r} is new, and would open an empty calendar, but "
                    f"this database has bookings that look like yours under {id!r}. If they are, "
                    f'write id = "{id}" in the file. If this is another business or branch, run '
                    f"{self._command('new-business')}."
                )

    def _fit(self, rows: list[Appointment]) -> bool:
        kinds = bool(self._business.services), bool(self._business.staff)
        is_alike = any((bool(row.service), bool(row.staff)) == kinds for row in rows)
        return is_alike and not {"service", "person"} & {*stranding(self._business, rows).values()}

    async def _carry_names(self, old: Outline) -> None:
        services = outline.renames(old.services, self._new.services)
        staff = outline.staff_renames(old, self._new)
        rows = await self._upcoming()
        entries = await self._run(waiting.ALL)
        wishes = {row["id"]: msgspec.json.decode(row["wish"]) for row in entries}
        used = {name for row in rows for name in (row.service, row.staff)}
        used |= {wish.get(key) for wish in wishes.values() for key in ("service", "staff")}
        doubts = list(self._doubts(old, used, services, staff))
        if doubts and "removed" not in self._answers:
            raise self._refusal(
                f"{' '.join(doubts)} If that is a new name for the same thing, add the old name to "
                f"its aliases, and the bookings follow it. If not, run {self._command('removed')}."
            )
        changes: dict[Appointment, Row] = {}
        for row in rows:
            names = {"service": services.get(row.service or "", row.service)}
            if person := self._business.person(staff.get(row.staff or "", row.staff), row.staff_id):
                names |= {"staff": person.name, "staff_id": person.id or row.staff_id}
            changes[row] = names
        await self._rewrite(changes)
        for id, wish in wishes.items():
            tables = ("service", services), ("staff", staff)
            if renamed := {key: new[wish[key]] for key, new in tables if wish.get(key) in new}:
                await self._run(sql.REWRITE_WISH, id=id, wish=to_json(wish | renamed))
        for before, after in staff.items():
            if before not in old.staff_ids and after not in old.staff:
                await self._run(sql.RENAME_BUSY, old=before, new=after)
        for before, after in (services | staff).items():
            log.info("%s: the bookings of %r now say %r.", self._business.name, before, after)

    def _doubts(
        self, old: Outline, used: Collection[str | None], *renames: Mapping[str, str]
    ) -> Iterator[str]:
        """Where a name with bookings has gone and another has come, that may be a rename."""
        new = self._new
        tables = (old.services, new.services), (old.staff, new.staff)
        for (before, after), renamed in zip(tables, renames, strict=True):
            for name in sorted(before.keys() - after.keys() - renamed.keys()):
                come = after.keys() - before.keys() - set(renamed.values())
                if name in old.staff_ids:  # someone with another id is someone else
                    come -= new.staff_ids.keys()
                if come and name in used:
                    heirs = " or ".join(map(repr, sorted(come)[:5]))
                    yield f"{name!r} has bookings and has left the file, where {heirs} is new."

    async def _carry_zone(self, old: ZoneInfo) -> None:
        new = self._business.zone
        if old.key == new.key:
            return

        def same_clock(moment: datetime) -> datetime:
            return moment.astimezone(old).replace(tzinfo=new).astimezone(UTC)

        shifted = [
            row for row in await self._upcoming() if same_clock(row.starts_at) != row.starts_at
        ]
        if "keep-clock-times" in self._answers:
            changes: dict[Appointment, Row] = {}
            for row in await self._calendar.between(_EVER, _NEVER):
                start = same_clock(row.starts_at)
                end = start + (row.ends_at - row.starts_at)
                changes[row] = {
                    "starts_at": start,
                    "ends_at": same_clock(row.ends_at) if row.status == "blocked" else end,
                    "reminded_for": start if row.reminded_for == row.starts_at else None,
                }
            await self._rewrite(changes)
        elif "keep-instants" in self._answers:
            for row in shifted:
                kept = " ".join(set(overruled(row)) - {"clock"})
                await self._run(sql.KEEP, id=row.id, kept=kept)
                await self._run(sql.STRAND, id=row.id, stranded="clock")
        elif shifted:
            before, after = (
                f"{shifted[0].starts_at.astimezone(zone):%F %R}" for zone in (old, new)
            )
            raise self._refusal(
                f"the time zone was {old.key} and is now {new.key}, so the appointment of "
                f"{before} would be at {after}. To leave it at {before}, stop the bot and run "
                f"{self._command('keep-clock-times')}. To move it, use --keep-instants instead."
            )

    async def _rewrite(self, changes: Mapping[Appointment, Row]) -> None:
        """Give rows new values, all as if at once."""
        changed = {
            row: values
            for row, values in changes.items()
            if any(getattr(row, column) != value for column, value in values.items())
        }
        for row in changed:
            await self._run(sql.SET_ASIDE, id=row.id)
            self._rewritten.add(row.id)
        for row, values in changed.items():
            stored = {name: getattr(row, name) for name in sql.REWRITTEN}
            await self._run(sql.REWRITE, id=row.id, **stored | values)
            if "starts_at" in values and row.ends_at > self._now:
                await self._run(sql.REVISE, id=row.id)
                await self._run(appointments.RECORD_CHANGE, kind="moved", id=row.id)

    async def _reword(self, unsent: list[Row], upcoming: list[Appointment]) -> None:
        """A notice that is still to go would have the old names, or be dropped as out of date."""
        for message in reversed(unsent):
            if message["kind"] in ("booked", "moved"):
                visit = visit_with(upcoming, message["appointment_id"])
                if any(part.id in self._rewritten for part in visit):
                    await self._run(outbox.DROP, id=message["id"])
                    await Notices(self._calendar).about(visit, message["kind"])

    async def _upcoming(self) -> list[Appointment]:
        return await self._calendar.between(self._now, _NEVER)

    def _refusal(self, problem: str) -> BookingError:
        return BookingError(f"{self._business.file or self._business.name}: {problem}")

    def _command(self, answer: str) -> str:
        """Nothing is stored until every question is answered, so earlier answers are repeated."""
        flags = " ".join(f"--{each}" for each in (*self._answers, answer))
        file = shlex.quote(str(self._business.file or "FILE"))
        return f"`booking accept {flags} --business {file}`"
