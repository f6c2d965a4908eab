"""Play a conversation with a model and without it. Sample ones are beside this file."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from booking import Business
from booking.contrib.llm.assistant import Assistant
from booking.contrib.llm.documents import Documents
from booking.contrib.llm.model import Model
from booking.testing import Chat
from booking.toolkit import read_toml

HERE = Path(__file__).parent
NOW = datetime(2026, 12, 28, 10)  # a Monday
Case = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    # What went wrong first, or None if nothing did.
    without_model: str | None
    with_model: str | None
    turns: int  # that were played with it


def cases(file: Path = HERE / "cases.toml") -> list[Case]:
    return list(read_toml(file)["case"])


async def outcome(case: Case, model: Model, businesses: Path = HERE) -> Outcome:
    business = Business.load(businesses / f"{case['business']}.toml")
    providers = [Documents(HERE)] if businesses == HERE else []
    fallback = Assistant(model, business, providers=providers).fallback
    assisted = Chat(business, now=NOW, exact_slots=False, fallbacks=[fallback])
    requests = model.usage["requests"]
    alone = fault = await _fault(assisted, case)
    if model.usage["requests"] > requests:
        alone = await _fault(Chat(business, now=NOW, exact_slots=False), case)
    return Outcome(alone, fault, len(assisted.results))


async def _fault(chat: Chat, case: Case) -> str | None:
    try:
        await chat.play(case["turns"], has=case.get("has", ()))
    except AssertionError as fault:
        return str(fault)
    return None
