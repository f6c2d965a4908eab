"""The outbox's fault run in small, and proof that its checker can fail."""

import pytest

from tests.faults.outbox import Due, check, run


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
async def test_killed_senders_lose_nothing(programs, database):
    report = await run(database, 150)
    assert report.findings == {}
    assert report.counts["killed"] >= 3 and report.counts["delivered"] > 60


def sent(mark, sender=1, asked_at=0):
    about = {"customer": "a", "text": mark, "asked_at": asked_at}
    return {"event": "sent", "id": mark, "sender": sender} | about


ACKNOWLEDGED = {"event": "acknowledged", "id": "x", "sender": 9}


@pytest.mark.parametrize(
    ("events", "finding"),
    [
        ([sent("x", 9), sent("x"), sent("y")], None),
        ([sent("y")], "lost"),
        ([sent("y"), sent("x")], "out of order"),
        ([sent("x"), sent("y", asked_at=6)], "outdated"),
        ([sent("x"), sent("x", 2)], "repeated by a living sender"),
        ([sent("x", 9), ACKNOWLEDGED, sent("x")], "repeated by a living sender"),
    ],
)
def test_the_checker_finds_each_fault(events, finding):
    due = [Due("a", "x", 1), Due("a", "y", 2, outdated_at=5)]
    assert list(check(due, events, killed={9})) == ([finding] if finding else [])
