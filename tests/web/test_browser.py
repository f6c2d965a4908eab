"""The page, in headless Chromium."""

from urllib.parse import urlsplit

from playwright.async_api import expect
from starlette.applications import Starlette
from starlette.routing import Mount

from booking import Reply
from booking.contrib.web import create_app
from tests.support import bot_on, sql
from tests.web.browser import button, last_reply, on_a_phone, opened, type_in
from tests.web.servers import booking_serve


@on_a_phone
async def test_a_booking_survives_a_reload_and_a_server_restart(page, url):
    step, mine = page.locator("[aria-current=step]"), page.locator(".mine p")
    async with booking_serve("--db", url, "--port", 0, "--inspect") as (_, address):
        await page.goto(address)
        await button(page, "Book an appointment").click()
        await expect(step).to_have_text("date")
        await type_in(page, "in 3 days")
        await expect(step).to_have_text("time")
        await page.reload()
        await expect(mine).to_have_text(["Book an appointment", "in 3 days"])
        first_time = page.locator("#options button").first
        time = await first_time.inner_text()  # depends on the weekday: this server's clock is real
        await first_time.click()
        await expect(page.locator("mark")).to_contain_text('"time": ')
        await expect(step).to_have_text("name")

    await type_in(page, "Robin Hale")  # the server has been killed
    await expect(page.get_by_role("status")).to_have_text("Not sent yet.")

    async with booking_serve("--db", url, "--port", urlsplit(address).port):
        await page.reload()
        await button(page, "Yes").click()
        await expect(last_reply(page)).to_contain_text("You're booked")
        await expect(mine).to_have_text(
            ["Book an appointment", "in 3 days", time, "Robin Hale", "Yes"]
        )
        await expect(page.get_by_role("complementary")).to_be_hidden()
        await expect(page.locator("#appointments time")).to_contain_text(time)
        async with page.expect_download() as download:
            await page.get_by_role("link", name="Add to calendar").click()
        assert "SUMMARY:Demo Barber" in (await (await download.value).path()).read_text()
    assert await sql(url, "SELECT name, status FROM appointments") == [("Robin Hale", "booked")]


@on_a_phone
async def test_a_message_whose_answer_was_lost_is_sent_again_and_counts_once(page, app, sqlite_url):
    ids = []

    async def lose_the_first_answer(route):
        ids.append(route.request.post_data_json["message_id"])
        response = await route.fetch()
        await (route.abort() if len(ids) == 1 else route.fulfill(response=response))

    await page.route("**/messages", lose_the_first_answer)
    async with opened(page, app):
        await type_in(page, "book Tuesday")
        await expect(last_reply(page)).to_contain_text("What time on Tuesday")
        await expect(page.locator(".bubble")).to_have_count(2)
        await expect(page.get_by_role("status")).to_be_empty()
    assert await sql(sqlite_url, "SELECT message_id FROM booking_messages") == [(ids[0],)]
    assert ids == [ids[0]] * 2


async def test_markup_is_shown_as_text_and_fits_the_phone(page, sqlite_url):
    markup = "<img src=x onerror=alert(1)><b>" + "w" * 200

    async def echo(ctx):
        ctx.conversation.intent, ctx.slots["name"] = "book", ctx.text
        return await ctx.respond(Reply(ctx.text, [ctx.text]))

    async with (
        bot_on(sqlite_url, gates=[echo]) as bot,
        opened(page, create_app(bot, inspect=True)),
    ):
        await type_in(page, markup)
        await expect(page.locator(".bubble p, #options button")).to_have_text([markup] * 3)
        await expect(page.locator("mark")).to_contain_text(markup)
        await expect(page.locator("img, b")).to_have_count(0)
        for box in await page.locator("html, #scroller, aside").all():
            assert await box.evaluate("box => box.scrollWidth <= box.clientWidth")


async def test_it_works_in_spanish_under_a_prefix_in_a_hosts_app(page, sqlite_url):
    async with bot_on(sqlite_url, "consultorio") as bot:
        async with opened(page, Starlette(routes=[Mount("/citas", create_app(bot))]), "/citas"):
            await button(page, "Agendar una cita").click()
            await type_in(page, "el martes a las 4 de la tarde")
            await type_in(page, "José Pérez")
            await button(page, "Sí").click()
            await expect(page.locator("#appointments time")).to_contain_text("29 de dic · 16:00")
            for action in await page.locator(".actions > *").all():
                await expect(action).to_be_in_viewport(ratio=1)
            link = page.get_by_role("link", name="Añadir al calendario")
            assert (await page.request.get(await link.evaluate("link => link.href"))).ok
            assert [cookie["path"] for cookie in await page.context.cookies()] == ["/citas"]
        assert await sql(sqlite_url, "SELECT name FROM appointments") == [("José Pérez",)]
