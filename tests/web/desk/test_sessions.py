"""Who gets in, and who does not."""

import time

import httpx
import pytest

from booking import BookingError
from booking.contrib.web import create_app, rate_limit
from booking.contrib.web.desk import sessions
from booking.contrib.web.desk.sessions import one_time_token
from tests.support import BUSINESSES
from tests.web.conftest import API_TOKEN, BEARER, FEED_TOKEN
from tests.web.desk.conftest import FROM_THE_PAGE, PASSWORD, app_of, at, physio, signed_in
from tests.web.servers import booking_serve, client_of


async def statuses(app, client, **options):
    """What all the routes that hold anything answer."""
    routes = [route for route in app.routes if route.path.startswith("/desk/api/")]
    assert len(routes) > 10
    return {
        (await client.request(min(route.methods), route.path, **options)).status_code
        for route in routes
    }


async def attempt(app, address="127.0.0.1", **body):
    async with client_of(app, address, headers=FROM_THE_PAGE) as client:
        return await client.post("/desk/sign-in", json=body)


@pytest.mark.parametrize("password", [None, "", " \n"])
async def test_it_is_closed_without_a_password(bot, password):
    async with client_of(create_app(bot, desk_password=password), headers=FROM_THE_PAGE) as client:
        for method, path in ("GET", ""), ("GET", "/api/inbox"), ("POST", "/sign-in"):
            response = await client.request(method, f"/desk{path}", json={"password": ""})
            assert response.status_code == 403 and "BOOKING_DESK_PASSWORD" in response.text


@pytest.mark.parametrize("token", ["api_token", "feed_token"])
async def test_the_password_must_not_be_a_token(bot, token):
    with pytest.raises(BookingError, match="password of its own"):
        create_app(bot, desk_password="same", **{token: "same\n"})


async def test_no_other_secret_opens_it(app, visit):
    visitor = await visit(app, headers=FROM_THE_PAGE)
    assert await statuses(app, visitor, headers=BEARER, params={"token": FEED_TOKEN}) == {401}
    for secret in API_TOKEN, FEED_TOKEN, PASSWORD, visitor.cookies["booking_visitor"], "é.é.é":
        cookie = {"Cookie": f"{sessions.COOKIE}={secret}".encode()}
        assert await statuses(app, visitor, headers=cookie) == {401}
    for body in {}, {"password": API_TOKEN}, {"password": FEED_TOKEN}, {"token": "é.é"}:
        assert (await attempt(app, **body)).status_code == 401


async def test_its_cookie_opens_nothing_else_and_is_guarded(app):
    async with signed_in(app, base_url="https://test") as desk:
        [cookie] = desk.cookies.jar
        assert (await desk.post("/api/chat", json={})).status_code == 401
        assert (await desk.get("/calendar.ics")).status_code == 403
        page = await desk.get("/desk/")
    assert (cookie.path, cookie.secure) == ("/desk", True)
    assert cookie.has_nonstandard_attr("HttpOnly")
    assert cookie.get_nonstandard_attr("SameSite") == "strict"
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]


@pytest.mark.parametrize(
    "headers",
    [
        {},
        FROM_THE_PAGE | {"Sec-Fetch-Site": "same-site"},
        FROM_THE_PAGE | {"Origin": "http://other.test"},
        FROM_THE_PAGE | {"Origin": "null"},
    ],
)
async def test_a_request_from_another_page_is_refused(app, bot, desk, headers):
    booked = await physio(bot, at(11), "Robin")
    del desk.headers["X-Desk"]
    body = {"id": booked.id, "was": "2026-12-28T11:00"}
    assert await statuses(app, desk, headers=headers, json=body) == {403}
    for path in "/desk/sign-in", "/desk/sign-out":
        refused = await desk.post(path, headers=headers, json={"password": PASSWORD})
        assert refused.status_code == 403
    assert (await bot.desk.appointment(booked.id)).status == "booked"


async def test_guessing_from_one_address_is_cut_short(app, monkeypatch):
    for _ in range(sessions.ATTEMPTS_A_MINUTE):
        assert (await attempt(app, password="guess")).status_code == 401
    assert (await attempt(app, password=PASSWORD)).status_code == 429
    assert (await attempt(app, "192.0.2.1", password=PASSWORD)).status_code == 200
    monkeypatch.setattr(rate_limit, "monotonic", lambda: time.monotonic() + 61)
    assert (await attempt(app, password=PASSWORD)).status_code == 200


async def test_guessing_from_many_addresses_signs_nobody_out(app, desk, monkeypatch):
    for number in range(sessions.FAILURES_A_MINUTE):
        await attempt(app, f"192.0.2.{number}", password="guess")
    assert (await attempt(app, "192.0.2.200", password=PASSWORD)).status_code == 429
    assert (await desk.get("/desk/api/pulse")).status_code == 200
    monkeypatch.setattr(sessions, "monotonic", lambda: time.monotonic() + 61)
    assert (await attempt(app, "192.0.2.200", password=PASSWORD)).status_code == 200


async def test_a_session_outlives_a_restart_and_nothing_else(bot, desk, monkeypatch):
    copy = {"Cookie": f"{sessions.COOKIE}={desk.cookies[sessions.COOKIE]}"} | FROM_THE_PAGE

    async def is_open(app):
        async with client_of(app, headers=copy) as client:
            return (await client.get("/desk/api/pulse")).is_success

    assert await is_open(app_of(bot))
    assert not await is_open(create_app(bot, desk_password="a new password"))
    with monkeypatch.context() as later:
        then = time.time() + sessions.LIFETIME.total_seconds() + 5
        later.setattr(time, "time", lambda: then)
        assert not await is_open(app_of(bot))
    await desk.post("/desk/sign-out")
    assert not await is_open(app_of(bot))


async def test_a_link_works_once(app):
    token = one_time_token(PASSWORD)
    assert [(await attempt(app, token=token)).status_code for _ in range(2)] == [200, 401]
    assert (await attempt(app, token=one_time_token("another"))).status_code == 401


async def test_only_the_demo_opens_without_a_password(sqlite_url):
    options = "--db", sqlite_url, "--port", 0, "--business", BUSINESSES / "barber.toml"
    async with booking_serve(*options) as (_, url), httpx.AsyncClient(trust_env=False) as client:
        assert (await client.get(f"{url}desk/")).status_code == 403
