"""Customers whom the bot does not serve: those who are with a person, and the barred."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from booking.db import conversations, inbox
from booking.db import hand_offs as sql
from booking.desk.base import DeskPart, checked_limit
from booking.desk.outbox import enqueue
from booking.engine import buttons
from booking.engine.replies import KEPT_FOR, Reply
from booking.engine.wording import Wording
from booking.text import checked_id


@dataclass(frozen=True)
class HandOff:
    customer_id: str
    updated_at: datetime | None  # when they last wrote
    is_answered: bool  # a person has written since
    has_lapsed: bool  # `handoff_hours` have passed, so the bot will take their next message


class HandOffs(DeskPart):
    async def hand_offs(self, *, limit: int = 100) -> list[HandOff]:
        """Customers who are with a person, and those whom nobody answered before that lapsed."""
        now = self._now()
        rows = await self._run(sql.HAND_OFFS, lapsed=now - KEPT_FOR, limit=checked_limit(limit))
        found = [
            HandOff(row["customer_id"], row["updated_at"], bool(row["is_answered"]), until <= now)
            for row in rows
            if (until := row["handed_off_until"])
        ]
        return [each for each in found if not (each.has_lapsed and each.is_answered)]

    async def is_with_a_person(self, customer_id: str) -> bool:
        """Whether the bot is silent for them. It is not while they only wait for a person."""
        match await self._run_for(customer_id, sql.MEMO):
            case [{"memo": {"waiting": {"turn": int(turn)}}}]:
                return bool(await self._run_for(customer_id, sql.HAS_ANSWERED, turn=turn))
            case rows:
                return bool(rows)

    async def take_over(self, customer_id: str) -> None:
        """Start or renew a hand-off, without a word to the customer."""
        now = self._now()
        until = now + timedelta(hours=self._settings.handoff_hours)
        theirs = {"customer_id": checked_id(customer_id, "customer_id"), "until": until}
        async with self._between_turns(customer_id) as lease:
            memo = lease.row["memo"] if isinstance(lease.row["memo"], dict) else {}
            memo.pop("waiting", None)  # so the bot no longer serves them meanwhile
            if (lease.row["handed_off_until"] or now) <= now:  # they are waiting for nobody
                memo[sql.TAKEN_OVER] = True
            await self._run(sql.TAKE_OVER, memo=memo, **theirs)
        await self._run(sql.TAKE_OVER_A_STRANGER, memo={sql.TAKEN_OVER: True}, **theirs)

    async def release(self, customer_id: str, *, notify: bool = True) -> bool:
        """End a hand-off, and tell the customer so. False if there was none."""
        checked_id(customer_id, "customer_id")
        business, now = self._settings.id, self._now()
        async with self._between_turns(customer_id), self._database.transaction():
            await self._run_for(customer_id, sql.CLEAR_LAPSED)
            was_with_a_person = bool(await self._run_for(customer_id, conversations.RELEASE))
            if was_with_a_person and notify:
                reply = self._back_with_the_bot()
                await enqueue(self._database, business, now, customer_id, "released", reply)
        return was_with_a_person

    async def bar(self, customer_id: str) -> None:
        """The bot answers them with one polite line, and does nothing else."""
        await self._run_for(customer_id, inbox.BAR)

    async def unbar(self, customer_id: str) -> None:
        await self._run_for(customer_id, inbox.UNBAR)

    async def is_barred(self, customer_id: str) -> bool:
        return bool(await self._run_for(customer_id, inbox.IS_BARRED))

    async def barred(self) -> list[str]:
        """Their ids, the latest first."""
        return [row["customer_id"] for row in await self._run(inbox.BARRED)]

    def _back_with_the_bot(self) -> Reply:
        wording = Wording(self._settings, self._now())
        flows = [flow for flow in self._flows.values() if flow.triggers or flow.kind == flow.name]
        starts = [(f.label or wording.label(f.name), f"{f.name}:{buttons.START}:") for f in flows]
        person = wording.label("person"), buttons.PERSON
        options = buttons.fitted([*starts[: buttons.MAX_OPTIONS - 1], person])
        return Reply(wording.message("RELEASED"), options)
