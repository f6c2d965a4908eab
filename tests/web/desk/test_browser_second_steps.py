"""Correcting and following up on the desk page, in headless Chromium."""

import re
from datetime import date, time

from playwright.async_api import expect

from booking.contrib.calendars import sync
from tests.support import bot_on, business, tell
from tests.web.browser import button
from tests.web.desk.conftest import STUDIO, TODAY, TUESDAY, app_of, at, physio
from tests.web.desk.pages import (
    FOR_A_PERSON,
    at_the_desk,
    booked,
    card,
    field,
    lose_the_answer,
    on_a_desktop,
    panel,
)

INBOX = "/desk/#view=inbox"


def alert(page):
    return panel(page).get_by_role("alert")


async def test_editing_a_booking(page, app, bot):
    made = await physio(bot, at(16), "Robn", None, details={"note": "Knee"})
    async with at_the_desk(page, app):
        await card(page, "Robn", made.staff).click()
        await button(page, "Edit").click()
        await field(page, "Name").fill("Robin")
        await field(page, "Email").fill("robin@example.com")
        await field(page, "Note").fill("")
        for _ in range(3):
            await page.keyboard.press("Escape")
        await bot.desk.edit(made.id, details={"phone": "07700 900999"})
        await field(page, "Service").select_option("Yoga")
        await button(page, "Save").click()
        await button(page, "Mark as confirmed").click()
        await expect(panel(page).locator(".badge")).to_have_text("Confirmed")
    [now] = await bot.desk.agenda(TODAY)
    assert (now.name, now.service) == ("Robin", "Yoga")
    assert now.details == {"phone": "07700 900999", "email": "robin@example.com"}


@on_a_desktop
async def test_a_correction_after_a_lost_answer_and_a_second_booking(page, app, bot):
    async with at_the_desk(page, app):
        await button(page, "New booking").click()
        await field(page, "Name").fill("Robn")
        await button(page, "11:00").click()
        await page.route("**/api/book*", lose_the_answer, times=1)
        await button(page, "Book").click()
        await expect(alert(page)).to_contain_text("did not answer")
        await field(page, "Name").fill("Robin")
        await button(page, "12:00").click()
        await button(page, "Book").click()
        await expect(alert(page)).to_contain_text("did go through: Robn")
        await button(page, "Correct that booking").click()
        await expect(panel(page)).to_be_hidden()
        assert await booked(bot) == [("12:00", "Robin", "Hannah")]

        await button(page, "New booking").click()
        await field(page, "Name").fill("robin")
        await button(page, "12:00").click()
        await button(page, "Book").click()
        await expect(alert(page)).to_contain_text("booked already: Robin")
        await button(page, "Book this one too").click()
        await expect(card(page, "robin", "Omar")).to_be_visible()


@on_a_desktop
async def test_a_move_keeps_anyone_and_undoes_no_colleagues_work(page, app, bot):
    made = await physio(bot, at(11), "Ana", staff=None)
    async with at_the_desk(page, app):
        for hour in "12:00", "14:00":
            await card(page, "Ana").click()
            await button(page, "Move or reassign").click()
            await button(page, hour).click()
            if hour == "14:00":
                assert (await bot.desk.appointment(made.id)).any_staff
                await bot.desk.move(made.id, at(12), staff="Omar")
            await button(page, "Move").click()
        await expect(alert(page)).to_contain_text("changed meanwhile")
    assert await booked(bot) == [("12:00", "Ana", "Omar")]


@on_a_desktop
async def test_a_visit_moves_whole_unless_told_otherwise(page, sqlite_url):
    async with bot_on(sqlite_url) as bot:
        await tell(bot, "a", "book Tuesday at 2pm for me and my son", "Robin", "Leo", "yes")
        async with at_the_desk(page, app_of(bot), f"/desk/#day={TUESDAY}"):
            await page.locator(".card", has_text="Leo").click()
            await button(page, "Move").click()
            await button(page, "16:00").click()
            await button(page, "Move").click()
            await page.locator(".card", has_text=re.compile("Robin.*15:30")).click()
            await button(page, "Cancel booking").click()
            await field(page, "Only this part").check()
            await button(page, "Yes, cancel it").click()
            await expect(panel(page)).to_be_hidden()
        assert await booked(bot, TUESDAY) == [("16:00", "Leo", None)]


