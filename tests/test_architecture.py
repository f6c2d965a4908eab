"""The layers of docs/architecture.md, and what importing and opening may cost."""

import ast
import re
import subprocess
import sys

import booking
from tests.support import ROOT

PACKAGE = ROOT / "booking"
LAYERS = [
    "__main__ cli",
    "contrib testing",
    "__init__",
    "bot definitions",
    "dispatch rethinking routing commands asides",
    "intents",
    "handling flow steps questions summary validators context drafts saving incoming",
    "schedule",
    "reading replies business db",
    "mentions locales files phrases text errors",
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer.split()}


def imports(node):
    """What is imported at run time, as dotted names."""
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    if isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    for child in ast.iter_child_nodes(node):
        yield from imports(child)


def own_imports():
    for path in PACKAGE.rglob("*.py"):
        for name in imports(ast.parse(path.read_text("utf-8"))):
            if name.startswith("booking."):
                target = name.split(".")[1]
                source = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
                yield source, "__init__" if target in booking.__all__ else target


def test_imports_run_one_way():
    assert [(a, b) for a, b in own_imports() if DEPTH[b] < DEPTH[a]] == []


def test_contrib_stands_on_the_public_api():
    used = {target for source, target in own_imports() if source == "contrib"}
    assert used <= {"__init__", "contrib", "validators", "phrases", "text", "files"}


def test_the_core_knows_nothing_of_the_optional_parts():
    outside = {"cli", "contrib"}
    for path in PACKAGE.rglob("*.py"):
        if path.relative_to(PACKAGE).parts[0] not in outside:
            assert not re.search(
                r"contrib|switchboard|openai|\bllm\b", path.read_text("utf-8"), re.I
            ), path


def test_all_sql_on_the_bots_database_is_in_db():
    own_index = PACKAGE / "contrib" / "llm" / "documents.py"  # full-text search, in memory
    for path in PACKAGE.rglob("*.py"):
        if "db" not in path.relative_to(PACKAGE).parts and path != own_index:
            assert not re.search(r"\b(SELECT|INSERT|UPDATE|DELETE) ", path.read_text("utf-8")), path


def test_an_ordinary_day_loads_nothing_heavy(sqlite_url):
    script = f"""
import asyncio, sys
from booking import Bot, Business
async def main():
    async with Bot({sqlite_url!r}, Business.load("tests/businesses/barber.toml")) as bot:
        for text in "book", "qwfp", "Friday at 4":
            await bot.handle("a", text)
asyncio.run(main())
print(*sys.modules)"""

    def loaded():
        return set(
            subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
        )

    assert "alembic" in loaded()  # to create the tables
    heavy = "alembic dateparser asyncpg icalendar starlette uvicorn openai aiogram httpx"
    assert not loaded() & {*heavy.split(), "booking.contrib"}
