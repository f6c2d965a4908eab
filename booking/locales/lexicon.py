"""A language has one lexicon, its `[words]`. These are the keys that carry what a customer wants.

The keys of the grammar are in `reading/roles.py`, and docs/language.md explains both.
"""

from collections.abc import Mapping
from typing import Any

_MEANINGS = {
    "verbs": "book cancel drop reschedule move list check attend absent late keep talk call_me",
    "nouns": "appointment trade symptom person someone relative",
    "moods": "want propose verify available offer denial supposing recalled because having someday"
    " perhaps",
    "pointers": "mine stand_in this_one other_one all_of_them another instead rather except",
    "verdicts": "therefore as_is amend anymore",
    "offers": "same same_day anyone whichever others other_days",
    "slots": "date time name surname service staff",
    "commands": "give_up stop start_over back repeat help resume skip done",
    "courtesy": "greeting thanks goodbye apology wait get_back reaction",
    "topics": "hours which_days which_services which_staff notice bot",
    "classes": "lesson places_left who_with",
    "of the customer": "back_to_bot erase wrong_number",
    "of a service": "duration price cost describe payment",
    "visits": "as_well beside just usual relatives countable",
    "outbox": "reminders stop_word opt_out opt_in waiting_list leave",
    "limits": "birth recurring finishing harmless",
}
MEANINGS = frozenset(role for roles in _MEANINGS.values() for role in roles.split())

# What a language that is not shipped borrows from English, where its file has no words of its own.
_BORROWED = MEANINGS | {"padding", "title", "doctor", "with"}

# Older files have a `[phrases]` table too. Its keys add to the roles of the same name, or to these.
_FROM_PHRASES = {
    "filler": "padding",
    "ask_for_person": "call_me",
    "wanting": "want",
    "change": "amend",
    "appointment": "other_one",
    "titles": "title",
    "negation": "except",
    "preferring": "prefer",
    "fine_as_it_is": "as_is",
    "one_more": "another",
    "not_cancel": "harmless",
    "not_reschedule": "harmless",
    "refusing": "denial",
    "bare_cancel": "cancel",
    "cancel_it": "cancel",
    "reschedule_it": "move",
    "conjunctions": "conjunction",
    "question_openers": "question_start",
    "larger_numbers": "larger_number",
}
_KEPT_FROM_PHRASES = _BORROWED | {"doubt", "and", "is", "plain_yes", "common"}


def borrowed_from(english: Mapping[str, Any]) -> dict[str, Any]:
    return {role: phrases for role, phrases in english.items() if role in _BORROWED}


def with_phrases(words: Mapping[str, Any], phrases: Mapping[str, list[str]]) -> dict[str, Any]:
    """The lexicon, with a file's `[phrases]` folded into it."""
    merged = dict(words)
    for key, texts in phrases.items():
        if key == "numbers" and "number" not in merged:
            merged["number"] = {str(number): [text] for number, text in enumerate(texts[:60])}
        if key not in _FROM_PHRASES and key not in _KEPT_FROM_PHRASES:
            continue
        role = _FROM_PHRASES.get(key, key)
        known = merged.get(role, [])
        added = " ".join(texts).split() if key == "filler" else texts
        if isinstance(known, list):  # anything else is refused, by name, when it is compiled
            merged[role] = [*known, *added]
    return merged