async def test_whom_to_ring_stays_on_the_list(page, app, bot):
    await bot.desk.book(at(16), "Ben", service="Yoga", details={"phone": "07700 900123"})
    block = await bot.desk.block(at(14), at(15), staff="Hannah", reason="Dentist")
    item = page.get_by_role("listitem")
    async with at_the_desk(page, app):
        await card(page, "Dentist").click()
        await button(page, "Change the block").click()
        await field(page, "Until").fill("17:00")
        await button(page, "Save").click()
        await button(page, "Block and displace 1 booking").click()
        await button(page, "Done").click()
        await page.reload()
        await button(page, "Inbox 1").click()
        await expect(item).to_contain_text(re.compile("Ben.*16:00 is cancelled.*07700 900123"))
        await button(page, "Mark as dealt with").click()
        await expect(button(page, "Inbox")).to_be_visible()
    [changed] = await bot.desk.agenda(TODAY)
    assert (changed.starts_at, changed.ends_at, changed.name) == (
        block.starts_at,
        at(17),
        "Dentist",
    )


@on_a_desktop
async def test_a_class_gets_another_teacher(page, sqlite_url):
    both_teach = business(**STUDIO | {"staff": [{"name": "Hannah"}, {"name": "Omar"}]})
    async with bot_on(sqlite_url, both_teach) as bot:
        for name, customer in ("Ben", None), ("Ana", "a"):
            await bot.desk.book(at(16), name, service="Yoga", customer_id=customer, notify=False)
        async with at_the_desk(page, app_of(bot)):
            await card(page, "Yoga").click()
            await button(page, "Change the teacher").click()
            await button(page, "Save").click()
            await expect(card(page, "Yoga", "Omar")).to_contain_text("2 of 2")
            await expect(button(page, "Inbox 1")).to_be_visible()
        assert [each.customer_id for each in await bot.desk.outbox()] == ["a"]


@on_a_desktop
async def test_a_booking_that_an_edit_of_the_file_stranded(page, sqlite_url):
    async with bot_on(sqlite_url, business(**STUDIO)) as bot:
        await physio(bot, at(11, day=TUESDAY), "Ana")
    async with (
        bot_on(sqlite_url, business(**STUDIO, closed=[str(TUESDAY)])) as bot,
        at_the_desk(page, app_of(bot), INBOX),
    ):
        await expect(page.get_by_role("listitem")).to_contain_text("now closed that day")
        await button(page, "Keep it as it is").click()
        await expect(page.get_by_text("Nothing to do")).to_be_visible()
        assert len(await booked(bot, TUESDAY)) == 1


async def test_teaching_an_answer(page, app, bot):
    await tell(bot, "a", "Qwfp zxcv?")
    async with at_the_desk(page, app, f"{INBOX}&list=misses"):
        await button(page, "Teach an answer").click()
        await field(page, "The bot answers").fill("Behind the shop.")
        await button(page, "Save").click()
        await expect(page.get_by_text("Nothing to look at")).to_be_visible()
        assert (await tell(bot, "b", "is there any zxcv qwfp")).reply.text.endswith("the shop.")
        await button(page, "Taught answers 1").click()
        await button(page, "Edit").click()
        await field(page, "The bot answers").fill("Across the road.")
        await button(page, "Save").click()
        await expect(page.get_by_role("listitem")).to_contain_text("Across the road.")
        await button(page, "Remove").click()
        await button(page, "Yes, remove").click()
        await expect(page.get_by_text("No answers yet")).to_be_visible()


