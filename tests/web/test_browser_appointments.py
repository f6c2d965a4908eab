"""The cards, what the business says unprompted, and the private link."""

from datetime import datetime

import pytest
from playwright.async_api import expect

from booking.contrib.web import create_app
from tests.web.browser import (
    button,
    converse,
    customer_of,
    last_reply,
    next_poll,
    on_a_phone,
    opened,
)
from tests.web.conftest import TO_A_BOOKING, two_businesses

THURSDAY = datetime(2026, 12, 31, 11)


@pytest.mark.parametrize("notify", [True, False])
async def test_the_open_page_tells_of_the_desks_move_and_cancellation(page, app, bot, notify):
    await page.clock.install()
    news = last_reply(page) if notify else page.locator("#changes")
    async with opened(page, app) as url:
        await converse(page, *TO_A_BOOKING)
        calendar = await page.get_by_role("link", name="Add to calendar").get_attribute("href")
        await bot.desk.move(1, THURSDAY, notify=notify)
        await next_poll(page)
        await expect(news).to_contain_text("31 Dec")
        await expect(page.locator("#appointments time")).to_contain_text("31 Dec")
        await bot.desk.cancel(1, notify=notify)
        await next_poll(page)
        await expect(news).to_contain_text("cancel")
        await expect(page.locator("#appointments")).to_be_hidden()
        await page.reload()
        await expect(news).to_contain_text("cancel")
        await page.goto(f"{url}/{calendar}")
        await expect(page.get_by_text("has passed or was cancelled")).to_be_visible()
        await page.get_by_role("link", name="Open the chat").click()
        await expect(page.get_by_role("textbox")).to_be_visible()


@pytest.mark.parametrize("is_several", [False, True], ids=["one", "several"])
async def test_a_persons_answers_appear_even_after_the_release(
    page, bot, sqlite_url, tmp_path, is_several
):
    await page.clock.install()
    async with (
        two_businesses(sqlite_url, tmp_path) as board,
        opened(page, create_app(board if is_several else bot)),
    ):
        await converse(page, *["Fleet Lane Barber"] * is_several, "I want to talk to a person")
        await expect(page.get_by_role("status")).to_contain_text("Waiting for a person")
        customer = await customer_of(bot)
        await bot.desk.send(customer, "This is Sam.")
        await next_poll(page)
        await expect(last_reply(page)).to_contain_text("This is Sam.")
        await expect(page.get_by_role("status")).to_be_empty()
        await bot.desk.release(customer)
        await next_poll(page)
        await expect(button(page, "New booking")).to_be_visible()
        async with bot.turn(customer, "") as ctx:
            await ctx.respond("Goodbye for now.")
        await next_poll(page)
        await expect(last_reply(page)).to_have_text("Goodbye for now.")


async def test_three_bookings_are_all_in_view_and_can_each_be_changed(page, app, bot):
    names, cards = ["Robin Hale", "Leo Hale", "Mia Hale"], page.locator("#appointments summary")
    async with opened(page, app):
        await converse(page, "book")
        customer = await customer_of(bot)
        for hour, name in enumerate(names, 9):
            await bot.desk.book(
                THURSDAY.replace(hour=hour), name, customer_id=customer, notify=False
            )
        await converse(page, "never mind")
        await expect(cards).to_contain_text(names)
        await cards.nth(2).click()
        for card in await cards.all():
            await expect(card).to_be_in_viewport(ratio=1)
        await button(page, "Cancel").click()
        await button(page, "Yes").click()
        await expect(cards).to_contain_text(names[:2])
        await expect(cards).to_have_count(2)
        await cards.nth(1).click()
        await button(page, "Move").click()
        await converse(page, "Wednesday at 3pm", "yes")
        await expect(cards).to_contain_text(["Leo Hale", "Robin Hale"])
        await expect(page.locator(".mine p")).to_contain_text(["Cancel", "Move"])


