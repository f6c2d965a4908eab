"""The inbox: what a person has still to do, and what the bot did not understand."""

import logging
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta
from hashlib import sha256

from booking.db import inbox as sql
from booking.db.link import Query
from booking.desk.base import checked_limit
from booking.desk.hand_offs import HandOffs
from booking.desk.outbox import Outbox, Outgoing
from booking.desk.teaching import Teaching, best_answer
from booking.engine.replies import KEPT_FOR
from booking.errors import BookingError
from booking.text import MAX_TEXT_LENGTH, checked_id, storable, to_json, words

log = logging.getLogger("booking")
_OVERDUE = timedelta(minutes=10)  # a message that is still queued by then needs a look
_REPORT_AGAIN = timedelta(minutes=1)  # another worker may have reported otherwise
_TICKED_FOR = timedelta(days=366)
_TICKED = "desk:dismissed:"


@dataclass(frozen=True)
class Task:
    id: str
    kind: str
    at: datetime
    customer_id: str | None = None
    appointment_id: int | None = None
    text: str = ""
    reason: str | None = None  # why a message was not delivered, or what is failing


@dataclass(frozen=True)
class Miss:
    customer_id: str
    message_id: str
    text: str
    reply: str
    at: datetime
    times: int = 1

    @property
    def id(self) -> str:
        """For `tick_off`."""
        which = f"{self.customer_id}\0{self.message_id}"
        return f"miss-{sha256(which.encode()).hexdigest()[:32]}"


class Inbox(HandOffs, Outbox, Teaching):
    async def tasks(self) -> list[Task]:
        """What is still to do. Messages come last, since one outage can leave hundreds."""
        waiting, stored = await self._unanswered(), await self._stored()
        # Whoever asks to be erased also waits for a person, and that is one job.
        leaving = {each.customer_id for each in stored if each.kind == "erase"}
        waiting = [each for each in waiting if each.customer_id not in leaving]
        return [*waiting, *stored, *await self._undelivered()]

    async def add_task(
        self,
        kind: str,
        *,
        customer_id: str | None = None,
        appointment_id: int | None = None,
        text: str = "",
        key: str | None = None,
    ) -> None:
        """While a task with the same `key` is open, this adds nothing."""
        await self._run(
            sql.ADD_TASK,
            kind=checked_id(kind, "kind"),
            customer_id=None if customer_id is None else checked_id(customer_id, "customer_id"),
            appointment_id=appointment_id,
            text=storable(text[:MAX_TEXT_LENGTH]),
            key=key and storable(key),
        )

    async def tick_off(self, task_id: str) -> None:
        """Take a task off the list. A customer who was waiting goes back to the bot."""
        match task_id.split("-", 1):
            case "task", number if number.isdecimal() and len(number) < 19:
                await self._run(sql.DELETE_TASK, id=int(number))
            case "person", customer_id:
                await self.release(customer_id)
            case "message" | "miss", _:
                await self.remember(_TICKED + task_id, "yes", until=self._now() + _TICKED_FOR)
            case _:
                raise BookingError(f"{task_id!r} is not the id of a task.")

    async def report_failing(self, source: str, reason: str) -> None:
        """List a channel, a calendar or a model as failing. Cheap enough for every attempt."""
        await self._report(sql.REPORT_FAILING, source, storable(reason[:MAX_TEXT_LENGTH]))

    async def report_working(self, source: str) -> None:
        await self._report(sql.REPORT_WORKING, source, "")

    async def not_understood(self, *, limit: int = 100) -> list[Miss]:
        """The latest messages that the bot answered without understanding, the newest first."""
        rows = await self._run(sql.MISSES, limit=checked_limit(limit))
        return [Miss(at=row.pop("created_at"), **row) for row in rows]

    async def still_not_understood(self) -> list[Miss]:
        """Each text once, unless it has been taught, or ticked off since it last came."""
        alike: dict[str, list[Miss]] = {}
        for each in await self.not_understood():
            alike.setdefault(" ".join(words(each.text[:200])), []).append(each)
        misses = [replace(same[0], times=len(same)) for same in alike.values()]
        ticked, taught = await self._ticked_off(*(each.id for each in misses)), await self.taught()
        return [
            each
            for each in misses
            if each.id not in ticked and not best_answer(taught, each.text, self._settings.language)
        ]

    async def fingerprint(self) -> str:
        """A cheap value that changes with the calendar and the inbox. Compare it with the last."""
        now, zone = self._now(), self._settings.zone
        midnight = datetime.combine(now.astimezone(zone), time(), zone)
        start, end = midnight.astimezone(UTC), (midnight + timedelta(3)).astimezone(UTC)
        rows = await self._run(sql.FINGERPRINT, lapsed=now - KEPT_FOR, start=start, end=end)
        return sha256(to_json(rows).encode()).hexdigest()[:16]

    async def _report(self, query: Query, source: str, reason: str) -> None:
        now, (last, at) = self._now(), self._reported.get(source, (None, None))
        if last is query and at and now < at + _REPORT_AGAIN:
            return
        try:
            await self._run(query, key=f"failing:{storable(source)}", text=reason)
            self._reported[source] = query, now
        except BookingError as error:  # the caller has a message to see to
            log.warning("The state of %s was not stored: %s", source, error)

    async def _stored(self) -> list[Task]:
        found = []
        for row in await self._run(sql.TASKS):
            text, reason = row["text"], None
            if row["kind"] == "failing" and row["key"]:
                text, reason = row["key"].removeprefix("failing:"), text
            about = row["customer_id"], row["appointment_id"], text, reason
            found.append(Task(f"task-{row['id']}", row["kind"], row["created_at"], *about))
        return found

    async def _unanswered(self) -> list[Task]:
        waiting = [
            Task(f"person-{who}", "person", each.updated_at or self._now(), who)
            for each in await self.hand_offs(limit=sql.MOST_TASKS)
            if (who := each.customer_id) and not each.is_answered
        ]
        return sorted(waiting, key=lambda task: task.at)

    async def _undelivered(self) -> list[Task]:
        now = self._now()
        stuck = {
            f"message-{each.id}": each
            for each in await self.outbox(limit=sql.MOST_TASKS)
            if each.reason or each.created_at <= now - _OVERDUE
            if each.kind != "released"  # or ticking someone off would list them again
            if not each.appointment or each.appointment.ends_at > now
        }
        if not stuck:
            return []
        ticked, barred = await self._ticked_off(*stuck), await self.barred()
        return [
            _about_a_message(task_id, each)
            for task_id, each in stuck.items()
            if task_id not in ticked and each.customer_id not in barred
        ]

    async def _ticked_off(self, *ids: str) -> set[str]:
        noted = await self.recall_each(_TICKED + each for each in ids)
        return {key.removeprefix(_TICKED) for key in noted}


def _about_a_message(task_id: str, message: Outgoing) -> Task:
    return Task(
        id=task_id,
        kind="failed" if message.failed_at else "stuck",
        at=message.created_at,
        customer_id=message.customer_id,
        appointment_id=message.appointment.id if message.appointment else None,
        text=message.reply.text,
        reason=message.reason,
    )
