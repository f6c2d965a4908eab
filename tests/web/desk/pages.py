"""What a receptionist does in the browser."""

from contextlib import asynccontextmanager

import pytest
from playwright.async_api import expect

from tests.web.browser import opened
from tests.web.desk.conftest import PASSWORD, TODAY

on_a_desktop = pytest.mark.parametrize("page", ["desktop"], indirect=True)
FOR_A_PERSON = "I want to talk to a person"


async def sign_in(page, password=PASSWORD):
    await page.locator("[name=password]").fill(password)
    await page.keyboard.press("Enter")


@asynccontextmanager
async def at_the_desk(page, app, path="/desk"):
    async with opened(page, app, path) as url:
        await sign_in(page)
        await expect(page.locator("#desk")).to_be_visible()
        yield url
        assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def card(page, name, staff="Hannah"):
    return page.get_by_role("group", name=staff, exact=True).locator(".card", has_text=name)


def panel(page):
    return page.get_by_role("dialog")


def field(page, label):
    return panel(page).get_by_label(label, exact=True)


async def booked(bot, day=TODAY):
    return [(f"{a.starts_at:%H:%M}", a.name, a.staff) for a in await bot.desk.agenda(day)]


async def lose_the_answer(route):
    await route.fetch()
    await route.abort()
