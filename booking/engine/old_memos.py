"""The `memo` column as earlier releases stored it, when the built-in steps' notes were fields."""

from typing import Any

VERSION = 3
_PROGRESS = ("shown", "beside", "clash", "kept_time", "missed")


def upgraded(memo: dict[str, Any]) -> dict[str, Any]:
    if not memo or memo.get("v") == VERSION:
        return memo
    draft, paused = memo.get("draft", {}), memo.get("paused", {})
    if "v" not in memo:
        draft = _to_version_2(memo.get("notes", {}))
        paused = {flow: _to_version_2(each) for flow, each in paused.items()}
    paused = {flow: _to_version_3(each) for flow, each in paused.items()}
    return memo | {"draft": _to_version_3(draft), "paused": paused, "notes": {}}


def _to_version_2(notes: dict[str, Any]) -> dict[str, Any]:
    clocks = {key: [f"{at}:00" for at in notes.get(key, ())] for key in ("window", "open")}
    wishes = {"window": clocks["window"] or None, "hours": clocks["open"]}
    question = {
        "slot": notes.get("asked"),
        "at": notes.get("asked_at", 0),
        "options": notes.get("options", []),
    }
    return notes | {
        "question": question if question["slot"] else None,
        "checked": notes.get("slots"),
        "wishes": wishes | {"period": notes.get("days")},
    }


def _to_version_3(draft: dict[str, Any]) -> dict[str, Any]:
    notes = {
        "Wishes": draft.get("wishes"),
        "Progress": {key: draft[key] for key in _PROGRESS if key in draft},
        "Collected": draft.get("items") and {"items": draft["items"]},
    }
    return draft | {"notes": notes}
