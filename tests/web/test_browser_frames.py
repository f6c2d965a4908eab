"""The page on an owner's site. To a browser, localhost and 127.0.0.1 are different sites."""

from contextlib import asynccontextmanager

import pytest
from playwright.async_api import expect
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route

from booking import BookingError
from booking.contrib.web import create_app
from tests.support import bot_on, business
from tests.web.browser import converse, last_reply
from tests.web.conftest import TO_A_BOOKING
from tests.web.servers import serving


async def framing(request):
    frame = f'<iframe src="{request.query_params["src"]}" width="300" height="560"></iframe>'
    return HTMLResponse(f'<meta name="viewport" content="width=device-width">{frame}')


@asynccontextmanager
async def embedded(page, url, *, is_named, path="/"):
    async with serving(Starlette(routes=[Route("/", framing)])) as site:
        site = site.replace("127.0.0.1", "localhost")
        origins = ["https://www.example.com", *[site] * is_named]
        shop = business(settings={"frame_origins": origins})
        async with bot_on(url, shop) as bot, serving(create_app(bot)) as chat:
            await page.goto(f"{site}/?src={chat}{path}")
            yield page.frames[1]
            await page.goto("about:blank")


@pytest.fixture(params=["cookie", "storage"])
def kept_in(request):
    return request.param


@pytest.fixture
def flags(kept_in):
    """Such a frame has storage only if Chromium partitions it, which Playwright turns off."""
    return ["--disable-features="] if kept_in == "storage" else []


async def test_it_works_on_a_named_site_with_third_party_cookies_blocked(page, sqlite_url, kept_in):
    async with embedded(page, sqlite_url, is_named=True) as frame:
        await frame.evaluate("document.cookie = 'ordinary=1; SameSite=None; Secure'")
        await converse(frame, *TO_A_BOOKING)
        if kept_in == "storage":
            await page.context.clear_cookies()
        await page.reload()
        frame = page.frames[1]
        await expect(last_reply(frame)).to_contain_text("You're booked")
        assert [each["name"] for each in await page.context.cookies()] == ["booking_frame"]
        link = frame.get_by_role("link", name="Add to calendar")
        entry = await page.request.get(await link.evaluate("link => link.href"))
        assert "BEGIN:VEVENT" in await entry.text()


@pytest.mark.parametrize("kept_in", ["cookie"])
@pytest.mark.parametrize(("is_named", "path"), [(False, "/"), (True, "/visit")])
async def test_no_other_site_and_no_other_page_is_framed(page, sqlite_url, is_named, path):
    async with embedded(page, sqlite_url, is_named=is_named, path=path) as frame:
        assert frame.url.startswith("chrome-error:")


@pytest.mark.parametrize(
    "origin", ["*", "example.com", "https://a.com/book", "https://a.com; script-src *", 5]
)
async def test_what_is_no_origin_is_refused_at_the_start(sqlite_url, origin):
    with pytest.raises(BookingError, match="frame_origins"):
        create_app(bot_on(sqlite_url, business(settings={"frame_origins": [origin]})))
