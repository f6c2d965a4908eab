"""Headless Chromium, and what a visitor does in it."""

import json
import shutil
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import pytest
from playwright.async_api import async_playwright, expect

from tests.support import unavailable
from tests.web.servers import serving

PATIENCE_MS = 30_000
SIZES = {
    "phone": {"viewport": {"width": 320, "height": 600}, "has_touch": True, "is_mobile": True},
    "desktop": {"viewport": {"width": 1280, "height": 800}},
}
on_a_phone = pytest.mark.parametrize("page", ["phone"], indirect=True)
_ONLY_LOOPBACK = "--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
_BLOCK_THIRD_PARTY_COOKIES = {"profile": {"cookie_controls_mode": 1}}


@asynccontextmanager
async def chromium(size, profile, flags=()):
    """Its pages must raise no error, and load nothing from elsewhere."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        unavailable("No Chromium on PATH.")
    expect.set_options(timeout=PATIENCE_MS)
    (profile / "Default").mkdir(parents=True)
    (profile / "Default" / "Preferences").write_text(json.dumps(_BLOCK_THIRD_PARTY_COOKIES))
    errors, hosts = [], set()
    async with async_playwright() as playwright:
        context = await playwright.chromium.launch_persistent_context(
            profile,
            executable_path=program,
            args=["--disable-gpu", "--disable-quic", _ONLY_LOOPBACK, *flags],
            **size,
        )
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("console", lambda line: "default-src" in line.text and errors.append(line.text))
        context.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        yield context
        await context.close()
    assert errors == [] and hosts <= {"127.0.0.1", "localhost"}


@asynccontextmanager
async def opened(page, app, path="/"):
    async with serving(app) as url:
        await page.goto(url + path)
        yield url
        for each in page.context.pages:
            await each.goto("about:blank")


async def type_in(page, text):
    await page.get_by_role("textbox").fill(text)
    await page.get_by_role("textbox").press("Enter")


async def converse(page, *texts):
    """Each after the reply to the one before."""
    for text in texts:
        await expect(page.locator("#log")).to_have_attribute("aria-live", "polite")
        await type_in(page, text)
        await expect(page.locator(".waiting")).to_have_count(0)


def button(page, label):
    return page.get_by_role("button", name=label, exact=True)


def last_reply(page):
    return page.locator(".theirs p").last


async def customer_of(bot):
    """The one visitor's id, once they have a draft or wait for a person."""
    [conversation] = await bot.desk.conversations()
    return conversation.customer_id


async def next_poll(page):
    """Needs `page.clock.install()`."""
    await page.clock.fast_forward(10_000)
