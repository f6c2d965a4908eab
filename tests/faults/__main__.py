"""Send messages to four worker processes through faults, then check what was stored.

Then deliver an outbox with senders that are killed at random, and check what was sent.
"""

import argparse
import asyncio
import sys

from tests import postgres
from tests.faults import outbox, pgbouncer
from tests.faults.run import Plan, run


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
    parser.add_argument("--database", choices=["sqlite", "postgres"], help="default: both")
    for name, meaning in {
        "messages": "at least this many on each database",
        "seed": "decides what customers say, and the order of the faults",
        "customers": "how many talk at once",
        "rounds": "how often each kind of fault strikes",
    }.items():
        default = getattr(Plan, name)
        parser.add_argument(f"--{name}", type=int, default=default, help=f"{meaning} ({default})")
    parser.add_argument(
        "--unguarded", action="store_true", help="take the guards off, to see the checker fail"
    )
    parser.add_argument(
        "--diary",
        choices=["sql", "http"],
        help="book on a host's diary, in the same database or behind HTTP; skips the outbox",
    )
    parser.add_argument("--only", choices=["turns", "outbox"], help="default: both")
    options = vars(parser.parse_args())
    if options["customers"] < 1 or options["messages"] < 1 or options["rounds"] < 0:
        parser.error("--messages and --customers must be at least 1, and --rounds at least 0")
    databases = [chosen] if (chosen := options.pop("database")) else ["sqlite", "postgres"]
    if "postgres" in databases and not (postgres.find_programs() and pgbouncer.find_program()):
        parser.error("install PostgreSQL and PgBouncer, or pass --database sqlite")
    only, passed = options.pop("only") or (options["diary"] and "turns"), []
    for name in databases if only != "outbox" else ():
        passed.append(show(name, asyncio.run(run(Plan(name, **options)))))
    written = min(max(options["messages"] // 20, 100), 5000)  # each names another day of one year
    for name in databases if only != "turns" and not options["unguarded"] else ():
        passed.append(show_outbox(name, asyncio.run(outbox.run(name, written, options["seed"]))))
    return 0 if all(passed) else 1


def show(database, report):
    print(f"{database}: {report.messages:,} messages in {report.seconds:.0f} s")
    for title in "faults", "deliveries", "changes":
        counts = sorted(getattr(report, title).items())
        print(f"  {title}: " + (", ".join(f"{name} {n:,}" for name, n in counts) or "none"))
    return verdict(report, "nothing lost, doubled, overlapping or stuck")


def show_outbox(database, report):
    print(f"{database}, outbox: " + ", ".join(f"{n:,} {what}" for what, n in report.counts.items()))
    return verdict(report, "nothing lost, out of order, outdated or repeated without cause")


def verdict(report, if_passed):
    for kind, found in report.findings.items():
        print(f"  FAILED, {kind}: {len(found):,}, such as {found[:3]}")
    if not report.findings:
        print(f"  passed: {if_passed}")
    sys.stdout.flush()
    return not report.findings


if __name__ == "__main__":
    sys.exit(main())
