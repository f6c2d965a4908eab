"""Prints this process's peak memory in MB after each given number of distinct customers."""

import asyncio
import re
import sys
from pathlib import Path

from booking import Bot, Business

BARBER = Path(__file__).parents[1] / "businesses" / "barber.toml"


async def main(url, *marks):
    async with Bot(url, Business.load(BARBER)) as bot:

        async def write(numbers):
            for number in numbers:
                await bot.handle(f"customer-{number}", f"book Friday at 4pm, ref {number}")

        done = 0
        for mark in map(int, marks):
            numbers, done = iter(range(done, mark)), mark
            await asyncio.gather(*(write(numbers) for _ in range(32)))
            # Not getrusage, whose peak is inherited from the parent.
            peak = re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())
            print(f"{int(peak[1]) / 1024:.1f}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
