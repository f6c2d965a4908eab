"""A provider that searches a folder of text documents, with SQLite's full-text index."""

import re
import sqlite3
import weakref
from collections import defaultdict
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from textwrap import wrap

from booking import BookingError
from booking.toolkit import words

_LONGEST_PASSAGE, _MOST_TERMS = 800, 32
_SAYS_LITTLE = frozenset(
    words(
        "a about am an and any are as at be by can could did do does for from get got had has have "
        "hello hi how i if im in is it its me much my no not of on or our please should so some "
        "that the there they this to us was we what whats when where which who why will with "
        "would you your al algo como con cual cuando cuanto de del donde el en es esta favor hay "
        "hola la las le lo los mi o para por puede pueden puedo que quien se si son su sus tiene "
        "tienen tu un una y"
    )
)


class Documents:
    """Reads the .txt and .md files under `folder`, once. Answers with the best paragraphs."""

    def __init__(self, folder: str | PathLike[str], *, limit: int = 2) -> None:
        if not isinstance(limit, int) or limit < 1:
            raise BookingError("limit must be a number of paragraphs, at least 1.")
        paths = sorted(p for p in Path(folder).rglob("*") if p.suffix.lower() in (".txt", ".md"))
        passages = [passage for path in paths if path.is_file() for passage in _passages(path)]
        if not passages:
            raise BookingError(f"{folder}: no .txt or .md file with text in it. Check the path.")
        self._passages, self._limit = passages, limit
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._index.close)
        self._index.execute("CREATE VIRTUAL TABLE passages USING fts5(text, tokenize = porter)")
        rows = [(number, " ".join(words(text))) for number, text in enumerate(passages)]
        self._index.executemany("INSERT INTO passages (rowid, text) VALUES (?, ?)", rows)

    async def __call__(self, question: str) -> str | None:
        terms = [word for word in dict.fromkeys(words(question)) if word not in _SAYS_LITTLE]
        ranks: defaultdict[int, list[float]] = defaultdict(list)
        for term in terms[:_MOST_TERMS]:
            query = "SELECT rowid, rank FROM passages WHERE passages MATCH ?"
            for number, rank in self._index.execute(query, [f'"{term}"']):
                ranks[number].append(rank)  # BM25, and the lower the better
        # One word in common with a long question is chance.
        enough = [number for number in ranks if len(ranks[number]) >= min(2, len(terms) / 3)]
        best = sorted(enough, key=lambda number: sum(ranks[number]))[: self._limit]
        return "\n\n".join(self._passages[number] for number in best) or None


def _passages(path: Path) -> Iterator[str]:
    """Paragraphs, each under its Markdown heading."""
    try:
        text = path.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise BookingError(f"{path}: cannot be read as UTF-8 text ({error}).") from None
    heading = ""
    for block in filter(None, re.split(r"\n\s*\n|^(#+ .*)$", text, flags=re.MULTILINE)):
        if re.match(r"#+ ", block):
            heading = f"{block.strip('# ')}: "
        else:
            yield from (heading + part for part in wrap(block.strip(), _LONGEST_PASSAGE))
