"""Model-labelled conversations, with the plans that a model wrote when shown their requests."""

import json
from pathlib import Path

from tests.llm.replay import NO_PLAN, message_of, played
from tests.support import BUSINESSES


async def test_the_recorded_plans_are_accepted_and_lead_to_the_right_outcomes(caplog):
    lines = Path(__file__).with_name("replayed.jsonl").read_text("utf-8").splitlines()

    def answer(case, request):
        return case["answers"].get(message_of(request), NO_PLAN)

    results = [each async for each in played(map(json.loads, lines), BUSINESSES, answer)]
    assert [outcome.with_model for _, outcome, _ in results] == [None] * len(lines)
    assert any(requests for *_, requests in results) and "refused" not in caplog.text
