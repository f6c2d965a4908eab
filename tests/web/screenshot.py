"""python -m tests.web.screenshot: takes the README's picture, of a clinic's Tuesday morning.

It looks best with the font Inter installed. Reduce it with pngquant before committing it.
"""

import asyncio
import random
import shutil
import tempfile
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from itertools import product

from playwright.async_api import async_playwright, expect

from booking import BookingError, Bot, Business
from booking.contrib.web import create_app
from tests.support import ROOT, sql, tell
from tests.web.servers import serving

NOW = datetime(2027, 2, 2, 10, 20, tzinfo=UTC)
PASSWORD = "only for the picture"
FIRST_NAMES = "Amara Ben Chloe Diego Elena Farid Grace Hugo Imani Jonas Keira Luis Maya Noah"
LAST_NAMES = "Adler Brooks Chen Duarte Evans Fraser Gill Haddad Ito Novak Okoye Patel Quinn"
CLINIC = {
    "name": "Riverside Physio",
    "timezone": "Europe/London",
    "locale": "en-GB",
    "waiting_list": True,
    "step_minutes": 30,
    "hours": {"mon-fri": "09:00-13:00, 13:30-17:00", "sat": "09:00-13:00"},
    "services": [
        {"name": "Follow-up", "price": "£40"},
        {"name": "Assessment", "duration_minutes": 60, "price": "£65"},
        {"name": "Massage", "duration_minutes": 60, "price": "£55"},
        {"name": "Pilates", "duration_minutes": 60, "capacity": 8, "starts": {"tue, thu": "12:00"}},
    ],
    "staff": [
        {"name": "Hannah"},
        {"name": "Omar", "services": ["Follow-up", "Assessment"]},
        {
            "name": "Priya",
            "services": ["Massage", "Follow-up"],
            "hours": {"tue-sat": "10:00-17:00"},
        },
        {
            "name": "Tom",
            "services": ["Follow-up", "Assessment"],
            "hours": {"mon-thu": "09:00-15:00"},
        },
    ],
}


@asynccontextmanager
async def busy_clinic(folder, **changes):
    url, chance = f"sqlite:///{folder}/booking.db", random.Random(3)
    names = [" ".join(each) for each in product(FIRST_NAMES.split(), LAST_NAMES.split())]
    chance.shuffle(names)
    today = NOW.replace(hour=0, minute=0)
    async with Bot(url, Business(**CLINIC | changes), clock=lambda: NOW) as bot:
        desk = bot.desk
        training = today.replace(hour=11), today.replace(hour=12)
        await desk.block(*training, staff="Tom", reason="Training")
        await desk.set_busy("rota", [(today.replace(hour=12), today.replace(hour=13), "Omar")])
        for _ in range(6):
            await desk.book(today.replace(hour=12), names.pop(), service="Pilates")
        earlier = Bot(bot, bot.business, clock=lambda: today - timedelta(7))
        async with earlier:
            for day, share in enumerate([0.6, 0.62, 0.4, 0.3, 0.2, 0.3], -1):
                for person, half_hour in product(bot.business.staff, range(18, 34)):
                    if chance.random() < share:
                        with suppress(BookingError):  # taken, or outside their hours
                            await earlier.desk.book(
                                today + timedelta(day, half_hour * 1800),
                                name := chance.choice(names),
                                service=chance.choice(person.services or ["Follow-up", "Massage"]),
                                staff=person.name,
                                customer_id=f"whatsapp:+447700900{names.index(name):03}",
                                notify=False,
                            )
        await sql(url, "UPDATE appointments SET confirmed_at = starts_at WHERE id % 5 IN (0, 2)")
        coming = [each for each in await desk.agenda(today.date()) if each.starts_at > NOW]
        late, asking, *_ = (each.customer_id for each in coming if each.customer_id)
        await tell(bot, late, "sorry, running 10 minutes late")
        await tell(bot, asking, "do you take my insurance?", "can I talk to a person?")
        await tell(bot, asking, "I need a receipt for last month's sessions")
        yield bot


async def main():
    with tempfile.TemporaryDirectory() as folder:
        async with (
            busy_clinic(folder) as bot,
            serving(create_app(bot, desk_password=PASSWORD)) as url,
            async_playwright() as playwright,
        ):
            browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = await browser.new_page(viewport={"width": 1400, "height": 800}, locale="en-GB")
            await page.goto(f"{url}/desk/#chat=open")
            await page.get_by_label("Password").fill(PASSWORD)
            await page.keyboard.press("Enter")
            chat = page.frame_locator("iframe")
            for text in "Can I get a follow-up with Omar at 11:30 today?", "Robin Hale", "yes":
                await chat.get_by_role("textbox").fill(text)
                await chat.get_by_role("textbox").press("Enter")
                await page.wait_for_timeout(1000)
            await expect(page.locator(".card", has_text="Robin Hale")).to_be_visible()
            await page.screenshot(path=ROOT / "docs" / "desk.png")
            await browser.close()


if __name__ == "__main__":
    asyncio.run(main())
