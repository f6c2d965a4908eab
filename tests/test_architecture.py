"""The layers of docs/architecture.md, and what importing and opening may cost."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter

from tests.support import ROOT

PACKAGE = ROOT / "booking"
LAYERS = [
    "__main__",
    "cli",
    "contrib",
    "testing",
    "__init__ toolkit",
    "bot",
    "intents",
    "validators",
    "context",
    "dialogue",
    "schedule",
    "reading business replies flow",
    "db locales",
    "files text",
    "errors",
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer.split()}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


def imported_by(module):
    """Our own modules, wherever the import stands: in a function, or under TYPE_CHECKING too."""
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            yield from (n if n in MODULES else node.module for n in names if node.module in MODULES)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in MODULES)


IMPORTS = {module: set(imported_by(module)) for module in MODULES}


def layer_of(module):
    return [*module.split("."), "__init__"][1]


def test_imports_form_no_circle():
    assert set(TopologicalSorter(IMPORTS).static_order()) == set(MODULES)


def test_imports_run_down_the_layers():
    pairs = {(layer_of(a), layer_of(b)) for a, imported in IMPORTS.items() for b in imported}
    assert [(a, b) for a, b in pairs if a != b and DEPTH[b] <= DEPTH[a]] == []


def test_interpreting_reaches_no_database():
    reached, waiting = set(), ["booking.appointments.rules", "booking.engine.admit"]
    while waiting:
        reached.add(module := waiting.pop())
        waiting += IMPORTS[module] - reached
    assert not {"booking.db.database", "booking.engine.turn"} & reached


def test_contrib_stands_on_the_public_api():
    used = {b for a, imported in IMPORTS.items() if layer_of(a) == "contrib" for b in imported}
    outside = {each for each in used if layer_of(each) != "contrib"}
    assert outside <= {"booking", "booking.validators", "booking.testing", "booking.toolkit"}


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


def test_an_ordinary_day_loads_nothing_heavy(sqlite_url, no_tables):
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
