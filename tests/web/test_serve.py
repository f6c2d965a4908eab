"""`booking serve`, as a process."""

import signal
import socket
from datetime import datetime, time

import httpx
import pytest

from booking.cli import main
from tests.support import A_TUESDAY, BUSINESSES, bot_on
from tests.web.servers import booking_serve, outcome, python


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
async def test_it_serves_on_loopback_logs_nothing_and_stops_cleanly(tmp_path, stop):
    tokens = {"BOOKING_API_TOKEN": "api-secret", "BOOKING_FEED_TOKEN": "feed-secret"}
    async with (
        booking_serve("--db", tmp_path / "b.db", "--port", 0, **tokens) as (process, url),
        httpx.AsyncClient(base_url=url, trust_env=False) as client,
    ):
        assert url.startswith("http://127.0.0.1:")
        assert b"/desk/#" in await process.stdout.readline()
        message = {"customer_id": "a", "text": "hello"}
        bearer = {"Authorization": "Bearer api-secret"}
        assert "Demo Barber" in (await client.post("/api/chat", json=message, headers=bearer)).text
        assert (await client.get("/calendar.ics?token=feed-secret")).status_code == 200
        assert (await client.get("/calender.ics?token=feed-secret")).status_code == 404
        process.send_signal(stop)
        assert await outcome(process) in [(0, ""), (130, "")]
    assert not (tmp_path / "b.db-wal").exists()


def test_an_address_that_cannot_be_used_is_explained(sqlite_url, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for port in taken.getsockname()[1], 70_000:
            assert main(["serve", "--db", sqlite_url, "--port", str(port)]) == 1
            assert "--port" in capsys.readouterr().err


async def test_without_the_extra_it_gives_the_install_command(sqlite_url):
    program = (
        "import sys; sys.modules.update(starlette=None, uvicorn=None, icalendar=None);"
        "from booking.cli import main; sys.exit(main(['serve', '--port', '0']))"
    )
    async with python("-c", program, BOOKING_DB=sqlite_url) as process:
        code, output = await outcome(process)
    assert code == 1 and 'pip install ".[web]"' in output and "Traceback" not in output


async def test_it_says_how_to_open_the_desk_and_what_an_edit_has_stranded(sqlite_url, tmp_path):
    async with bot_on(sqlite_url) as bot:
        await bot.desk.book(datetime.combine(A_TUESDAY, time(11)), "Robin Hale")
    file = tmp_path / "business.toml"
    file.write_text((BUSINESSES / "barber.toml").read_text().replace("2027-01-01", str(A_TUESDAY)))
    async with booking_serve("--db", sqlite_url, "--business", file, "--port", 0) as (process, url):
        async with httpx.AsyncClient(trust_env=False) as client:
            await client.get(f"{url}health", timeout=60)
        process.terminate()
        _, output = await outcome(process)
    assert "Set BOOKING_DESK_PASSWORD" in output and "Robin Hale" in output