async def test_barring_someone(page, app, bot):
    for hour in 11, 12:
        await physio(bot, at(hour), "Ana", customer_id="a")
    async with at_the_desk(page, app, f"{INBOX}&customer=a"):
        await button(page, "Bar them").click()
        await expect(field(page, "Cancel their 2 bookings")).to_be_checked()
        await button(page, "Yes, bar them").click()
        await expect(panel(page)).to_be_hidden()
        assert await booked(bot) == []
        assert not (await tell(bot, "a", "book physio tomorrow")).reply.options
        await button(page, "Lift the bar").click()
        await expect(button(page, "Bar them")).to_be_visible()


@on_a_desktop
async def test_a_request_to_be_erased(page, app, bot):
    await physio(bot, at(11), "Ana", customer_id="a")
    await tell(bot, "a", "please delete my data")
    async with at_the_desk(page, app, INBOX):
        await button(page, "Erase their data").click()
        await button(page, "Yes, erase").click()
        await expect(page.get_by_text("Nothing to do")).to_be_visible()
    assert await bot.desk.search("Ana") == []


async def test_barring_a_visitor_who_booked_under_several_cookies(page, app, bot):
    visitors = {"Ana": "home", "Ann": "home", "Ben": "home", "Cleo": "elsewhere"}
    for hour, (name, origin) in enumerate(visitors.items(), 9):
        for text in f"physio tomorrow at {hour}:00", name, "yes":
            await bot.handle(f"web:{name}", text, origin=origin)
    async with at_the_desk(page, app, f"{INBOX}&customer=web:Ana"):
        await button(page, "Bar them").click()
        await expect(panel(page)).to_contain_text("Nobody else can book")
        await expect(panel(page).locator(".group label")).to_have_text(
            [re.compile("^Ann"), re.compile("^Ben")]
        )
        await panel(page).get_by_label("Ann").check()
        await button(page, "Yes, bar them").click()
        await expect(panel(page)).to_be_hidden()
    assert [name for _, name, _ in await booked(bot, TUESDAY)] == ["Ben", "Cleo"]
    assert sorted(await bot.desk.barred()) == ["web:Ana", "web:Ann"]


async def test_erasing_someone_who_booked_several_times_by_phone(page, app, bot):
    hers = {"phone": "07700 900111"}
    cancelled = await physio(bot, at(15), "Ana Gil", details=hers)
    await bot.desk.cancel(cancelled.id)
    await physio(bot, at(9, day=TUESDAY), "ana gil", details={"phone": "07700900111"})
    await physio(bot, at(10, day=TUESDAY), "Ana Gil", details=hers, customer_id="a")
    await physio(bot, at(11, day=TUESDAY), "Ana Gil", details={"phone": "07700 900222"})
    await physio(bot, at(12, day=TUESDAY), "Ana Gilbert", details=hers)
    async with at_the_desk(page, app):
        await page.get_by_role("searchbox").fill("ana gil")
        await page.locator(".booking-row", has_text="Cancelled").click()
        await button(page, "Erase their data").click()
        await expect(panel(page).get_by_role("checkbox")).to_have_count(3)
        await expect(panel(page).get_by_label("10:00")).not_to_be_checked()
        await panel(page).get_by_label("10:00").check()
        await button(page, "Yes, erase").click()
        await expect(panel(page)).to_be_hidden()
    assert [each.starts_at.hour for each in await bot.desk.search("Ana")] == [11, 12]


async def test_erasing_someone_who_only_wrote(page, app, bot):
    await tell(bot, "a", "hello")
    async with at_the_desk(page, app, f"{INBOX}&customer=a"):
        await button(page, "Erase their data").click()
        await button(page, "Yes, erase").click()
        await expect(panel(page)).to_be_hidden()
    assert await bot.desk.transcript("a") == []


