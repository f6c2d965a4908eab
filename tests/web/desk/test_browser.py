"""The desk page in headless Chromium, at the sizes of a phone and of a desktop."""

import re

import pytest
from playwright.async_api import expect
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route

from booking.contrib.web import create_app
from booking.contrib.web.desk import sessions
from tests.support import bot_on, business, sql, tell
from tests.web.browser import button, converse
from tests.web.conftest import two_businesses
from tests.web.desk.conftest import PASSWORD, STUDIO, TODAY, TUESDAY, app_of, at, physio
from tests.web.desk.pages import (
    FOR_A_PERSON,
    at_the_desk,
    booked,
    card,
    field,
    lose_the_answer,
    on_a_desktop,
    panel,
    sign_in,
)
from tests.web.servers import booking_serve, serving


async def test_the_day_the_week_and_a_search(page, app, bot, sqlite_url):
    await physio(bot, at(11), "Ana Núñez", details={"phone": "07700 900123"})
    await physio(bot, at(12), "Ben", "Omar", customer_id="b")
    await physio(bot, at(9, day=TUESDAY), "Cleo")
    await bot.desk.book(at(16), "Dev", service="Yoga")
    await bot.desk.block(at(14), at(15), staff="Omar", reason="Training")
    await bot.desk.set_busy("rota", [(at(14), at(15), "Hannah")])
    await sql(sqlite_url, "UPDATE appointments SET confirmed_at = starts_at WHERE id = 1")
    async with at_the_desk(page, app):
        await expect(card(page, "Ana")).to_have_accessible_name(re.compile("11:00.*Confirmed"))
        await expect(card(page, "Yoga")).to_contain_text("1 of 2")
        hannah = page.get_by_role("group", name="Hannah")
        training = await card(page, "Training", "Omar").bounding_box()
        busy = await hannah.get_by_text("Busy elsewhere").bounding_box()
        morning, afternoon = [
            await each.bounding_box() for each in await hannah.locator(".open").all()
        ]
        assert training["y"] == busy["y"] == afternoon["y"] > morning["y"] + morning["height"]

        await tell(bot, "b", "running 10 minutes late")
        await expect(card(page, "Ben", "Omar")).to_have_accessible_name(re.compile("Running late"))

        await button(page, "Week").click()
        await expect(page.get_by_role("row", name="Hannah")).to_contain_text("2 bookings")
        await button(page, "Hannah").click()
        await expect(page.locator(".card strong")).to_have_text(["Ana Núñez", "Yoga", "Cleo"])

        await page.get_by_role("searchbox").fill("nunez")
        await expect(page.locator(".row strong")).to_have_text(["Ana Núñez"])
        await page.get_by_role("searchbox").fill("999")
        await expect(page.get_by_text("No booking matches")).to_be_visible()
        await page.get_by_role("searchbox").fill("900 123")
        await page.locator(".row").click()
        await expect(panel(page).get_by_role("link")).to_have_attribute("href", "tel:07700900123")


async def test_adding_when_the_time_was_just_taken_and_with_a_double_click(page, app, bot):
    async with at_the_desk(page, app):
        await button(page, "New booking").click()
        await field(page, "Name").fill("Robin")
        await field(page, "Phone").fill("07700 900123")
        await field(page, "With").select_option("Omar")
        await button(page, "11:00").click()
        await physio(bot, at(11), "Ana", "Omar")
        await button(page, "Book").click()
        await expect(panel(page).get_by_role("alert")).to_contain_text("That time is taken")
        await button(page, "11:30").click()
        await expect(button(page, "11:00")).to_have_count(0)
        await button(page, "Book").dblclick(delay=100)
        await expect(card(page, "Robin", "Omar")).to_be_visible()
        await expect(panel(page)).to_be_hidden()
    assert await booked(bot) == [("11:00", "Ana", "Omar"), ("11:30", "Robin", "Omar")]
    assert (await bot.desk.search("900123"))[0].name == "Robin"


async def test_a_tap_on_the_day_books_there_and_a_lost_answer_counts_once(page, app, bot):
    async with at_the_desk(page, app):
        lunch = {"x": 40, "y": 4 * 90 + 10}  # an hour is 90 pixels
        await page.get_by_role("group", name="Hannah").click(position=lunch)
        await field(page, "Name").fill("Robin")
        await button(page, "Book").click()
        await expect(panel(page).get_by_role("alert")).to_contain_text("outside the opening hours")
        await page.route("**/api/book*", lose_the_answer, times=1)
        await button(page, "Use that time anyway").click()
        await expect(panel(page).get_by_role("alert")).to_contain_text("did not answer")
        await button(page, "Use that time anyway").click()
        await expect(panel(page)).to_be_hidden()
    assert await booked(bot) == [("13:00", "Robin", "Hannah")]


