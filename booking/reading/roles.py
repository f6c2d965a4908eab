"""The keys of `[words]`. docs/language.md says what each means; all are optional."""

from collections.abc import Container

from booking.locales.lexicon import MEANINGS

# Tables from a value to its phrases, with the values allowed. None: a span, as "12:00-17:59".
TABLES: dict[str, Container[int | str] | None] = {
    "number": range(60),
    "ordinal": range(1, 32),
    "weekday": range(1, 8),
    "month": range(1, 13),
    "holiday": range(101, 1232),
    "relative_day": range(-31, 32),
    "relative_week": range(-4, 5),
    "relative_weekend": range(-4, 5),
    "relative_month": range(-12, 13),
    "which": ("this", "next", "last"),
    "which_after": ("next", "last"),
    "weeks_on": range(1, 5),
    "stretch": ("start", "middle", "end"),
    "unit": ("minute", "hour", "day", "week", "fortnight", "month", "year"),
    "named_hour": range(24),
    "fraction": range(1, 60),
    "meridiem": None,
    "part_of_day": None,
    "wish": ("earliest", "latest", "earlier", "later"),
    "position": range(-2, 10),
    "short_for": (),  # any word
    "sounds": (),
    "synonyms": (),
    "needs": (),  # what a service may be called
    "zone": (),  # one IANA name, or several with spaces between
    "zone_code": (),
}

_GRAMMAR = {
    "numbers": "tens_joint ordinal_suffix one counted label street ambiguous idiom larger_number",
    "counts": "how_many",
    "dates": "article of on in_month within hence ago counted_from last coming few",
    "shifts": "shift_after shift_before defer advance following next_one",
    "times": "at near oclock hour_mark past to_hour plus minus half_past",
    "links": "or and to from between after before onwards at_latest time_off free occupied",
    "changes": "negation ruled_out negated_verb change prefer than",
    "answers": "yes ok go_ahead no enough doubt contrast request polite filler closing "
    "demonstrative plain_yes condition",
    "questions": "question question_start wondering particulars topic contact terms option "
    "what_about money lasting asking",
    "tone": "regret bygone thanks_for praise complaint emergency",
    "limits": "until since once deadline",
    "visits": "followed_by beforehand myself you both party_of",
    "zones": "zone_before zone_after located my_time your_time travelling",
    "clauses": "conjunction opener binder padding is",
    "names": "name_intro name_hint name_cue name_for name_lead name_outro given_name name_part "
    "command common title doctor with",
}
LISTS = frozenset(role for roles in _GRAMMAR.values() for role in roles.split()) | MEANINGS

# These tag a clause wherever they stand, even inside a longer phrase.
_MARKERS = {
    "subject": "topic contact terms appointment cost describe payment which_days particulars",
    "tone": "plain_yes thanks thanks_for regret bygone praise complaint emergency",
    "requests": "what_about wrong_number once code places_left lesson who_with money lasting",
    "people": "with myself you relative",
    "visits": "as_well beside beforehand just usual",
    "days and times": "or ordinal next_one part_of_day until time_off occupied advance deadline",
}
MARKERS = frozenset(role for roles in _MARKERS.values() for role in roles.split())

# The same in every language.
PUNCTUATION = {
    "pause": [*",.;:!?¿¡…()-–—*\"'“”«»\n，。！？、؟"],
    "full_stop": [*".;!?…\n。！？؟"],
    "comma": [","],
    "dot": ["."],
    "dash": ["-", "–", "—"],
    "slash": ["/"],
    "query": ["?", "¿", "？", "؟"],
    "label": ["$", "£", "€", "#"],
    "counted": ["%", "€", "$"],
    "option": ["#"],
    "at": ["@"],
    "yes": ["👍", "👌", "✅", "✔", "☑", "🆗", "💯"],
    "no": ["👎", "❌", "🚫", "✖"],
    "doubt": [*"🤔😕🤷😬🙄😐😑😒🤨❓❔⏳✋🛑⛔🙅😡😠🤦"],
    "polite": [*"🙂😊😀😃😄😁☺🙏❤🥰😍🤗🙌🎉👏", ":)", ":-)", ":d"],
    "thanks": [*"🙏❤🥰😍🤗🙌👏"],
    "greeting": ["👋"],
}
