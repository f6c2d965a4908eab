"""Several bots on one bot's connections."""

import pytest

from booking import BookingError
from tests.storage.helpers import up_to_the_summary
from tests.support import bot_on, sql


async def test_a_bot_borrows_anothers_database_and_leaves_it_open(url, bot):
    await up_to_the_summary(bot)
    async with bot_on(bot, "clinic") as clinic:
        await clinic.handle("a", "hola")
    assert (await bot.handle("a", "yes")).appointment
    businesses = await sql(url, "SELECT business FROM conversations ORDER BY 1")
    assert businesses == [(bot.business.id,), (clinic.business.id,)]


async def test_the_lender_must_be_open_and_in_the_same_schema(url, bot):
    with pytest.raises(BookingError, match="Open the bot"):
        await bot_on(bot_on(url), "clinic").__aenter__()
    with pytest.raises(BookingError, match="share its schema"):
        await bot_on(bot, "clinic", schema="other").__aenter__()