async def test_moving_reassigning_and_cancelling(page, app, bot):
    await physio(bot, at(11), "Ana", customer_id="a")
    async with at_the_desk(page, app):
        await card(page, "Ana").click()
        await button(page, "Move or reassign").click()
        await field(page, "With").select_option("Omar")
        await button(page, "12:00").click()
        await field(page, "Tell the customer").uncheck()
        await button(page, "Move").click()
        await card(page, "Ana", "Omar").click()
        assert await booked(bot) == [("12:00", "Ana", "Omar")] and not await bot.desk.outbox()
        await button(page, "Cancel booking").click()
        await button(page, "Yes, cancel it").click()
        await expect(card(page, "Ana", "Omar")).to_have_count(0)
    assert [each.kind for each in await bot.desk.outbox()] == ["cancelled"]


@on_a_desktop
async def test_dragging_proposes_a_move(page, app, bot):
    await physio(bot, at(11), "Ana")
    async with at_the_desk(page, app):
        await card(page, "Ana").drag_to(
            page.get_by_role("group", name="Omar"),
            source_position={"x": 40, "y": 10},
            target_position={"x": 40, "y": 3 * 90 + 5},
        )
        await expect(panel(page)).to_contain_text("cannot reach this customer")
        await button(page, "Move").click()
        await expect(panel(page)).to_be_hidden()
    assert await booked(bot) == [("12:00", "Ana", "Omar")]


async def test_a_class_is_filled_with_the_businesss_own_questions(page, sqlite_url):
    questions = [
        {"slot": "own_mat", "ask": "Own mat?", "kind": "yes_no", "services": ["Yoga"]},
        {"slot": "injury", "ask": "Where?", "services": ["Physio"]},
    ]
    async with (
        bot_on(sqlite_url, business(**STUDIO, questions=questions)) as bot,
        at_the_desk(page, app_of(bot)),
    ):
        await card(page, "Yoga").click()
        await button(page, "Add someone").click()
        await field(page, "Name").fill("Ana")
        await field(page, "Own mat").select_option("No")
        await expect(field(page, "Injury")).to_be_hidden()
        await button(page, "Book").click()
        await expect(card(page, "Yoga")).to_contain_text("1 of 2")
        assert (await bot.desk.agenda(TODAY))[0].details == {"own_mat": False}


async def test_a_block_shows_who_is_in_the_way_and_whom_to_call(page, app, bot):
    await physio(bot, at(11), "Ana", staff=None, customer_id="a")
    await physio(bot, at(12), "Ben", details={"phone": "07700 900123"})
    async with at_the_desk(page, app):
        await button(page, "Block time").click()
        await field(page, "Person").select_option("Hannah")
        await field(page, "All day").check()
        await field(page, "Reason").fill("Off sick")
        await button(page, "Block").dblclick(delay=200)
        await expect(panel(page).locator(".row strong")).to_have_text(["Ana", "Ben"])
        assert await booked(bot) == [("11:00", "Ana", "Hannah"), ("12:00", "Ben", "Hannah")]
        await expect(panel(page).locator(".row")).to_contain_text(["a colleague", "be cancelled"])
        await button(page, "Block and displace 2 bookings").click()
        fates = [re.compile("Ana.*Now with Omar"), re.compile("Ben.*Cancelled.*call.*07700")]
        await expect(panel(page).locator(".row")).to_have_text(fates)
        await button(page, "Done").click()
        await card(page, "Off sick").click()
        await button(page, "Lift the block").click()
        await button(page, "Yes, lift it").click()
        await expect(card(page, "Off sick")).to_have_count(0)
    assert await booked(bot) == [("11:00", "Ana", "Omar")]


@on_a_desktop
@pytest.mark.parametrize("has_email", [False, True])
async def test_it_says_who_may_not_see_a_notice(page, bot, has_email):
    await physio(bot, at(11), "Ana", customer_id="web:a", details={"phone": "07700 900123"})
    await physio(bot, at(12), "Ben", customer_id="web:b", details={"email": "ben@example.com"})
    await physio(bot, at(14), "Cleo", customer_id="telegram:7")
    doubt, sent = "only when they next open the web chat", "on its way"
    async with at_the_desk(page, create_app(bot, desk_password=PASSWORD, receipts=has_email)):
        await card(page, "Ana").click()
        await button(page, "Cancel booking").click()
        await expect(panel(page)).to_contain_text(re.compile(f"{doubt}.*07700 900123"))
        await button(page, "Close").click()
        await button(page, "Block time").click()
        await field(page, "All day").check()
        await button(page, "Block").click()
        await expect(panel(page).get_by_role("status")).to_contain_text("listed is cancelled")
        await button(page, "Block and displace 3 bookings").click()
        fates = [doubt, sent if has_email else doubt, sent]
        await expect(panel(page).locator(".row")).to_contain_text(fates)


