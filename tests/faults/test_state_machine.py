"""Random customers and messages, against a model that fits on a page."""

import asyncio
import json
from contextlib import AsyncExitStack, suppress
from datetime import date, datetime, timedelta

from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from booking import Taken
from tests.storage.helpers import TABLES
from tests.support import bot_on, business, sql

SHOP = business(max_bookings=100)
customers = st.sampled_from("abc")
# Few, and closer together than an appointment is long, so that customers collide.
starts = st.sampled_from(
    [datetime(2027, 1, day, 10, minute) for day in (5, 6) for minute in (0, 15, 30, 45)]
)
names = st.sampled_from(["Robin Hale", "José Núñez"])


class Model:
    """What should be stored. A draft is a day, a time on it and a name."""

    def __init__(self):
        self.drafts, self.bookings = {}, []

    def is_free(self, start):
        return all(abs(start - taken) >= timedelta(minutes=30) for _, _, taken in self.bookings)

    def recheck(self, customer):
        draft = self.drafts.get(customer, {})
        if "time" in draft and not self.is_free(self.start_of(draft)):
            del draft["time"]

    def start_of(self, draft):
        return datetime.fromisoformat(f"{draft['date']} {draft['time']}")

    def choose(self, customer, start):
        self.recheck(customer)
        draft = self.drafts.setdefault(customer, {})
        draft["date"] = f"{start:%F}"
        if self.is_free(start):
            draft["time"] = f"{start:%R}"
        self.recheck(customer)  # a refused time leaves the old one, if it is free on the new day

    def name(self, customer, name):
        self.drafts[customer]["name"] = name
        self.recheck(customer)

    def confirm(self, customer):
        self.recheck(customer)
        if "time" in self.drafts[customer]:
            draft = self.drafts.pop(customer)
            self.bookings.append((customer, draft["name"], self.start_of(draft)))


class Shop(RuleBasedStateMachine):
    def __init__(self, url, run):
        super().__init__()
        self.url, self.run = url, run
        self.model, self.sent, self.stack = Model(), [], AsyncExitStack()
        self.restart()
        for table in TABLES:
            run(sql(url, f"DELETE FROM {table}"))

    def teardown(self):
        self.run(self.stack.aclose())

    def send(self, customer, text):
        id_ = f"m{len(self.sent)}"
        result = self.run(self.bot.handle(customer, text, message_id=id_))
        assert not result.duplicate
        self.sent.append((customer, text, id_, result.reply))

    def summarised(self):
        return sorted(customer for customer, draft in self.model.drafts.items() if len(draft) == 3)

    @rule(customer=customers, start=starts, name=st.none() | names)
    def choose_a_time(self, customer, start, name):
        self.send(customer, f"book {start.day} January at {start:%H:%M}")
        self.model.choose(customer, start)
        if name:
            self.send(customer, f"my name is {name}")
            self.model.name(customer, name)

    @precondition(summarised)
    @rule(data=st.data())
    def confirm(self, data):
        self.send(customer := data.draw(st.sampled_from(self.summarised())), "yes")
        self.model.confirm(customer)

    @rule(customer=customers)
    def give_up(self, customer):
        self.send(customer, "never mind")
        self.model.drafts.pop(customer, None)

    @precondition(lambda self: self.sent)
    @rule(data=st.data())
    def redeliver(self, data):
        customer, text, id_, reply = data.draw(st.sampled_from(self.sent))
        result = self.run(self.bot.handle(customer, text, message_id=id_))
        assert result.duplicate and result.reply == reply

    @rule(customer=customers, start=starts)
    def fail_before_the_commit(self, customer, start):
        async def turn():
            with suppress(KeyError):
                async with self.bot.turn(customer, "yes") as ctx:
                    await ctx.transaction()
                    ctx.slots.clear()
                    with suppress(Taken):
                        await ctx.desk.book(start, "Never Stored")
                    raise KeyError

        self.run(turn())

    @rule(start=starts)
    def book_by_phone(self, start):
        is_free = self.model.is_free(start)
        try:
            self.run(self.bot.desk.book(start, "By Phone", customer_id="phone"))
            self.model.bookings.append(("phone", "By Phone", start))
            assert is_free
        except Taken:
            assert not is_free

    @precondition(lambda self: self.model.bookings)
    @rule()
    def cancel_the_oldest(self):
        oldest = "SELECT min(id) FROM appointments WHERE status = 'booked'"
        self.run(self.bot.desk.cancel(self.run(sql(self.url, oldest))[0][0]))
        del self.model.bookings[0]

    @rule()
    def restart(self):
        self.teardown()
        self.bot = self.run(self.stack.enter_async_context(bot_on(self.url, SHOP)))

    @invariant()
    def the_database_is_as_the_model_says(self):
        drafts = "SELECT customer_id, slots_filled FROM conversations WHERE intent IS NOT NULL"
        stored = {
            customer: json.loads(slots) for customer, slots in self.run(sql(self.url, drafts))
        }
        assert stored == self.model.drafts
        bookings = self.run(self.bot.desk.agenda(date(2027, 1, 5), date(2027, 1, 6)))
        assert [
            (each.customer_id, each.name, each.starts_at.astimezone(SHOP.zone).replace(tzinfo=None))
            for each in sorted(bookings, key=lambda each: each.id)
        ] == self.model.bookings


def test_random_customers_match_the_model(url):
    quick = settings(
        max_examples=6,
        stateful_step_count=25,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        run_state_machine_as_test(seed(1)(lambda: Shop(url, runner.run)), settings=quick)
