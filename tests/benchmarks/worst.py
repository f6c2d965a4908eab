"""python -m tests.benchmarks.worst [sqlite] [postgres]

The costliest work, in ordinary turns of the same run. "Holds" is the longest stretch of CPU on
the event loop, during which every other customer waits.
"""

import asyncio
import statistics
import sys
import time
from datetime import UTC, datetime, timedelta
from itertools import cycle

from booking import Business
from booking.contrib.web import create_app
from tests.benchmarks.workload import databases
from tests.support import bot_on, sql
from tests.web.servers import client_of

MONDAY = datetime(2027, 1, 4, 9, tzinfo=UTC)
MOST_TAKEN, MOST_HELD = 40, 10  # for a message
# The message, then: staff, services, days with bookings, and half-hours booked by each a day.
MESSAGES = [
    ("book the earliest in the evening", 30, 50, 0, 0),
    ("book Wednesday", 30, 50, 3, 16),
    ("book Wednesday", 300, 0, 3, 8),
    ("book the earliest", 10, 0, 60, 16),
    ("book the earliest", 0, 0, 366, 16),
]
GAPPED = "a ... a ... a ... a ... a ... a ... z"
FAQ_ENTRIES = 5000


def named(initial, count):
    letters = str.maketrans("0123456789", "bcdfghjklm")
    return [{"name": f"{initial}{n:03}o".translate(letters)} for n in range(count)]


def faq(triggers):
    return [{"triggers": [trigger], "answer": "See our website."} for trigger in triggers]


def wordy_cases():
    """A label, the business's FAQ, and a message that ends by asking its last entry."""
    topics = [topic["name"] for topic in named("Wo", FAQ_ENTRIES)]
    many = faq(f"do you ... {topic}" for topic in topics)
    yield f"One of {FAQ_ENTRIES:,} FAQ entries", many, f"do you sell {topics[-1]}?"
    for words in 100, 999:
        label = f"A trigger with six gaps, on {words} words that all begin it"
        yield label, faq([GAPPED]), "a " * words + "z"


def shop(url, staff=0, services=0, resources=0, **more):
    """Each service needs one of the resources, of which there are 8 each."""
    rooms = {room["name"]: 8 for room in named("Ro", resources)}
    needs = cycle([[name] for name in rooms] or [[]])
    business = Business(
        name="Shop",
        timezone="UTC",
        hours={"daily": "09:00-17:00"},
        staff=named("Za", staff),
        services=[service | {"needs": next(needs)} for service in named("Qu", services)],
        resources=rooms,
        **more,
    )
    return bot_on(url, business, now=MONDAY.replace(hour=6))


async def book_up(url, business, days, half_hours):
    half_hour = timedelta(minutes=30)
    people = [f"'{person.name}'" for person in business.staff] or ["NULL"]
    starts = [MONDAY + timedelta(d) + half_hour * n for d in range(days) for n in range(half_hours)]
    services = cycle([f"'{service.name}'" for service in business.services] or ["NULL"])
    rows = [
        f"('default', 'Robin', {next(services)}, {person}, '{at}', '{at + half_hour}')"
        for at in starts
        for person in people
    ]
    if rows:
        columns = "business, name, service, staff, starts_at, ends_at"
        await sql(url, f"INSERT INTO appointments ({columns}) VALUES {', '.join(rows)}")
        await sql(url, "ANALYZE")


async def write_history(url, rows):
    """Half of it is one customer's."""
    await sql(
        url,
        f"""WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < {rows})
        INSERT INTO booking_messages
          (customer_id, business, message_id, text, reply, turn, created_at)
        SELECT 'c' || (n % 2 * n / 10), 'default', 'm' || n, 'hello', 'Hi', n, '2026-01-01 00:00:00'
        FROM s""",
    )
    await sql(url, "ANALYZE")


async def timed(work):
    """The seconds that it takes, and for which it holds the loop."""
    stretches = [0.0]

    async def watch():
        while True:
            before = time.thread_time()
            await asyncio.sleep(0.001)
            stretches.append(time.thread_time() - before)

    watcher = asyncio.create_task(watch())
    await asyncio.sleep(0.003)
    start = time.perf_counter()
    await work
    taken = time.perf_counter() - start
    await asyncio.sleep(0.003)
    watcher.cancel()
    return taken, max(stretches)


async def median_turn(bot, text, turns):
    timings = [await timed(bot.handle(str(n), text)) for n in range(turns)]
    return [statistics.median(column) for column in zip(*timings, strict=True)]


async def measure(kind, new):
    """Prints a table's rows, and returns whether every message is within bounds."""
    async with shop(await new()) as bot:
        usual, _ = await median_turn(bot, "book Wednesday", 60)

    def report(label, taken, held):
        print(
            f"| {kind} | {label} | {taken * 1000:.1f} | {taken / usual:.1f} | {held / usual:.1f} |"
        )
        return taken / usual <= MOST_TAKEN and held / usual <= MOST_HELD

    report("An ordinary turn", usual, 0)
    within = []
    for text, staff, services, days, half_hours in MESSAGES:
        async with shop(url := await new(), staff, services) as bot:
            await book_up(url, bot.business, days, half_hours)
            label = f'"{text}": {staff} staff, {services} services, {days} days booked'
            within.append(report(label, *await median_turn(bot, text, 5)))
    for label, entries, text in wordy_cases():
        async with shop(await new(), faq=entries) as bot:
            assert "See our website." in (await bot.handle("first", text)).reply.text
            within.append(report(label, *await median_turn(bot, text, 5)))
    async with shop(url := await new(), 30, 50, 5) as bot:
        await book_up(url, bot.business, 30, 14)  # the hour that is left is too short
        label = "The earliest visit of three services: 30 staff, 5 resources, 30 days booked"
        first, second, third = (each.name for each in bot.business.services[:3])
        text = f"book {first}, {second} and {third}, the earliest"
        assert "3 February" in (await bot.handle("first", text)).reply.text
        assert len((await bot.desk.conversation("first")).slots_filled["also"]) == 2
        within.append(report(label, *await median_turn(bot, text, 5)))
    async with shop(url := await new(), 10) as bot:
        await book_up(url, bot.business, 60, 16)
        async with client_of(create_app(bot, feed_token="f")) as client:
            for poll in "first", "next":
                timing = await timed(client.get("/calendar.ics?token=f"))
                report(f"The feed's {poll} poll, 9,600 appointments", *timing)
    for rows in 50_000, 500_000:
        async with shop(url := await new()) as bot:
            await write_history(url, rows)
            await bot.desk.transcript("c0", 100)
            timing = await timed(bot.desk.transcript("c0", 100))
            report(f"`transcript(100)` of {rows // 2:,} messages", *timing)
            report(f"`prune` of {rows:,} messages", *await timed(bot.desk.prune()))
    return all(within)


async def main(kinds):
    print("| Database | Work | ms | Takes | Holds |\n|---|---|---|---|---|")
    within = []
    for kind in kinds:
        with databases(kind) as new:
            within.append(await measure(kind, new))
    return all(within)


if __name__ == "__main__" and not asyncio.run(main(sys.argv[1:] or ["sqlite", "postgres"])):
    sys.exit(f"A message took over {MOST_TAKEN} ordinary turns, or held the loop over {MOST_HELD}.")
