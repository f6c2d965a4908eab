"""Play the conversations beside this file with a model and without it, and count the outcomes."""

import tomllib
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from time import monotonic
from typing import Any

from booking import Business
from booking.contrib.llm.assistant import Assistant
from booking.contrib.llm.documents import Documents
from booking.contrib.llm.model import Messages, Model
from booking.testing import Chat

HERE = Path(__file__).parent
NOW = datetime(2026, 12, 28, 10)  # a Monday


@dataclass
class Requests:
    seconds: list[float] = field(default_factory=list)
    failed: int = 0


class TimedModel(Model):
    def __init__(self, base_url: str, name: str, **options: Any) -> None:
        super().__init__(base_url, name, **options)
        self.requests = Requests()

    async def complete(self, messages: Messages, schema: object = None) -> str | None:
        started = monotonic()
        answer = await super().complete(messages, schema)
        self.requests.seconds.append(monotonic() - started)
        self.requests.failed += answer is None
        return answer


@dataclass(frozen=True)
class Outcome:
    kind: str
    message: str
    # What was wrong, or None if nothing was.
    without_model: str | None
    with_model: str | None


def cases() -> list[dict[str, Any]]:
    file = tomllib.loads((HERE / "cases.toml").read_text("utf-8"))
    states = file["states"]
    return [case | {"after": states[case.get("after", "nothing")]} for case in file["cases"]]


async def outcomes(model: Model) -> AsyncIterator[Outcome]:
    documents = Documents(HERE)
    for case in cases():
        business = Business.load(HERE / f"{case['after'].get('business', 'barber')}.toml")
        assistant = Assistant(model, business, providers=[documents])
        alone = await _fault(case, business)
        assisted = await _fault(case, business, fallbacks=[assistant.fallback])
        yield Outcome(case["kind"], case["say"], alone, assisted)


async def _fault(case: dict[str, Any], business: Business, **options: Any) -> str | None:
    """The state is reached by the rules alone, so that only the case's own message is judged."""
    state = case["after"]
    before = Chat(business, now=NOW)
    await before.play(state["turns"], has=state.get("has", ()))
    checks = {key: value for key, value in case.items() if key not in ("kind", "after")}
    try:
        await Chat(business, now=NOW, url=before.url, exact_slots=False, **options).play([checks])
    except AssertionError as fault:
        return str(fault).partition(f"{case['say']!r}: ")[2]
    return None
