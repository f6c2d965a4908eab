import pytest

from booking.db import leases
from tests.support import bot_on


@pytest.fixture
async def bot(url):
    async with bot_on(url) as opened:
        yield opened


@pytest.fixture
async def rival(url, bot):
    """Another bot on the same database. Like another process, it shares no queue with `bot`."""
    async with bot_on(url) as opened:
        yield opened


@pytest.fixture
def short_leases(monkeypatch):
    monkeypatch.setattr(leases, "LEASE_SECONDS", 0.6)
    monkeypatch.setattr(leases, "RENEW_SECONDS", 0.05)
    return leases.LEASE_SECONDS