async def test_the_confirmations_link_moves_and_cancels_on_another_device(page, app, bot):
    async with opened(page, app) as url:
        await converse(page, *TO_A_BOOKING)
        link = await page.locator(".theirs").last.get_by_role("link").get_attribute("href")
        await converse(page, "book another on Thursday at 11", "for Leo Hale", "yes")
        await page.context.clear_cookies()
        await page.goto(f"{url}/{link}")
        await expect(page.locator("#appointments li")).to_contain_text(["Robin Hale"])
        async with page.expect_download():
            await page.get_by_role("link", name="Add to calendar").click()
        await button(page, "Move").click()
        await page.get_by_label("Another day").fill("2027-02-03")
        await button(page, "See times").click()
        await button(page, "Yes").click()
        await expect(page.locator("#appointments time")).to_contain_text("3 Feb")
        await button(page, "Cancel").click()
        await expect(page.locator("body")).not_to_contain_text("Leo")
        await button(page, "Yes").click()
        await expect(page.locator("#appointments")).to_be_hidden()
        await page.reload()
        await expect(last_reply(page)).to_contain_text("no longer works")
    left = await bot.desk.agenda(THURSDAY.date(), datetime.max.date())
    assert [each.name for each in left] == ["Leo Hale"]


async def test_one_part_of_a_visit_that_the_desk_moves_shows_its_own_time(page, app, bot):
    await page.clock.install()
    async with opened(page, app):
        await converse(
            page, "book Thursday at 9 for me and my son", "Robin Hale", "Leo Hale", "yes"
        )
        await expect(page.locator("#appointments time")).to_have_text("Thu 31 Dec · 9:00 am")
        await bot.desk.move(1, THURSDAY.replace(hour=15, minute=0), alone=True, notify=False)
        await next_poll(page)
        await expect(page.locator("#appointments time")).to_contain_text("9:30 am + 3:00 pm")
        await expect(page.locator("#changes p")).to_contain_text(["now on Thu 31 Dec, 3:00 pm"])


@on_a_phone
@pytest.mark.parametrize("is_several", [False, True], ids=["one", "several"])
async def test_the_way_back_stays_once_a_person_has_answered(
    page, bot, sqlite_url, tmp_path, is_several
):
    await page.clock.install()
    async with (
        two_businesses(sqlite_url, tmp_path) as board,
        opened(page, create_app(board if is_several else bot)),
    ):
        await converse(page, *["Fleet Lane Barber"] * is_several, *TO_A_BOOKING, "a person please")
        await expect(button(page, "Move")).to_be_visible()
        await bot.desk.send(await customer_of(bot), "This is Sam.")
        await next_poll(page)
        await expect(page.locator("#appointments")).to_contain_text("A person is answering you")
        await expect(button(page, "Move")).to_have_count(0)
        await button(page, "Back to the bot").click()
        await expect(page.locator(".mine p").last).to_have_text("Back to the bot")
        await button(page.locator("#appointments"), "Move").click()
        await expect(last_reply(page)).to_contain_text("Which day")


@on_a_phone
async def test_a_move_on_a_second_card_starts_afresh(page, app):
    cards = page.locator("#appointments summary")
    async with opened(page, app):
        await converse(page, *TO_A_BOOKING, "book another on Thursday at 11", "for Leo Hale", "yes")
        await cards.nth(0).click()
        await button(page, "Move").click()
        await converse(page, "Saturday at 10")
        await cards.nth(1).click()
        await button(page, "Move").click()
        await expect(last_reply(page)).to_contain_text("Which day")


async def test_the_link_has_no_dead_end(page, app, bot):
    await page.clock.install()
    async with opened(page, app) as url:
        await converse(page, *TO_A_BOOKING)
        link = await page.locator(".theirs").last.get_by_role("link").get_attribute("href")
        await page.goto(f"{url}/{link}")
        await button(page, "Move").click()
        await expect(page.get_by_label("Another day")).to_have_attribute("min", "2026-12-28")
        async with page.expect_response("**/page/visit"):
            await next_poll(page)
        await expect(last_reply(page)).to_contain_text("Which day")
        await bot.desk.move(1, THURSDAY, notify=False)
        await next_poll(page)
        await expect(page.locator("#appointments time")).to_contain_text("31 Dec")
        await button(page, "Talk to a person").click()
        await expect(last_reply(page)).to_contain_text("A person has been asked")
    assert [task.kind for task in await bot.desk.tasks()] == ["person"]
