"""Measure plans without a model: write a batch's requests to files, and replay their answers.

    python -m tests.llm.replay BATCH.toml FOLDER [--businesses DIR] [--keep FILE]

Each run plays the batch through a stand-in endpoint. A request with no answer yet is written to
FOLDER/requests/ID.json exactly as it was sent, and its answer belongs in FOLDER/answers/ID.txt.
A later request may depend on that answer, so run it again until none is waiting.

FOLDER/sheets/ has the waiting requests for a reader, at most one of any conversation, with each
system message printed once. A reader may answer them all in one FOLDER/answers/NAME.lines, as
lines of "ID answer".
"""

import argparse
import asyncio
import hashlib
import json
import shutil
from collections import defaultdict
from pathlib import Path

from booking.contrib.llm import Model, scoring
from tests.llm.standin import StandIn
from tests.support import BUSINESSES

NO_PLAN = '{"acts": []}'


def id_of(request):
    return hashlib.sha256(json.dumps(request["messages"]).encode()).hexdigest()[:8]


def message_of(request):
    return json.loads(request["messages"][-1]["content"]).get("message")


def answers_in(folder):
    answers = {path.stem: path.read_text("utf-8") for path in folder.glob("*.txt")}
    for path in folder.glob("*.lines"):
        lines = filter(None, path.read_text("utf-8").splitlines())
        answers |= dict(line.split(None, 1) for line in lines)
    return answers


async def played(cases, businesses, answer):
    """Each case with its outcome and its requests. `answer(case, request)` is the model."""
    async with StandIn().serving() as endpoint, Model(endpoint.url, "reader", timeout=60) as model:
        for case in cases:
            endpoint.requests = []
            endpoint.oracle = lambda request, case=case: answer(case, request)
            yield case, await scoring.outcome(case, model, businesses), endpoint.requests


def write_requests(folder, waiting):
    shutil.rmtree(folder / "sheets", ignore_errors=True)
    (folder / "sheets").mkdir()
    sheets = defaultdict(list)
    for id, (business, request) in sorted(waiting.items()):
        exact = json.dumps(request, ensure_ascii=False, indent=1)
        (folder / "requests" / f"{id}.json").write_text(exact, "utf-8")
        system, user = (each["content"] for each in request["messages"])
        sheets[business, system].append(f"=== USER {id}\n{user}\n")
    for (business, system), users in sheets.items():
        sheet = "\n".join([f"=== SYSTEM\n{system}\n", *users])
        (folder / "sheets" / f"{business}.txt").write_text(sheet, "utf-8")


def report(results):
    outcomes = [outcome for _, outcome, _ in results]
    for case, outcome, requests in results:
        if outcome.with_model:
            label = "still wrong" if outcome.without_model else "MADE WORSE"
            asked = " ".join(map(id_of, requests)) or "not asked"
            print(f"{label} [{asked}] {case['name']}: {outcome.with_model}")
    requests = [request for *_, each in results for request in each]
    turns = sum(each.turns for each in outcomes)
    faults = [each.with_model for each in outcomes if each.with_model]
    length = sum(len(each["content"]) for request in requests for each in request["messages"])
    print(
        f"Of {len(outcomes)}: {len(outcomes) - len(faults)} right with the answers, "
        f"{sum(not each.without_model for each in outcomes)} by the rules alone, "
        f"{sum(bool(each.with_model and not each.without_model) for each in outcomes)} made worse, "
        f"{sum('booked are' in each for each in faults)} with other bookings than expected.\n"
        f"{len(requests)} requests in {turns} turns ({len(requests) / turns:.0%}), "
        f"of {length // max(len(requests), 1)} characters on average."
    )


def kept(results, answers):
    """The conversations that asked, for a test. By message, they outlast a change of prompt."""
    return [
        case | {"answers": {message_of(each): answers[id_of(each)] for each in requests}}
        for case, outcome, requests in results
        if requests and not outcome.with_model
    ]


async def main(options):
    for name in "requests", "answers":
        (options.folder / name).mkdir(parents=True, exist_ok=True)
    answers, waiting = answers_in(options.folder / "answers"), {}

    def answer(_, request):
        return answers.get(id_of(request), NO_PLAN)

    cases = scoring.cases(options.batch)
    results = [each async for each in played(cases, options.businesses, answer)]
    for case, _, requests in results:
        if first := next((each for each in requests if id_of(each) not in answers), None):
            waiting[id_of(first)] = case["business"], first
    write_requests(options.folder, waiting)
    if waiting:
        return print(f"{len(waiting)} requests wait for an answer in {options.folder / 'sheets'}.")
    report(results)
    if options.keep:
        lines = [json.dumps(each, ensure_ascii=False) + "\n" for each in kept(results, answers)]
        options.keep.write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("batch", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--businesses", type=Path, default=BUSINESSES)
    parser.add_argument("--keep", type=Path, help="write the cases with their answers, as JSONL")
    asyncio.run(main(parser.parse_args()))
