"""Worker processes, as seen by whoever starts them, talks to them and kills them."""

import asyncio
import json
import signal
import sys
from contextlib import asynccontextmanager, suppress
from itertools import count

from tests.postgres import IS_ROOT
from tests.support import ROOT

DIED = {"failure": "worker died"}
# Root ignores a file's permissions, unless it gives up that privilege.
OBEYING_PERMISSIONS = ["setpriv", "--bounding-set=-dac_override"] if IS_ROOT else []


class Worker:
    def __init__(
        self, url, business=None, lease_seconds=None, is_unguarded=False, diary=None, prefix=()
    ):
        settings = {"url": url, "business": business, "lease_seconds": lease_seconds}
        settings |= {"is_unguarded": is_unguarded, "diary": diary}
        self._command = [*prefix, sys.executable, "-m", "tests.faults.worker", json.dumps(settings)]
        self._numbers, self._waiting = count(), {}
        self._process = self._listener = None
        self.is_up = False

    async def start(self):
        pipe = asyncio.subprocess.PIPE
        self._process = await asyncio.create_subprocess_exec(
            *self._command, stdin=pipe, stdout=pipe, cwd=ROOT
        )
        started = self._answer_to("started")
        self._listener = asyncio.create_task(self._listen())
        if await started is DIED:
            raise RuntimeError("The worker did not start.")

    async def open(self):
        """False if the worker could not open the database, and has ended."""
        self._process.stdin.write(b"open\n")
        self.is_up = await self._answer_to("opened") is not DIED
        return self.is_up

    async def send(self, customer, text, **options):
        if not self.is_up:
            return DIED
        request = {"number": next(self._numbers), "customer": customer, "text": text} | options
        self._process.stdin.write(json.dumps(request).encode() + b"\n")
        return await self._answer_to(request["number"])

    async def kill(self):
        if self._process:
            self.is_up = False
            self.signal(signal.SIGKILL)
            await self._listener

    def signal(self, number):
        with suppress(ProcessLookupError):
            self._process.send_signal(number)

    def _answer_to(self, number):
        return self._waiting.setdefault(number, asyncio.get_running_loop().create_future())

    async def _listen(self):
        async for line in self._process.stdout:
            if line.endswith(b"\n"):  # or else it was killed in the middle of an answer
                answer = json.loads(line)
                self._settle(answer.pop("number"), answer)
        self.is_up = False
        await self._process.wait()
        for number in list(self._waiting):
            self._settle(number, DIED)

    def _settle(self, number, answer):
        if not (future := self._waiting.pop(number)).cancelled():
            future.set_result(answer)


@asynccontextmanager
async def running(urls, **settings):
    """A worker for each URL. They all open the database at the same moment."""
    workers = [Worker(url, **settings) for url in urls]
    try:
        await asyncio.gather(*(worker.start() for worker in workers))
        if not all(await asyncio.gather(*(worker.open() for worker in workers))):
            raise RuntimeError("A worker could not open the database.")
        yield workers
    finally:
        await asyncio.gather(*(worker.kill() for worker in workers))
