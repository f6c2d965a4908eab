import pytest

from booking.contrib.channels import channel
from booking.contrib.channels.telegram import polling
from tests.channels.support import Clock


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(channel, "LOOK_SECONDS", 0.05)
    monkeypatch.setattr(polling, "PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(polling, "BUSY_POLL_SECONDS", 0.02)
