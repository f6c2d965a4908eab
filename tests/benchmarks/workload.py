"""The conversations that every contender is given, and the databases that they run on."""

import asyncio
import itertools
import secrets
import statistics
import tempfile
import time
from contextlib import contextmanager
from datetime import timedelta
from urllib.parse import urlsplit

from tests import postgres
from tests.support import START, business, sql

SHOP = business("barber", horizon_days=3660, step_minutes=30, closed=[])
OPEN_DAYS = [
    day
    for offset in range(1, 3600)
    if (day := START.date() + timedelta(offset)).weekday() in range(1, 6)
]
TIMES = ["9am", "10am", "11am", "12pm", "1pm", "2pm", "3pm", "4pm"]  # half of each day
TURNS = 5


def conversation(number):
    """A customer and their five messages. No two numbers ask for the same time."""
    day, at = divmod(number, len(TIMES))
    when = OPEN_DAYS[day]
    texts = ["I'd like to book", f"{when.day} {when:%B %Y}", TIMES[at], "Robin Hale", "yes"]
    # Ids spread over the whole key range, as real phone numbers are.
    customer = f"+44{number * 7_919_993 % 10**9:09}1"
    return customer, [(text, secrets.token_hex(6)) for text in texts]


async def timed_turns(contender, number):
    customer, messages = conversation(number)
    milliseconds = []
    for text, message_id in messages:
        start = time.perf_counter()
        reply = await contender.turn(customer, text, message_id)
        milliseconds.append((time.perf_counter() - start) * 1000)
    if "booked" not in reply:
        raise RuntimeError(f"{contender.name} did not book: {reply!r}")
    return milliseconds


async def interleaved(contenders, numbers):
    """Each one's turn times. They take turns going first, so that all meet the same noise."""
    times = {contender: [] for contender in contenders}
    for number, order in zip(numbers, itertools.cycle(itertools.permutations(contenders))):
        for contender in order:
            times[contender] += await timed_turns(contender, number)
    return times


async def turns_per_second(contender, numbers, customers):
    waiting = iter(numbers)

    async def one_after_another():
        for number in waiting:
            await timed_turns(contender, number)

    start = time.perf_counter()
    await asyncio.gather(*(one_after_another() for _ in range(customers)))
    return len(numbers) * TURNS / (time.perf_counter() - start)


def median_and_p99(milliseconds):
    return statistics.median(milliseconds), statistics.quantiles(milliseconds, n=100)[98]


@contextmanager
def databases(kind):
    """Yields an async function that makes an empty, fully durable database of that kind."""
    if kind == "sqlite":
        with tempfile.TemporaryDirectory() as folder:

            async def new_file():
                return f"sqlite:///{folder}/{secrets.token_hex(4)}.db"

            yield new_file
        return
    with postgres.Server(durable=True) as server:

        async def new_database():
            name = f"bench_{secrets.token_hex(4)}"
            await sql(server.url, f"CREATE DATABASE {name}")
            return urlsplit(server.url)._replace(path=f"/{name}").geturl()

        yield new_database


async def stored_bytes(url):
    """Tables and indexes as they lie on disk, without the write-ahead log."""
    if url.startswith("sqlite"):
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    else:
        query = """SELECT coalesce(sum(pg_total_relation_size(relid)), 0)::bigint
                   FROM pg_stat_user_tables"""
    return (await sql(url, query))[0][0]