@on_a_desktop
async def test_esc_closes_an_untouched_form_and_leaves_no_mark_on_the_diary(page, app):
    async with at_the_desk(page, app):
        await button(page, "New booking").click()
        lane = page.locator(".lane").last
        box = await lane.bounding_box()
        await page.mouse.move(box["x"] + box["width"] - 20, box["y"] + 100)
        await page.keyboard.press("Escape")
        await expect(panel(page)).to_be_hidden()
        await expect(page.locator(".lane:hover")).to_have_count(1)
        await expect(lane.locator(".ghost:empty")).to_be_hidden()


@on_a_desktop
async def test_taking_over_alerts_nobody_and_a_customer_does(page, app, bot):
    await tell(bot, "a", "hello")
    async with at_the_desk(page, app, f"{INBOX}&customer=a"):
        await button(page, "Take over from the bot").click()
        await expect(button(page, "With a person 1")).to_be_visible()
        await expect(button(page, "Inbox")).to_be_visible()
        assert await page.get_by_role("status").text_content() == ""
        await tell(bot, "b", FOR_A_PERSON)
        await expect(page.get_by_role("status")).to_contain_text("something new to do")


@on_a_desktop
async def test_the_waiting_list_asks_before_taking_one_row_off(page, app, bot):
    await bot.desk.wait("b", TUESDAY, between=(time(11), time(11)), service="Physio", name="Ben")
    await bot.desk.wait("b", TUESDAY, between=(time(15), time(23, 59)), service="Physio")
    async with at_the_desk(page, app, f"{INBOX}&list=waiting"):
        rows = page.get_by_role("listitem")
        await expect(rows).to_contain_text(["Dec · 11:00 · Physio", "from 15:00"])
        await button(page, "Take off the list").first.click()
        assert len(await bot.desk.waiting()) == 2
        await button(page, "Yes, remove").click()
        await expect(rows).to_have_text([re.compile("from 15:00")])


@on_a_desktop
async def test_the_weeks_figures_and_another_year(page, app, bot):
    await bot.desk.block(at(0), at(0, day=TUESDAY), staff="Omar")
    await bot.desk.block(at(10), at(17), staff="Hannah")
    await physio(bot, at(9), "Ana", force=True)
    await physio(bot, at(11, day=date(2027, 12, 28)), "Next year")
    async with at_the_desk(page, app, "/desk/#view=week"):
        await expect(page.get_by_role("row", name="Omar").get_by_role("cell").first).to_have_text(
            "Blocked"
        )
        await expect(page.get_by_role("row", name="Hannah")).to_contain_text("1 booking50% full")
        await page.get_by_role("searchbox").fill("next")
        await expect(page.locator(".row")).to_contain_text("Dec 2027")


@on_a_desktop
async def test_back_closes_a_panel_unless_it_is_filled_and_changes_nothing_behind_it(page, app):
    async with at_the_desk(page, app):
        await button(page, "Week").click()
        await button(page, "New booking").click()
        await field(page, "Name").fill("Robin")
        await page.evaluate("history.back()")
        await expect(page.locator("#toast")).not_to_be_empty()
        await expect(field(page, "Name")).to_have_value("Robin")
        await button(page, "Close").click()
        await button(page, "Block time").click()
        await page.evaluate("history.back()")
        await expect(panel(page)).to_be_hidden()
        assert await page.evaluate("location.hash") == "#view=week"
        await page.evaluate("history.back()")
        await expect(button(page, "Day")).to_have_attribute("aria-current", "page")


@on_a_desktop
async def test_a_slots_label_and_a_failing_calendar_are_in_spanish(page, sqlite_url, tmp_path):
    missing = [str(tmp_path / "missing.ics")]
    shop = business("dental", calendars=missing, staff=[{"name": "Vega", "calendars": missing}])
    async with bot_on(sqlite_url, shop) as bot:
        await sync(bot)
        async with at_the_desk(page, app_of(bot), INBOX):
            await expect(page.get_by_text("Calendario 1 de Vega")).to_be_visible()
            await expect(page.get_by_text("Calendario 1 de Dental Sonrisa")).to_be_visible()
            await button(page, "Nueva cita").click()
            await expect(field(page, "Teléfono")).to_be_visible()
