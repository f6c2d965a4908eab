"""Reminders that were sent, claimed or due before there was an outbox."""

from datetime import datetime

from tests.outbox.conftest import drain
from tests.storage.test_migrations import alembic
from tests.support import bot_on, sql


async def test_reminder_state_survives_the_migration(url, clock):
    async with bot_on(url, clock=clock) as bot:
        for hour, customer in enumerate(["sent", "claimed", "lapsing", "due"], 9):
            await bot.desk.book(datetime(2026, 12, 29, hour), "Robin", customer_id=customer)
    alembic(url, "downgrade", "0001")
    await sql(url, "UPDATE appointments SET reminded_for = starts_at WHERE id = 1")
    claimed = "reminder_claim = 'ab', reminder_due_again = '2026-12-28 13:10:00+00:00'"
    await sql(url, f"UPDATE appointments SET {claimed} WHERE id IN (2, 3)")
    clock.advance(hours=3)
    async with bot_on(url, clock=clock) as bot:
        assert [each.customer_id for each in await drain(bot.desk)] == ["due"]
        clock.advance(minutes=11)
        assert [each.customer_id for each in await drain(bot.desk)] == ["claimed", "lapsing"]
