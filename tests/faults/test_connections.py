"""Few connections, and connections that die: none of it fails a turn."""

import asyncio
import secrets
import threading

import asyncpg
import pytest

from booking import TryAgain
from booking.contrib.businesses import Switchboard
from booking.db.postgres import POOL_SIZE, TRUSTED_SECONDS
from tests.faults.balancer import Balancer
from tests.storage.helpers import count, host_engine, up_to_the_summary, with_options
from tests.support import bot_on, sql

CUSTOMERS = 30
SESSIONS = "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"


async def a_crowd_books(bot, url):
    """All at once, for six different times."""

    async def converse(customer, hour):
        await up_to_the_summary(bot, customer, f"{hour}:00")
        await bot.handle(customer, "yes")

    before = await count(url, "booking_messages")
    await asyncio.gather(*(converse(f"c{before + n}", 10 + n % 6) for n in range(CUSTOMERS)))
    assert await count(url, "booking_messages") == before + 3 * CUSTOMERS
    assert await count(url, "appointments") == 6


async def limited_to(connections, url):
    """The URL of a role that owns the database."""
    role, database = f"role_{secrets.token_hex(4)}", url.rpartition("/")[2]
    await sql(url, f"CREATE ROLE {role} LOGIN CONNECTION LIMIT {connections}")
    await sql(url, f"ALTER DATABASE {database} OWNER TO {role}")
    return url.replace("booking@", f"{role}@")


async def test_forty_businesses_share_one_set_of_connections(url, tmp_path):
    names = [f"Shop {first}{second}" for first in "BCDFG" for second in "aeiouywz"]
    for name in names:
        (folder := tmp_path / "all" / name.replace(" ", "-").lower()).mkdir(parents=True)
        (folder / "business.toml").write_text(
            f'id = "{folder.name}"\nname = "{name}"\ntimezone = "UTC"\n'
            '[hours]\nmon-sun = "9:00-17:00"\n'
        )

    async def converse(customer, name, hour):
        for text in (f"book with {name}", "tomorrow", f"{hour}:00", "Robin Hale", "yes"):
            result = await board.handle(customer, text, message_id=text)
        return result.appointment.business

    threads = threading.active_count()
    async with Switchboard(url, tmp_path / "all") as board:
        booked = await asyncio.gather(
            *(converse(f"{name} {h}", name, h) for name in names for h in (10, 12, 14, 15))
        )
        assert sorted(booked) == sorted([*board.bots] * 4)
        if url.startswith("sqlite"):
            assert threading.active_count() <= threads + 2
        else:
            assert await count(url, SESSIONS) <= POOL_SIZE  # a default server allows 100


@pytest.mark.parametrize("is_hosts", [False, True], ids=["url", "engine"])
@pytest.mark.parametrize("connections", [1, 5])
async def test_a_role_limited_to_a_few_connections(own_url, connections, is_hosts):
    url = await limited_to(connections, own_url)
    async with host_engine(url) as engine, bot_on(engine if is_hosts else url) as bot:
        await a_crowd_books(bot, own_url)


async def test_a_pooler_that_takes_few_clients(server, own_url):
    async with Balancer(server, limit=3) as pooler, bot_on(pooler.in_front_of(own_url)) as bot:
        await a_crowd_books(bot, own_url)
    assert pooler.refused


async def test_with_no_connection_to_wait_for_it_is_try_again(server, own_url):
    url = await limited_to(1, own_url)
    taken = await asyncpg.connect(url)
    async with Balancer(server, limit=0) as pooler:
        for full in (url, pooler.in_front_of(own_url)):
            with pytest.raises(TryAgain, match="takes no more connections"):
                await bot_on(full).__aenter__()
    await taken.close()


@pytest.mark.parametrize("resets", [False, True], ids=["silently", "with a reset"])
@pytest.mark.parametrize("is_hosts", [False, True], ids=["url", "engine"])
async def test_idle_connections_are_dropped(server, own_url, is_hosts, resets):
    async def drop():
        await asyncio.sleep(TRUSTED_SECONDS * 2)
        balancer.drop_connections(resets=resets)

    async with Balancer(server) as balancer:
        url = balancer.in_front_of(own_url)
        async with (
            host_engine(url.replace("sslmode", "ssl")) as engine,
            bot_on(engine if is_hosts else url) as bot,
        ):
            await a_crowd_books(bot, own_url)
            await drop()
            await up_to_the_summary(bot)
            await a_crowd_books(bot, own_url)
            await drop()
            await a_crowd_books(bot, own_url)
            if not is_hosts:
                await drop()  # closing must not wait for them either


@pytest.mark.parametrize("option", ["pool_size", "connection_limit"])
async def test_the_url_sets_the_size(server, own_url, option):
    async with Balancer(server) as balancer:
        async with bot_on(with_options(balancer.in_front_of(own_url), f"{option}=3")) as bot:
            await a_crowd_books(bot, own_url)
        assert balancer.accepted == 3


async def test_a_connection_is_recycled_even_if_it_is_never_idle(server, own_url):
    async with Balancer(server) as balancer:
        url = with_options(balancer.in_front_of(own_url), "pool_recycle=1")
        async with bot_on(url) as bot, asyncio.timeout(30):
            while balancer.accepted == 1:
                await bot.handle("a", "hello")
            assert (await bot.handle("a", "book 5 January")).understood
