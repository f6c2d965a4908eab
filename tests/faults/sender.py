"""Delivers messages as a webhook does: to any worker, until one acknowledges, sometimes twice."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from random import Random

from tests.faults.shop import script

GIVE_UP_SECONDS = 120
SENT_TWICE_AT_ONCE = 0.05
SENT_AGAIN_LATER = 0.05
CANCELLED = 0.05


@dataclass
class Message:
    customer: str
    id: str
    text: str
    acknowledgements: list[dict] = field(default_factory=list)


class Sender:
    def __init__(self, workers, seed, has_diary):
        self._workers, self._seed, self._has_diary = workers, seed, has_diary
        self._customers = count()
        self._random = Random(seed)
        self._has_given_up = False
        self.messages = []
        self.outcomes = Counter()
        self.unexpected = Counter()

    async def run(self, messages, customers_at_once, until):
        """Start customers until `messages` are sent and `until()` holds, then let them finish."""

        async def one_after_another():
            while (len(self.messages) < messages or not until()) and not self._has_given_up:
                await self._converse(next(self._customers))

        await asyncio.gather(*(one_after_another() for _ in range(customers_at_once)))

    async def _converse(self, number):
        random, sent = Random(f"{self._seed} {number}"), []
        for burst in script(number, random, self._has_diary):
            fresh = [
                Message(f"c{number}", f"m{number}-{position}", text)
                for position, text in enumerate(burst, len(sent))
            ]
            copies = [each for each in fresh if random.random() < SENT_TWICE_AT_ONCE]
            copies += [random.choice(sent)] if sent and random.random() < SENT_AGAIN_LATER else []
            sent += fresh
            self.messages += fresh
            await asyncio.gather(*map(self._deliver, fresh + copies))

    async def _deliver(self, message):
        random, deadline, pause = self._random, time.monotonic() + GIVE_UP_SECONDS, 0.01
        while (left := deadline - time.monotonic()) > 0:
            workers = [worker for worker in self._workers if worker.is_up] or self._workers
            # From a tenth of a millisecond to a tenth of a second, to land in every step.
            cancel_after = 10 ** random.uniform(-4, -1) if random.random() < CANCELLED else None
            sending = random.choice(workers).send(
                message.customer, message.text, message_id=message.id, cancel_after=cancel_after
            )
            try:
                answer = await asyncio.wait_for(sending, left)
            except TimeoutError:
                break
            if self._is_acknowledged(answer):
                return message.acknowledgements.append(answer)
            if answer["failure"] == "unexpected":  # the run has failed, and need not wait
                return
            await asyncio.sleep(pause := min(pause * 2, 0.5))
        self._has_given_up = True
        self.unexpected[f"no answer within {GIVE_UP_SECONDS} s"] += 1

    def _is_acknowledged(self, answer):
        failure = answer.get("failure")
        self.outcomes[failure or ("duplicate" if answer["duplicate"] else "applied")] += 1
        if failure == "unexpected":
            self.unexpected[answer["detail"]] += 1
        return not failure