@on_a_desktop
async def test_a_familys_bookings_are_told_apart(page, sqlite_url):
    async with bot_on(sqlite_url) as bot:
        await tell(bot, "a", "book Thursday at 9 for me and my son", "Robin", "Leo", "yes")
        await tell(bot, "a", "book another on Thursday at 3pm", "for Mia", "yes")
        async with at_the_desk(page, app_of(bot), "/desk/#day=2026-12-31"):
            for action in "Move", "Cancel booking":
                await page.locator(".card", has_text="Robin").click()
                await button(page, action).click()
                await expect(panel(page)).to_contain_text("goes with it: 9:30 · Leo.")
                await button(page, "Close").click()
            await page.locator(".card", has_text="Robin").click()
            await button(page, "Messages").click()
            await expect(page.locator(".booked .chip")).to_contain_text(["Robin", "Leo", "Mia"])


async def test_answering_someone_who_arrives_and_handing_them_back(page, app, bot):
    await physio(bot, at(11), "Ana", customer_id="a")
    box, log = page.get_by_role("textbox"), page.get_by_role("log")
    async with at_the_desk(page, app):
        await tell(bot, "a", FOR_A_PERSON)
        await expect(page).to_have_title(re.compile(r"^\(1\)"))
        await button(page, "Inbox 1").click()
        await page.get_by_role("button", name="Needs a reply").click()
        await expect(page.locator(".booked")).to_contain_text("11:00 · Physio")
        await expect(page.get_by_text("Their answer will be on the to-do list")).to_be_hidden()
        await box.fill("This is Sam.")
        await tell(bot, "a", "Anyone there?")
        await expect(log).to_contain_text("Anyone there?")
        await expect(box).to_be_focused()
        await button(page, "Send").dblclick()
        await expect(log).to_contain_text("This is Sam.")
        await expect(box).to_be_empty()
        await button(page, "Hand back to the bot").click()
        await expect(button(page, "Take over from the bot")).to_be_visible()
        await expect(page.get_by_text("Their answer will be on the to-do list")).to_be_visible()
    assert [each.kind for each in await bot.desk.outbox()] == ["message", "released"]
    assert (await tell(bot, "a", "what are your hours?")).reply


async def test_the_other_lists_of_the_inbox(page, app, bot):
    await bot.desk.send("a", "We have your scarf.")
    [message] = await bot.desk.claim_outgoing()
    await bot.desk.fail(message.token, "They blocked the bot.")
    await bot.desk.wait("b", TUESDAY, service="Physio", name="Ben")
    item = page.get_by_role("listitem")
    async with at_the_desk(page, app, "/desk/#view=inbox"):
        await button(page, "To do 1").click()
        await expect(item).to_contain_text("They blocked the bot.")
        await button(page, "Mark as dealt with").click()
        await expect(item).to_have_count(0)

        await button(page, "Waiting list 1").click()
        await button(page, "Find a time").click()
        await button(page, "9:00").click()
        await button(page, "Book").click()
        await expect(item).to_have_count(0)

        await button(page, "Not understood").click()
        await tell(bot, "c", "qwfp zxcv")
        await expect(item).to_contain_text("qwfp zxcv")
    assert [each.name for each in await bot.desk.appointments_of("b")] == ["Ben"]


async def test_customers_text_stays_text(page, sqlite_url):
    markup = "<img src=x class=injected>{count}" + "W" * 80
    async with bot_on(sqlite_url, business(**STUDIO | {"name": markup[:40]})) as bot:
        await physio(bot, at(11), markup, customer_id=markup, details={markup: markup})
        await tell(bot, markup, FOR_A_PERSON, markup)
        async with at_the_desk(page, app_of(bot)):
            await card(page, markup).click()
            await expect(panel(page).get_by_role("heading")).to_have_text(markup)
            await expect(page.locator(".injected")).to_have_count(0)
            await button(page, "Messages").click()
            await expect(page.locator(".bubble p").last).to_have_text(markup)
            await expect(page.locator(".injected")).to_have_count(0)


async def test_in_spanish_under_a_prefix(page, sqlite_url):
    async with bot_on(sqlite_url, business(**STUDIO, locale="es-MX")) as bot:
        host = Starlette(routes=[Mount("/citas", app_of(bot))])
        async with at_the_desk(page, host, "/citas/desk"):
            await expect(page.locator("#heading")).to_have_text("lunes, 28 de diciembre")
            await button(page, "Nueva cita").click()
            await field(page, "Nombre").fill("Ana")
            await field(page, "Hora").fill("20:00")
            await button(page, "Reservar").click()
            await expect(panel(page).get_by_role("alert")).to_contain_text("fuera del horario")
            await button(page, "Cerrar").click()
            await page.get_by_label("Menú").click()
            await page.get_by_role("link", name="English").click()
            await expect(button(page, "New booking")).to_be_visible()


