"""Send messages to four worker processes through faults, then check what was stored."""

import argparse
import asyncio
import sys

from tests import postgres
from tests.faults import pgbouncer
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
    options = vars(parser.parse_args())
    if options["customers"] < 1 or options["messages"] < 1 or options["rounds"] < 0:
        parser.error("--messages and --customers must be at least 1, and --rounds at least 0")
    databases = [chosen] if (chosen := options.pop("database")) else ["sqlite", "postgres"]
    if "postgres" in databases and not (postgres.find_programs() and pgbouncer.find_program()):
        parser.error("install PostgreSQL and PgBouncer, or pass --database sqlite")
    passed = [show(name, asyncio.run(run(Plan(name, **options)))) for name in databases]
    return 0 if all(passed) else 1


def show(database, report):
    print(f"{database}: {report.messages:,} messages in {report.seconds:.0f} s")
    for title in "faults", "deliveries", "changes":
        counts = sorted(getattr(report, title).items())
        print(f"  {title}: " + (", ".join(f"{name} {n:,}" for name, n in counts) or "none"))
    for kind, found in report.findings.items():
        print(f"  FAILED, {kind}: {len(found):,}, such as {found[:3]}")
    if not report.findings:
        print("  passed: nothing lost, doubled, overlapping or stuck")
    sys.stdout.flush()
    return not report.findings


if __name__ == "__main__":
    sys.exit(main())
