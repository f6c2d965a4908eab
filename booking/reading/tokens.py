"""Text to tokens. Nothing here knows a language."""

import re
import unicodedata
from functools import lru_cache
from itertools import islice

import msgspec

# `\w` leaves out combining marks, without which Hindi or Thai words fall apart.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x3100)) if unicodedata.category(c)[0] == "M")
_LETTERS = rf"[^\W\d_]+(?:[{_MARKS}\u200c\u200d]+[^\W\d_]*)*"
# The one group without a name drops hyphens inside words, and invisible characters.
_TOKEN = re.compile(
    rf"""
      (?P<code> (?:https?://|www\.)\S+ | \w[\w.+-]{{0,40}}+@[a-z][\w-]*\.\w\S*
              | \+\d[\d\ ()-]{{6,}}\d | \d{{1,5}}(?:[-.]\d{{3,4}}){{2,}}(?:-\w)?\b
              | \d{{3}}-\d{{4}}\b | \d(?:[\ ()]{{0,2}}\d){{8,}}(?![\d:]) )
    | (?P<digits> \d+(?::\d+)+ | \d\d?[,;'](?:00|15|30|45)(?![\d:])
                | \d+(?:\ /\ \d+)+ | \d\d?\ :\ \d\d | \d+(?:/\d+)+
                | \d+(?:\.\d+)+ | \d+(?:-\d+){{2,}} | \d+ )
    | (?P<word> {_LETTERS} (?:['’‘´`"]{_LETTERS})* )
    | (?: (?<=\w)-(?=[^\W\d])
                 | [\ufe0f\u200b-\u200f\ufeff\U0001f3fb-\U0001f3ff] )
    | (?P<mark> [\S\n] )
    """,
    re.VERBOSE,
)
_LONGEST = 64  # characters of a token that count
_APOSTROPHES = str.maketrans(dict.fromkeys('’‘´`"', "'"))


class Token(msgspec.Struct):
    """`kind` is "word", "digits", "mark", or "code" for a link or a phone number."""

    text: str
    kind: str
    start: int
    end: int


def tokenize(text: str, most: int | None = None) -> list[Token]:
    return [
        Token(fold(found[0][:_LONGEST]), kind, found.start(), found.end())
        for found in islice(_TOKEN.finditer(text), most)
        if (kind := found.lastgroup)
    ]


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Lower case without accents, since people type neither reliably."""
    letters = unicodedata.normalize("NFKD", text.translate(_APOSTROPHES).casefold())
    return "".join(c for c in letters if not "\u0300" <= c <= "\u036f") or text
