"""python -m tests.benchmarks [peers] [scale] [memory] [startup]"""

import argparse
import asyncio
import resource
import statistics
import subprocess
import sys
from contextlib import AsyncExitStack

from tests.benchmarks import contenders
from tests.benchmarks.crowd import fill
from tests.benchmarks.workload import (
    databases,
    interleaved,
    median_and_p99,
    stored_bytes,
    turns_per_second,
)

WARM_UP = range(40)
CUSTOMERS_AT_ONCE = 32


def table(*headings):
    print("\n| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


async def peers(options):
    table("Database", "Contender", "Median ms", "p99 ms", "Turns/s at 32", "Bytes a conversation")
    alone = range(WARM_UP.stop, WARM_UP.stop + options.conversations)
    together = range(alone.stop, alone.stop + options.conversations)
    for kind in options.databases:
        with databases(kind) as new:
            async with AsyncExitStack() as stack:
                makers = contenders.booking, contenders.engine_alone
                makers += contenders.langgraph, contenders.bare_drivers
                field = [await stack.enter_async_context(make(await new())) for make in makers]
                await interleaved(field, WARM_UP)
                before = {each: await stored_bytes(each.url) for each in field}
                times = await interleaved(field, alone)
                for each in field:
                    rate = await turns_per_second(each, together, CUSTOMERS_AT_ONCE)
                    grown = await stored_bytes(each.url) - before[each]
                    size = grown // (len(alone) + len(together))
                    median, p99 = median_and_p99(times[each])
                    row(kind, each.name, f"{median:.2f}", f"{p99:.2f}", f"{rate:.0f}", size)


async def scale(options):
    table("Database", "Median ms, empty", f"With {options.rows:,} of each", "Ratio")
    for kind in options.databases:
        with databases(kind) as new:
            async with (
                contenders.booking(await new()) as empty,
                contenders.booking(await new()) as full,
            ):
                await fill(full.url, options.rows)
                await interleaved([empty, full], WARM_UP)
                numbers = range(WARM_UP.stop, WARM_UP.stop + options.conversations)
                times = await interleaved([empty, full], numbers)
        small, large = (statistics.median(times[each]) for each in (empty, full))
        row(kind, f"{small:.2f}", f"{large:.2f}", f"{large / small:.2f}")


async def memory(options):
    marks = [options.customers // 10, options.customers // 2, options.customers]
    table("Database", *(f"Peak MB after {mark:,} customers" for mark in marks))
    for kind in options.databases:
        with databases(kind) as new:
            # A process of its own, so that neither the peers nor the other database count.
            command = [sys.executable, "-m", "tests.benchmarks.resident", await new()]
            row(kind, *subprocess.check_output([*command, *map(str, marks)], text=True).split())


async def startup(_):
    table("`import booking` CPU ms")
    seconds = []
    for _ in range(9):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, "-c", "import booking"], check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    row(f"{statistics.median(seconds) * 1000:.0f}")


def main():
    parts = {part.__name__: part for part in (peers, scale, memory, startup)}
    parser = argparse.ArgumentParser("python -m tests.benchmarks")
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)} (default: all)")
    parser.add_argument("--databases", nargs="+", default=["sqlite", "postgres"])
    parser.add_argument("--conversations", type=int, default=1000)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--customers", type=int, default=100_000)
    options = parser.parse_args()
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"unknown parts: {', '.join(unknown)}")
    for name in options.parts or parts:
        asyncio.run(parts[name](options))


main()
