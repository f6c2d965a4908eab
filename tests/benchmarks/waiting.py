"""python -m tests.benchmarks.waiting [sqlite] [postgres]

A claim with 100,000 appointments and 300 people waiting, while another customer chats. "Holds" is
the longest of that customer's turns meanwhile, so it counts the event loop and the locks alike.
"""

import asyncio
import statistics
import sys
import time
from datetime import timedelta

from tests.benchmarks.workload import databases
from tests.benchmarks.worst import MONDAY, MOST_HELD, book_up, median_turn, shop
from tests.outbox.conftest import drain
from tests.support import sql

STAFF, DAYS, WAITING, ROUNDS = 30, 209, 300, 7


async def beside_a_chat(bot):
    """The seconds that a claim takes, and those of the longest turn that overlaps it."""

    async def claim():
        await asyncio.sleep(0)
        start = time.perf_counter()
        messages = await bot.desk.claim_outgoing()
        return time.perf_counter() - start, messages

    claiming, turns = asyncio.create_task(claim()), []
    while not claiming.done():
        start = time.perf_counter()
        await bot.handle(f"other{start}", "hello")
        turns.append(time.perf_counter() - start)
    taken, messages = await claiming
    for message in messages:
        await bot.desk.acknowledge(message.token)
    return taken, max(turns), len(messages)


async def measure(kind, new, days_waited_for):
    """Prints a table's rows, and returns the longest hold."""
    busy = shop(url := await new(), STAFF, waiting_list=True, quiet_hours="none")
    async with shop(await new()) as ordinary, busy as bot:
        desk, holds = bot.desk, []
        await book_up(url, bot.business, DAYS, 16)
        await sql(url, "UPDATE appointments SET customer_id = 'c' || (id % 20000)")
        await sql(url, "ANALYZE")
        for n in range(WAITING):
            await desk.wait(f"w{n}", MONDAY.date() + timedelta(1 + n % days_waited_for))
        await drain(desk)  # the day's reminders
        wanted = await desk.agenda(MONDAY.date() + timedelta(1))

        async def book(n):
            await desk.book(MONDAY + timedelta(1, hours=9 + n), "Sam", force=True)

        async def cancel(n):
            await desk.cancel(wanted[n].id, notify=False)

        async def let_time_pass(_):
            later = bot.clock() + timedelta(minutes=5)
            bot.clock = lambda: later

        causes = {"a booking": book, "five minutes": let_time_pass, "a cancellation": cancel}
        for label, cause in causes.items():
            timings = []
            for n in range(ROUNDS):
                await cause(n)
                usual, _ = await median_turn(ordinary, "book Wednesday", 9)
                timings.append((usual, *await beside_a_chat(bot)))
            usual, taken, held, offers = map(statistics.median, zip(*timings, strict=True))
            assert offers == (cause is cancel)
            holds.append(held / usual)
            figures = f"{taken * 1000:.1f} | {taken / usual:.1f} | {held / usual:.1f}"
            print(f"| {kind} | {days_waited_for} | {label} | {figures} |")
    return max(holds)


async def main(kinds):
    print("| Database | Days waited for | After | ms | Takes | Holds |\n|---|---|---|---|---|---|")
    holds = []
    for kind in kinds:
        with databases(kind) as new:
            holds += [await measure(kind, new, days) for days in (30, 1)]
    return max(holds)


if __name__ == "__main__" and asyncio.run(main(sys.argv[1:] or ["sqlite", "postgres"])) > MOST_HELD:
    sys.exit(f"A claim held another customer's turn for over {MOST_HELD} ordinary turns.")
