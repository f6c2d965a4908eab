"""The app in front of a switchboard."""

from datetime import UTC, datetime, timedelta

import pytest

from booking import BookingError
from booking.contrib.businesses import Switchboard
from booking.contrib.web import create_app
from tests.support import ROOT
from tests.web.conftest import API_TOKEN, BEARER, say, two_businesses
from tests.web.servers import client_of
from tests.web.test_feed import titles


@pytest.fixture
async def app(url, tmp_path):
    async with two_businesses(url, tmp_path) as board:
        yield create_app(board, api_token=API_TOKEN, feed_token="f", inspect=True)


async def test_a_visitor_chooses_a_business_and_books_there(app, visit):
    visitor = await visit(app)
    asked = await say(visitor, "book Tuesday at 4pm")
    barber = asked["exchanges"][-1]["reply"]["options"][0]
    chosen = await say(visitor, barber["value"])
    assert chosen["exchanges"][-1]["text"] == "Fleet Lane Barber"
    assert [(draft["business"], draft["step"]) for draft in chosen["drafts"]] == [
        ("barber", "name")
    ]

    [card] = (await say(visitor, "Robin Hale", "yes"))["appointments"]
    assert titles(await visitor.get(f"/page/appointment.ics?id={card['id']}")) == card["about"][1:]
    assert titles(await visitor.get("/calendar.ics?token=f&business=barber")) == ["Robin Hale"]
    assert titles(await visitor.get("/calendar.ics?token=f&business=salon")) == []
    unnamed = await visitor.get("/calendar.ics?token=f")
    assert unnamed.status_code == 404 and "barber, salon" in unnamed.json()["error"]


async def test_the_api_and_the_health_route_work_too(app):
    async with client_of(app, headers=BEARER) as host:
        response = await host.post("/api/chat", json={"customer_id": "a", "text": "book"})
        assert len(response.json()["reply"]["options"]) == 2
        assert (await host.get("/health")).json() == {"status": "ok"}


@pytest.mark.parametrize("shared", [None, "all"])
async def test_a_businesss_own_token_opens_only_its_own_feed(sqlite_url, shared):
    async with Switchboard(sqlite_url, ROOT / "docs/examples/businesses") as board:
        start = datetime.now(UTC) + timedelta(3)
        for name in "barber", "garage":
            await board.bots[name].desk.book(start, f"For the {name}", force=True)
        app = create_app(board, feed_token=shared, feed_tokens={"barber": "b", "garage": "g\n"})
        async with client_of(app) as staff:
            for query in "token=g", "token=g&business=garage":
                assert titles(await staff.get(f"/calendar.ics?{query}")) == ["For the garage"]
            for query in "token=g&business=barber", "business=dentist", "token=&business=dentist":
                assert (await staff.get(f"/calendar.ics?{query}")).status_code == 403
            with_shared = await staff.get("/calendar.ics?token=all&business=barber")
            assert with_shared.status_code == (200 if shared else 403)
        for clash in {"feed_token": "b"}, {"api_token": "b"}:
            with pytest.raises(BookingError, match="secret of its own"):
                create_app(board, feed_tokens={"barber": "b"}, **clash)
