import pytest


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    """The tests' servers are on loopback."""
    monkeypatch.setenv("no_proxy", "*")