async def test_a_folder_of_businesses(page, sqlite_url, tmp_path):
    async with two_businesses(sqlite_url, tmp_path) as board:
        salon = board.bots["salon"]
        async with at_the_desk(page, app_of(board), "/desk/#view=inbox"):
            await tell(board, "a", salon.business.name, FOR_A_PERSON)
            await page.get_by_label("Business").select_option(label=f"{salon.business.name} (1)")
            await page.get_by_role("button", name="Needs a reply").click()
            await page.get_by_role("textbox").fill("Hello")
            await button(page, "Send").click()
            await expect(page.get_by_role("log")).to_contain_text("Not delivered yet")
            [message] = await board.claim_outgoing()
            await board.acknowledge(message.token)
            await expect(page.locator(".bubble.person p")).to_have_text("Hello")
        assert message.business == "salon"


async def test_a_booking_made_by_chat_is_announced(page, app, bot):
    async with at_the_desk(page, app):
        await tell(bot, "a", "book physio with Omar on Tuesday at 11am", "Robin Hale", "yes")
        await expect(page.get_by_role("status")).to_contain_text("New booking: Robin Hale, Tue")
        await button(page, "Show").click()
        await expect(card(page, "Robin Hale", "Omar")).to_be_visible()


async def test_it_says_when_it_is_offline_and_catches_up(page, app, bot):
    async with at_the_desk(page, app):
        await page.context.set_offline(True)
        await expect(page.get_by_role("alert")).to_contain_text("No connection")
        await physio(bot, at(11), "Ana")
        await page.context.set_offline(False)
        await expect(card(page, "Ana")).to_be_visible()
        await expect(page.get_by_role("alert")).to_have_count(0)


async def test_signing_out_and_guessing(page, app, bot):
    await physio(bot, at(11), "Ana")
    async with at_the_desk(page, app):
        await page.get_by_label("Menu").click()
        await button(page, "Sign out").click()
        for _ in range(sessions.ATTEMPTS_A_MINUTE - 1):
            async with page.expect_response("**/sign-in"):
                await sign_in(page, "guess")
            await expect(page.get_by_role("alert")).to_have_text("That is not the password.")
        await sign_in(page)
        await expect(page.get_by_role("alert")).to_contain_text("Too many attempts")
        assert "Ana" not in await page.locator("body").text_content()


async def test_another_page_can_neither_act_nor_frame(page, app, bot):
    """It is on another port of the same host, so the browser does send the cookie."""
    made = await physio(bot, at(11), "Ana")
    async with at_the_desk(page, app) as url:
        framing = HTMLResponse(f'<iframe src="{url}/desk/"></iframe>')
        async with serving(Starlette(routes=[Route("/", framing)])) as other:
            await page.goto(other)
            await expect(page.frame_locator("iframe").locator("#door")).to_have_count(0)
            await page.evaluate(
                """async ([url, body]) => {
                  const options = { method: "POST", credentials: "include", body };
                  await fetch(url, { ...options, mode: "no-cors" });
                  await fetch(url, { ...options, headers: { "X-Desk": "1" } }).catch(() => {});
                }""",
                [f"{url}/desk/api/cancel", f'{{"id": {made.id}, "revision": 0}}'],
            )
            await page.goto(f"{url}/desk/")
        await expect(card(page, "Ana")).to_be_visible()


@on_a_desktop
async def test_the_demos_link_shows_both_pages_once(page, sqlite_url):
    async with booking_serve("--db", sqlite_url, "--port", 0) as (process, _):
        link = (await process.stdout.readline()).decode().split()[-1]
        await page.goto(link)
        chat = page.frame_locator("iframe")
        await converse(chat, FOR_A_PERSON)
        await button(page, "Inbox 1").click()
        await page.get_by_role("button", name="Needs a reply").click()
        await page.get_by_role("textbox").fill("This is Sam.")
        await page.keyboard.press("Enter")
        await expect(chat.locator("#log")).to_contain_text("This is Sam.")
        await page.context.clear_cookies()
        await page.goto(link)
        await expect(page.get_by_role("alert")).to_contain_text("That link has been used")


@on_a_desktop
async def test_a_new_booking_can_be_given_to_a_numbers_whatsapp(page, bot):
    async with at_the_desk(page, create_app(bot, desk_password=PASSWORD, whatsapp=True)):
        await button(page, "New booking").click()
        await field(page, "Name").fill("Ana")
        await field(page, "Phone").fill("07700 900123")
        await field(page, "Service").select_option("Physio")
        await field(page, "Time").fill("11:00")
        await panel(page).get_by_label("Use WhatsApp").check()
        await button(page, "Book").click()
        await expect(card(page, "Ana")).to_be_visible()
    assert "Ana" in (await bot.handle("whatsapp:+447700900123", "my bookings")).reply.text
