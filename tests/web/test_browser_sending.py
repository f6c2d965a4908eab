"""Typing and tapping when the network, the server or the finger is slow."""

from urllib.parse import urlsplit

import pytest
from playwright.async_api import expect

from booking.contrib.web import create_app
from tests.support import bot_on, sql
from tests.web.browser import button, converse, last_reply, opened, type_in
from tests.web.conftest import TO_A_BOOKING
from tests.web.servers import serving


async def test_an_ok_typed_offline_does_not_answer_the_summary(page, app, sqlite_url):
    async with opened(page, app):
        await converse(page, "book Wednesday at 4pm", "Robin Hale", "yes")
        await page.context.set_offline(True)
        await type_in(page, "can I move it to Tuesday?")
        await type_in(page, "ok")
        await expect(page.get_by_role("status")).to_have_text("Not sent yet.")
        await page.context.set_offline(False)
        await expect(button(page, "Yes")).to_be_visible()
        assert await sql(sqlite_url, "SELECT revision FROM appointments") == [(0,)]
        await type_in(page, "ok")
        await expect(page.locator("#appointments time")).to_contain_text("Tue")


async def test_a_message_outlasts_the_server_and_the_tab(page, app):
    async with serving(app) as url:
        await page.goto(url)
        await converse(page, "hello")
    await type_in(page, "book Tuesday")
    await expect(page.get_by_role("status")).to_have_text("Not sent yet.")
    reopened = await page.context.new_page()
    await page.close()
    async with serving(app, urlsplit(url).port):
        await reopened.goto(url)
        await expect(last_reply(reopened)).to_contain_text("What time on Tuesday")
        await expect(reopened.locator(".mine p")).to_have_text(["hello", "book Tuesday"])


@pytest.fixture
def broken():
    """The texts on which the server fails."""
    return {"book Tuesday"}


@pytest.fixture
async def faulty_app(sqlite_url, broken):
    async def gate(ctx):
        assert ctx.text not in broken

    async with bot_on(sqlite_url, gates=[gate]) as bot:
        yield create_app(bot)


async def test_a_message_that_got_a_500_is_retried_before_the_next(page, faulty_app, broken):
    async with opened(page, faulty_app):
        await type_in(page, "book Tuesday")
        await expect(button(page, "Try again")).to_be_visible()
        broken.clear()
        await type_in(page, "4pm")
        await expect(last_reply(page)).to_contain_text("What name")
        await expect(page.locator(".mine p")).to_have_text(["book Tuesday", "4pm"])


@pytest.mark.parametrize("choice", ["Try again", "Discard"])
async def test_one_that_keeps_failing_is_kept_aside_and_focus_stays(
    page, faulty_app, broken, choice
):
    async with opened(page, faulty_app):
        await type_in(page, "book Tuesday")
        await type_in(page, "hello")
        await expect(last_reply(page)).to_contain_text("Welcome")
        await page.reload()
        await expect(page.locator(".refused p")).to_have_text("book Tuesday")
        broken.clear()
        await button(page, choice).press("Enter")
        await expect(button(page, choice)).to_be_hidden()
        kept = ["hello", "book Tuesday"] if choice == "Try again" else ["hello"]
        await expect(page.locator(".mine:not(.refused, .waiting) p")).to_have_text(kept)
        await expect(page.locator("main :focus")).to_be_visible()


async def test_a_slow_double_tap_on_a_day_chooses_no_time(page, app):
    await page.clock.install()
    async with opened(page, app):
        await converse(page, "book")
        await page.clock.pause_at(await page.evaluate("Date.now() / 1000 + 2"))
        await page.locator("#options button").first.click()
        await expect(last_reply(page)).to_contain_text("What time")
        await page.clock.run_for(800)
        await page.locator("#options button").first.click(force=True)
        await expect(page.locator(".mine")).to_have_count(2)
        await page.clock.resume()
        await page.locator("#options button").first.click()
        await expect(last_reply(page)).to_contain_text("What name")


@pytest.mark.parametrize("starter", ["Opening hours", "My bookings"])
async def test_a_starter_leads_on_even_after_a_reload(page, app, starter):
    async with opened(page, app):
        await button(page, starter).click()
        await expect(last_reply(page)).to_be_visible()
        await expect(button(page, "New booking")).to_be_visible()
        await page.reload()
        await button(page, "New booking").click()
        await expect(last_reply(page)).to_contain_text("Which day")


async def test_a_second_tab_keeps_up(page, app):
    async with opened(page, app) as url:
        other = await page.context.new_page()
        await other.goto(url)
        await converse(other, *TO_A_BOOKING)
        await expect(last_reply(page)).to_contain_text("You're booked")
        await expect(page.locator(".mine")).to_have_count(3)
