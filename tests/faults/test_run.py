"""The fault run in small, and proof that its checker can fail."""

from dataclasses import replace

import pytest

from tests.faults.run import Plan, run

DATABASES = ["sqlite", "postgres"]


def short(database):
    return Plan(
        database, 300, customers=16, rounds=1, kills=1, lease_seconds=0.5, outage_seconds=0.3
    )


@pytest.mark.parametrize("database", DATABASES)
async def test_nothing_is_lost_doubled_or_stuck(programs, database):
    report = await run(short(database))
    assert report.findings == {}
    assert len(report.faults) >= 4 and report.changes["booked"] > 5
    assert all(report.deliveries[outcome] for outcome in ("duplicate", "cancelled", "try again"))


@pytest.mark.parametrize(("database", "diary"), [("sqlite", "http"), ("postgres", "sql")])
async def test_nothing_is_lost_or_doubled_in_a_hosts_diary(programs, database, diary):
    report = await run(replace(short(database), diary=diary))
    assert report.findings == {}
    assert report.changes.keys() == {"booked", "moved", "cancelled"}


@pytest.mark.parametrize("database", DATABASES)
async def test_an_unguarded_turn_is_caught(programs, database):
    report = await run(replace(short(database), rounds=0, unguarded=True))
    assert {"not applied exactly once", "not recorded as acknowledged"} <= report.findings.keys()
