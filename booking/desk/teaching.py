"""Answers that the desk teaches the bot. They are read when needed, so every worker has them."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from booking.db import inbox as sql
from booking.desk.base import DeskPart
from booking.errors import BookingError
from booking.locales import Language
from booking.text import MAX_TEXT_LENGTH, checked_id, storable, words

MOST_ANSWERS = 200
_LONGEST_QUESTIONS = 1000
_ENDING = re.compile(r"(?<=...)(ing|e?s|e|n)$")  # so that "parking" is "park", "aceptan" "acepta"


@dataclass(frozen=True)
class Taught:
    id: str
    questions: list[str]
    answer: str


class Teaching(DeskPart):
    async def teach(
        self, questions: str | Sequence[str], answer: str, *, answer_id: str | None = None
    ) -> Taught:
        """Add an answer to these questions, or replace the one with `answer_id`."""
        text = storable(questions if isinstance(questions, str) else "\n".join(questions))
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        if not answer.strip() or len(answer) > MAX_TEXT_LENGTH or len(text) > _LONGEST_QUESTIONS:
            limits = f"{MAX_TEXT_LENGTH} characters, and its questions {_LONGEST_QUESTIONS}"
            raise BookingError(f"An answer needs a text. It may have {limits}.", reason="length")
        if not lines or not all(_key_words(line, self._settings.language) for line in lines):
            problem = "Each question needs a word that says what it is about."
            raise BookingError(problem, reason="vague")
        id = secrets.token_hex(8) if answer_id is None else checked_id(answer_id, "answer_id")
        if sum(each.id != id for each in await self.taught()) >= MOST_ANSWERS:
            problem = f"There are {MOST_ANSWERS} answers. Remove one."
            raise BookingError(problem, reason="most_answers")
        new = Taught(id, lines, storable(answer.strip()))
        await self._run(sql.TEACH, id=new.id, questions="\n".join(lines), answer=new.answer)
        return new

    async def unteach(self, answer_id: str) -> None:
        await self._run(sql.UNTEACH, id=checked_id(answer_id, "answer_id"))

    async def taught(self) -> list[Taught]:
        rows = await self._run(sql.TAUGHT)
        return [Taught(row["id"], row["questions"].splitlines(), row["answer"]) for row in rows]

    async def taught_answer(self, text: str) -> str | None:
        return best_answer(await self.taught(), text, self._settings.language)


def best_answer(taught: Sequence[Taught], text: str, language: Language) -> str | None:
    """The text has all of a question's key words, or at least half of them and no others."""
    said, best, most = _key_words(text, language), None, (0, 0)
    for each in taught:
        for question in each.questions:
            asked = _of_a_question(question, language)
            fit = len(asked & said), -len(asked - said)
            if fit > most and (asked <= said or (said < asked and 2 * len(said) >= len(asked))):
                best, most = each.answer, fit
    return best


def _key_words(text: str, language: Language) -> set[str]:
    small = language.padding.union(words(" ".join(language.words.get("asking", ()))))
    return {_ENDING.sub("", word) for word in words(text) if word not in small}


_of_a_question = lru_cache(maxsize=2048)(_key_words)  # every text is held against each of them
