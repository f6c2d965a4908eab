"""One run: four workers, a sender, one fault after another, and then the checker."""

import asyncio
import time
from collections import Counter
from contextlib import AsyncExitStack, ExitStack, contextmanager
from dataclasses import dataclass
from random import Random
from tempfile import TemporaryDirectory

from booking.db.leases import LEASE_SECONDS
from booking.db.link import STATEMENT_SECONDS
from tests import postgres
from tests.faults import checker, diaries, outages, unguarded
from tests.faults.pgbouncer import PgBouncer
from tests.faults.processes import OBEYING_PERMISSIONS, running
from tests.faults.sender import Sender

WORKERS = 4


@dataclass(frozen=True)
class Plan:
    database: str
    messages: int = 100_000
    seed: int = 1
    customers: int = 64  # at once
    rounds: int = 4  # of every kind of fault
    kills: int = 3  # in each round
    lease_seconds: float = LEASE_SECONDS
    outage_seconds: float = STATEMENT_SECONDS + 1  # longer than a statement waits
    unguarded: bool = False
    diary: str | None = None  # a host's, "sql" or "http", in place of our calendar


@dataclass(frozen=True)
class Report:
    messages: int
    seconds: float
    faults: Counter
    deliveries: Counter
    changes: dict
    findings: dict


@dataclass
class Site:
    """A database, the URL that each worker uses, and the faults that it can suffer."""

    url: str
    worker_urls: list
    faults: dict  # a name to (a function of the workers that returns the outage, its seconds)
    prefix: tuple = ()


async def run(plan):
    began = time.monotonic()
    async with AsyncExitStack() as stack:
        site = stack.enter_context((_sqlite if plan.database == "sqlite" else _postgres)(plan))
        settings = {"lease_seconds": plan.lease_seconds, "is_unguarded": plan.unguarded}
        diary = {"sql": diaries.Tables(site.url), "http": diaries.Service(plan.seed)}.get(
            plan.diary
        )
        if diary:
            await stack.enter_async_context(diary.running())
            settings["diary"] = diary.where
        async with running(site.worker_urls, prefix=site.prefix, **settings) as workers:
            if plan.unguarded:
                await unguarded.remove_guards_in_database(site.url)
            sender = Sender(workers, plan.seed, has_diary=bool(diary))
            async with asyncio.TaskGroup() as group:
                faults = group.create_task(_inflict(plan, site, workers, sender))
                await sender.run(plan.messages, plan.customers, until=faults.done)
                faults.cancel()  # only a sender that has given up ends first
            await _let_leases_lapse(site.url, plan)  # with the workers alive, to renew a leaked one
            findings = await checker.check(site.url, sender.messages, diary)
        _, changes = await (diary.contents() if diary else checker.own_calendar(site.url))
    return Report(
        messages=len(sender.messages),
        seconds=time.monotonic() - began,
        faults=Counter() if faults.cancelled() else faults.result(),
        deliveries=sender.outcomes,
        changes=Counter(kind for _, kind in changes),
        findings=findings | ({"error": list(sender.unexpected)} if sender.unexpected else {}),
    )


async def _inflict(plan, site, workers, sender):
    """Spreads the faults evenly over the messages, in an order that the seed decides."""
    random = Random(plan.seed)
    faults = site.faults | {
        "kill -9": (lambda all_: outages.killed(random.choice(all_)), 0),
        "worker paused": (lambda all_: outages.paused(random.choice(all_)), plan.lease_seconds + 1),
    }
    order = [*faults, *["kill -9"] * (plan.kills - 1)] * plan.rounds
    random.shuffle(order)
    for name in order:
        due = len(sender.messages) + plan.messages // (len(order) + 2)
        while len(sender.messages) < due:
            await asyncio.sleep(0.02)
        outage, seconds = faults[name]
        async with outage(workers):
            await asyncio.sleep(seconds)
    return Counter(order)


async def _let_leases_lapse(url, plan):
    deadline = time.monotonic() + plan.lease_seconds + 1
    while await checker.leased(url) and time.monotonic() < deadline:
        await asyncio.sleep(0.1)


@contextmanager
def _sqlite(plan):
    with TemporaryDirectory(prefix="booking-") as folder:
        url = f"sqlite:///{folder}/booking.db"
        faults = {
            "file locked": (lambda _: outages.locked(url), plan.outage_seconds),
            "file read-only": (lambda workers: outages.read_only(url, workers), 0.5),
        }
        yield Site(url, [url] * WORKERS, faults, OBEYING_PERMISSIONS)


@contextmanager
def _postgres(plan):
    with ExitStack() as stack:
        server = stack.enter_context(postgres.Server(durable=True))
        pooler = stack.enter_context(PgBouncer(server))
        faults = {
            "PostgreSQL stopped": (lambda _: outages.stopped(server), 0.2),
            "PostgreSQL frozen": (lambda _: outages.frozen(server), plan.outage_seconds),
            "PgBouncer killed": (lambda _: outages.stopped(pooler), 0.2),
        }
        urls = [server.url, pooler.in_front_of(server.url)] * (WORKERS // 2)
        yield Site(server.url, urls, faults)
