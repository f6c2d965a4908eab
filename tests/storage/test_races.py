"""Chat and front desk at once. A deadlock would surface as TryAgain, which no test here catches."""

import asyncio
from collections import Counter
from datetime import timedelta
from random import Random

from booking import Appointment, BookingError, Taken
from tests.faults.checker import overlaps
from tests.storage.helpers import at, count, up_to_the_summary
from tests.support import bot_on, business, sql, tell


async def hours_of(bot):
    return {each.customer_id: each.starts_at.hour for each in await bot.desk.agenda(at(0).date())}


async def test_two_customers_who_swap_times_both_keep_their_own(bot, rival):
    for _ in range(5):
        # Each has a summary for a time that the other has been given since.
        a = await bot.desk.book(at(14), "Robin Hale", customer_id="a")
        b = await bot.desk.book(at(15), "Sam Oduya", customer_id="b")
        await bot.handle("a", "move my appointment to 5 January at 11am")
        await rival.handle("b", "move my appointment to 5 January at 10am")
        await bot.desk.move(a.id, at(10))
        await bot.desk.move(b.id, at(11))
        outcomes = await asyncio.gather(
            bot.handle("a", "yes"),
            rival.handle("b", "yes"),
            bot.desk.move(a.id, at(11)),
            rival.desk.move(b.id, at(10)),
            return_exceptions=True,
        )
        assert [result.appointment for result in outcomes[:2]] == [None, None]
        assert [type(error) for error in outcomes[2:]] == [Taken, Taken]
        assert await hours_of(bot) == {"a": 10, "b": 11}
        await asyncio.gather(bot.desk.forget("a"), rival.desk.forget("b"))


async def test_one_of_a_booking_a_move_and_the_desk_gets_a_time(url, bot, rival):
    await bot.desk.book(at(15), "Sam Oduya", customer_id="b")
    await up_to_the_summary(bot)
    await rival.handle("b", "move my appointment to 5 January at 10:15")
    outcomes = await asyncio.gather(
        bot.handle("a", "yes"),
        rival.handle("b", "yes"),
        rival.desk.book(at(10, 5), "Mei Tanaka"),
        bot.desk.block(at(9), at(12)),
        return_exceptions=True,
    )
    won = [bool(result.appointment) for result in outcomes[:2]]
    assert {type(outcome) for outcome in outcomes[2:]} <= {Appointment, Taken}
    won += [isinstance(outcome, Appointment) for outcome in outcomes[2:]]
    assert sum(won) == 1
    assert await count(url, "appointments WHERE customer_id = 'b' AND status = 'booked'") == 1
    assert await count(url, "booking_changes") == 2


async def test_anyone_means_each_member_of_staff_once(url):
    async with bot_on(url, "clinic") as bot, bot_on(url, "clinic") as rival:
        bots = dict(zip("abcdef", [bot, rival] * 3, strict=True))
        for customer in bots:
            await tell(bot, customer, "agendar limpieza mañana a las 10", "Ana Ruiz")
        await asyncio.gather(*(each.handle(customer, "sí") for customer, each in bots.items()))
    assert sorted(await sql(url, "SELECT staff FROM appointments")) == [
        ("Dr. Soto",),
        ("Dra. Vega",),
    ]


def refusals(number, is_move):
    """What the desk may say of a number that was picked blindly."""
    statuses = ["cancelled", "blocked"] if is_move else ["cancelled"]
    missing = f"There is no appointment {number}. `booking agenda` lists them."
    return [missing, *(f"Appointment {number} is {status}." for status in statuses)]


async def churn(bot, seed, made, ready):
    """Books, moves and cancels in three crowded days, and counts the changes it was promised."""
    random, customer = Random(seed), f"c{seed}"
    # A time of its own, so that there is something to move whoever wins the races.
    own = at(10 + seed % 8, day=8 + seed // 8)
    first = await bot.desk.book(own, "Robin Hale", customer_id=customer)
    await bot.desk.move(first.id, own + timedelta(minutes=15))
    made.update(["booked", "moved"])
    await ready.wait()
    for _ in range(12):
        start = at(random.randrange(10, 17), random.randrange(0, 60, 15), random.randint(5, 7))
        when, someone = f"{start.day} January at {start:%H:%M}", random.randint(1, made["booked"])
        kind, act, *arguments = random.choice(
            [
                ("booked", tell, bot, customer, f"book {when}", "my name is Robin Hale", "yes"),
                ("moved", tell, bot, customer, f"move my appointment to {when}", "yes"),
                ("cancelled", tell, bot, customer, "cancel my appointment", "yes"),
                ("booked", bot.desk.book, start, "Sam Oduya"),
                ("blocked", bot.desk.block, start, start + timedelta(minutes=20)),
                ("moved", bot.desk.move, someone, start),
                ("cancelled", bot.desk.cancel, someone),
            ]
        )
        try:
            outcome = await act(*arguments)
        except Taken:
            continue
        except BookingError as error:
            assert type(error) is BookingError and act in (bot.desk.move, bot.desk.cancel)
            assert str(error) in refusals(someone, is_move=kind == "moved")
            continue
        made[kind] += bool(getattr(outcome, "appointment", outcome))
        await tell(bot, customer, "never mind", "never mind")


async def test_crowded_days_have_no_overlap_and_their_feed_misses_nothing(url, bot, rival):
    made, followed, ready = Counter(), [], asyncio.Barrier(12)
    writers = asyncio.gather(*(churn((bot, rival)[n % 2], n, made, ready) for n in range(12)))
    while True:
        was_done = writers.done()
        news = await rival.desk.changes(followed[-1].cursor if followed else 0, limit=3)
        followed += news
        assert not await overlaps(url)
        if was_done and not news:
            break
    await writers
    assert len(made) == 4 and all(made.values())
    assert Counter(change.kind for change in followed) == made
    assert [change.cursor for change in followed] == list(range(1, made.total() + 1))


async def test_the_feed_waits_for_a_writer_that_is_slow_to_commit(bot, rival):
    async with bot.turn("a", "hello") as ctx:
        await ctx.transaction()
        await ctx.desk.book(at(10), "Slow")
        quick = asyncio.create_task(rival.desk.book(at(11), "Quick"))
        await asyncio.wait([quick], timeout=0.2)
        assert await asyncio.create_task(bot.desk.changes()) == []
    await quick
    assert [change.appointment.name for change in await bot.desk.changes()] == ["Slow", "Quick"]


async def test_reminder_workers_never_share_one(url):
    async def work(desk):
        mine = []
        while reminders := await desk.claim_outgoing(limit=3):
            mine += [reminder.appointment.id for reminder in reminders]
            assert all([await desk.acknowledge(reminder.token) for reminder in reminders[1:]])
        return mine

    shop = business(quiet_hours="none")
    async with bot_on(url, shop, now=at(0)) as bot, bot_on(url, shop, now=at(0)) as rival:
        starts = [at(1) + timedelta(minutes=30 * n) for n in range(40)]
        due = [
            await bot.desk.book(s, "Robin", customer_id=str(s), force=True, notify=False)
            for s in starts
        ]
        await sql(url, "UPDATE appointments SET revised_at = NULL")
        claimed = await asyncio.gather(*(work(each.desk) for each in [bot, rival] * 2))
    assert sorted(number for mine in claimed for number in mine) == [each.id for each in due]
