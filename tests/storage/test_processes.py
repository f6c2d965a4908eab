"""Four real worker processes on one database, which they all create at the same moment."""

import asyncio
import json
import time
from itertools import cycle

from booking.db import leases
from tests.faults.checker import leased, overlaps
from tests.faults.processes import DIED, running
from tests.storage.helpers import SUMMARISED, count, eventually
from tests.support import sql, stored_slots


async def test_four_processes_share_one_database(url, no_tables):
    """One test, since starting the processes costs more than all that they then do."""
    async with running([url] * 4, business="barber", lease_seconds=2) as workers:
        assert await count(url, "booking_alembic_version") == 1
        await fifty_customers_confirm_overlapping_times(url, workers)
        await one_message_sent_to_all_counts_once(url, workers)
        await simultaneous_answers_are_all_kept(url, workers)
        await a_killed_turn_stores_nothing_and_frees_its_customer(url, workers)


async def fifty_customers_confirm_overlapping_times(url, workers):
    # Five groups of ten. Within a group any two times overlap, so it has exactly one winner.
    times = {f"c{n}": f"{10 + n % 5}:{n // 5 % 2 * 15:02}" for n in range(50)}

    async def everyone_says(text):
        sent = (w.send(c, text.format(times[c])) for c, w in zip(times, cycle(workers)))
        return dict(zip(times, await asyncio.gather(*sent), strict=True))

    await everyone_says("book 5 January at {}")
    await everyone_says("Robin Hale")
    answers = await everyone_says("yes")

    winners = {customer for customer, answer in answers.items() if answer["appointment"]}
    assert sorted(times[customer][:2] for customer in winners) == ["10", "11", "12", "13", "14"]
    assert sorted(await sql(url, "SELECT customer_id FROM appointments")) == [
        (customer,) for customer in sorted(winners)
    ]
    assert not await overlaps(url)
    drafts = await sql(url, "SELECT customer_id, slots_filled FROM conversations")
    kept = {"date": "2027-01-05", "name": "Robin Hale"}
    assert {customer: json.loads(slots) for customer, slots in drafts} == {
        customer: {} if customer in winners else kept for customer in times
    }


async def one_message_sent_to_all_counts_once(url, workers):
    for number in range(5):
        customer = f"d{number}"
        for id_, text in enumerate([f"book 6 January at {10 + number}:00", "Robin Hale", "yes"]):
            sent = (worker.send(customer, text, message_id=f"m{id_}") for worker in workers)
            answers = await asyncio.gather(*sent)
            assert sorted(answer.pop("duplicate") for answer in answers) == [False, *[True] * 3]
            assert answers == [answers[0]] * 4
        assert await count(url, f"booking_messages WHERE customer_id = '{customer}'") == 3
        assert await count(url, f"appointments WHERE customer_id = '{customer}'") == 1


async def simultaneous_answers_are_all_kept(url, workers):
    for customer in (f"s{number}" for number in range(10)):
        await workers[0].send(customer, "book")
        texts = "7 January", "at 10am", "my name is Robin Hale"
        await asyncio.gather(*(w.send(customer, t) for w, t in zip(workers, texts, strict=False)))
        assert await stored_slots(url, customer) == SUMMARISED | {"date": "2027-01-07"}


async def a_killed_turn_stores_nothing_and_frees_its_customer(url, workers):
    doomed, survivor = workers[:2]
    await doomed.send("k", "book 8 January")
    message = {"customer": "k", "text": "10am", "message_id": "again"}
    turn = asyncio.create_task(doomed.send(**message, payload={"dawdle": 60}))
    await eventually(lambda: leased(url))
    await doomed.kill()
    assert await turn is DIED
    assert await stored_slots(url, "k") == {"date": "2027-01-08"}
    assert (await survivor.send(**message))["duplicate"] is False
    assert await stored_slots(url, "k") == {"date": "2027-01-08", "time": "10:00"}


async def test_a_lease_lapses_within_ten_seconds_of_its_holders_death(url, bot):
    async with bot.turn("a", "hello"):
        [(until,)] = await sql(url, "SELECT lease_until FROM conversations")
        assert 0 < until / 1000 - time.time() <= leases.LEASE_SECONDS < 10
