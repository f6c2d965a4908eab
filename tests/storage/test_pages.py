"""The agenda in pages, for a calendar feed."""

from tests.storage.helpers import at
from tests.storage.test_query_plans import fill
from tests.support import sql


async def test_pages_hold_the_agenda_and_only_a_changed_one_has_a_new_version(url, bot):
    async def versions():
        return {page.version async for page in bot.desk.agenda_pages(first)}

    first = at(0).date().replace(year=2022)
    await fill(url, 900)
    await sql(url, "UPDATE appointments SET id = 5000000000 WHERE id = 900")
    await sql(url, "UPDATE appointments SET business = 'other' WHERE id = 300")
    await bot.desk.cancel(400)
    pages = [await page.appointments() async for page in bot.desk.agenda_pages(first)]
    agenda = await bot.desk.agenda(first, first.max)
    assert [each.id for page in pages for each in page] == [each.id for each in agenda]

    before = await versions()
    assert len(before) == len(pages) > 3 and await versions() == before
    await sql(url, "UPDATE appointments SET name = 'Robin' WHERE id = 500")
    assert len(await versions() - before) == 1
