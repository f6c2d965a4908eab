"""python -m tests.benchmarks.desk [sqlite] [postgres]

The desk page's requests, in ordinary turns of the same run, as in `worst`.
"""

import asyncio
import statistics
import sys
from datetime import timedelta

from tests.benchmarks.workload import databases
from tests.benchmarks.worst import MONDAY, MOST_HELD, median_turn, shop, timed, write_history
from tests.support import sql, tell
from tests.web.desk.conftest import app_of, signed_in

STAFF, A_DAY, DAYS = 30, 500, 60
REQUESTS = {
    f"The day: {STAFF} staff, {A_DAY} appointments": f"day?day={MONDAY:%F}",
    "Anything new?": "pulse",
    "The inbox: 20 waiting, 100 not understood": "inbox",
    f"A search by name, among {A_DAY * DAYS:,}": "search?text=robin",
    "A search by phone": "search?text=900123",
}


async def fill(url, bot):
    length, people = timedelta(minutes=25), bot.business.staff
    rows = [
        f"""('default', 'c{day}-{n}', 'Robin Hale', '{{"phone": "+44 7700 900{n:03}"}}',
          '{people[n % STAFF].name}', '{start}', '{start + length}')"""
        for day in range(DAYS)
        for n in range(A_DAY)
        for start in [MONDAY - timedelta(day) + n // STAFF * length]
    ]
    columns = "business, customer_id, name, details, staff, starts_at, ends_at"
    await sql(url, f"INSERT INTO appointments ({columns}) VALUES {', '.join(rows)}")
    await write_history(url, 50_000)
    for n in range(100):
        await tell(bot, f"c0-{n}", f"qwfp zxcv{n}x")
    for n in range(20):
        await tell(bot, f"c1-{n}", "I want to talk to a person")


async def measure(kind, new):
    """Prints a table's rows, and returns the longest hold."""
    async with shop(await new()) as bot:
        usual, _ = await median_turn(bot, "book Wednesday", 60)
    print(f"| {kind} | An ordinary turn | {usual * 1000:.1f} | 1.0 | | |")
    holds = []
    async with shop(url := await new(), STAFF) as bot, signed_in(app_of(bot)) as desk:
        await fill(url, bot)
        day = (await desk.get(f"/desk/api/day?day={MONDAY:%F}")).json()
        assert sum(len(column["appointments"]) for column in day["columns"]) == A_DAY
        for label, path in REQUESTS.items():
            (await desk.get(f"/desk/api/{path}")).raise_for_status()
            timings = [await timed(desk.get(f"/desk/api/{path}")) for _ in range(9)]
            taken, held = map(statistics.median, zip(*timings, strict=True))
            holds.append(held / usual)
            figures = taken * 1000, taken / usual, held * 1000, held / usual
            print("|", " | ".join([kind, label, *(f"{each:.1f}" for each in figures)]), "|")
    return max(holds)


async def main(kinds):
    print("| Database | Request | ms | Takes | Holds, ms | Holds |\n|---|---|---|---|---|---|")
    holds = []
    for kind in kinds:
        with databases(kind) as new:
            holds.append(await measure(kind, new))
    return max(holds)


if __name__ == "__main__" and asyncio.run(main(sys.argv[1:] or ["sqlite", "postgres"])) > MOST_HELD:
    sys.exit(f"A request held the loop for over {MOST_HELD} ordinary turns.")
