"""Several senders deliver the outbox and are killed at random, while the desk and customers write.

Each message is known by the day that it names, and is judged from outside the database.
"""

import asyncio
import json
import os
import sys
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import timedelta
from math import inf
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from booking import Bot
from tests import postgres
from tests.faults.courier import CLAIM, SHOP, clock_since
from tests.support import ROOT, START, bot_on

SENDERS = 3
CUSTOMERS = 24


@dataclass
class Due:
    customer: str
    mark: str  # in its text, and in no other of this customer's
    place: int | None  # a reminder has none, since it enters the outbox when it is claimed
    outdated_at: float = inf  # by then its cause had committed


@dataclass(frozen=True)
class Report:
    counts: Counter
    findings: dict


async def run(database, messages, seed=1):
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(prefix="booking-"))
        url = f"sqlite:///{folder}/booking.db"
        if database == "postgres":
            url = stack.enter_context(postgres.Server(durable=True)).url
        log, random = Path(folder, "sent"), Random(seed)
        due, killed, left = await _drive(url, log, messages // CUSTOMERS, random)
        events = [json.loads(line) for line in log.read_text().splitlines()]
    findings = check(due, events, killed) | ({"undelivered": left} if left else {})
    sent = Counter(each["id"] for each in events if each["event"] == "sent")
    counts = Counter(
        written=len(due),
        delivered=len(sent),
        dropped=len(due) - len(sent),
        repeated=sent.total() - len(sent),
        killed=len(killed),
    )
    return Report(counts, findings)


def check(due, events, killed):
    findings, theirs = defaultdict(list), defaultdict(list)
    for each in due:
        theirs[each.customer].append(each)
    acknowledged = {(e["id"], e["sender"]) for e in events if e["event"] == "acknowledged"}
    last_sender, reached = {}, {}
    for sent in (each for each in events if each["event"] == "sent"):
        customer = sent["customer"]
        [message] = [each for each in theirs[customer] if each.mark in sent["text"]]
        if sent["asked_at"] > message.outdated_at:
            findings["outdated"].append(message)
        if message.place is not None:
            if message.place < reached.get(customer, 0):
                findings["out of order"].append(message)
            reached[customer] = message.place
        before = last_sender.get((customer, message.mark))
        if before and (before not in killed or (sent["id"], before) in acknowledged):
            findings["repeated by a living sender"].append(message)
        last_sender[customer, message.mark] = sent["sender"]
    for each in due:
        if each.outdated_at == inf and (each.customer, each.mark) not in last_sender:
            findings["lost"].append(each)
    return dict(findings)


async def _drive(url, log, steps, random):
    async with bot_on(url, SHOP, now=START - timedelta(weeks=1)) as bot:
        soon = [
            await bot.desk.book(_start(n, 0), "Robin", customer_id=f"c{n}", notify=False)
            for n in range(CUSTOMERS)
        ]
    began, killed = time.monotonic(), set()
    settings = json.dumps([url, str(log), began, os.getpid()])
    senders = []
    try:
        senders += await asyncio.gather(*(_sender(settings) for _ in range(SENDERS)))
        async with Bot(url, SHOP, clock=clock_since(began)) as bot:
            scripts = (
                _write(bot, n, soon[n], steps, Random(random.random())) for n in range(CUSTOMERS)
            )
            writing = asyncio.gather(*scripts)
            while not writing.done() or len(killed) < SENDERS:
                await asyncio.sleep(random.random() * 0.5)
                victim = senders.pop(random.randrange(SENDERS))
                killed.add(await _kill(victim))
                senders.append(await _sender(settings))
            due = [each for script in await writing for each in script]
            left = await _until_empty(bot.desk)
    finally:
        for sender in senders:
            await _kill(sender)
    return due, killed, left


async def _write(bot, number, soon, steps, random):
    """One customer's messages, from every source, each perhaps outdating the last of its kind."""
    customer, standing = f"c{number}", {}
    due = [reminder := Due(customer, "A reminder", None)]
    later = await bot.desk.book(_start(number, 3000), "Robin", customer_id=customer, notify=False)
    for step in range(1, steps + 1):
        start = _start(number, step + 1)
        day = f"{start.day} {start:%B %Y}"
        kind = random.choice(["message", "question", "move"])
        if kind == "message":
            await bot.desk.send(customer, f"About {day}")
        elif kind == "question":
            await bot.handle(customer, f"book another on {day}", deliver=True)
        else:
            await bot.desk.move(later.id, start)
        if kind != "message" and kind in standing:
            standing[kind].outdated_at = time.monotonic()
        standing[kind] = Due(customer, f" {start.day} {start:%B}", step)
        due.append(standing[kind])
        if step == 1 and number % 2:
            await bot.desk.cancel(soon.id, notify=False)
            reminder.outdated_at = time.monotonic()
        await asyncio.sleep(random.random() * 2)
    return due


def _start(number, days):
    """Each customer has a half hour of their own. Today's are due for a reminder."""
    return START + timedelta(days, hours=0 if days else 3, minutes=30 * number)


async def _until_empty(desk):
    """What is left once nothing has moved for longer than a claim lasts."""
    left, since = None, time.monotonic()
    while time.monotonic() < since + 3 * CLAIM.total_seconds():
        if not (now := [each.id for each in await desk.outbox()]):
            return []
        if now != left:
            left, since = now, time.monotonic()
        await asyncio.sleep(0.2)
    return left


async def _sender(settings):
    command = sys.executable, "-m", "tests.faults.courier", settings
    process = await asyncio.create_subprocess_exec(
        *command, stdout=asyncio.subprocess.PIPE, cwd=ROOT
    )
    if not await process.stdout.readline():
        raise RuntimeError("A sender did not start.")
    return process


async def _kill(process):
    process.kill()
    await process.wait()
    return process.pid
