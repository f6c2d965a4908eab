"""The rings of docs/architecture.md, and what importing and opening may cost."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

from tests.support import ROOT

PACKAGE = ROOT / "booking"
PUBLIC = {"booking", "booking.validators", "booking.testing", "booking.toolkit"}
RINGS = {
    "appointments": "appointments",
    "contrib": "contrib",
    "cli": "cli",
    "__main__": "cli",
    **dict.fromkeys(["__init__", "bot", "testing", "toolkit"], "public"),
}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}
TREES = {module: ast.parse(path.read_text("utf-8")) for module, path in MODULES.items()}


def imported_by(module):
    """Our own modules, wherever the import stands: in a function, or under TYPE_CHECKING too."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            yield from (n if n in MODULES else node.module for n in names if node.module in MODULES)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in MODULES)


IMPORTS = {module: set(imported_by(module)) for module in MODULES}


def ring_of(module):
    return RINGS.get([*module.split("."), "__init__"][1], "engine")


def modules_of(ring):
    return [module for module in MODULES if ring_of(module) == ring]


def loaded_by(script):
    script += "\nimport sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split())


def test_imports_form_no_circle():
    assert set(TopologicalSorter(IMPORTS).static_order()) == set(MODULES)


@pytest.mark.parametrize(
    ("ring", "may_use", "or_these"),
    [
        ("engine", {"engine"}, set()),
        ("appointments", {"engine", "appointments"}, {"booking"}),
        ("public", {"engine", "appointments", "public"}, set()),
        ("contrib", {"contrib"}, PUBLIC),
    ],
)
def test_a_ring_imports_only_from_those_inside_it(ring, may_use, or_these):
    pairs = [(module, each) for module in modules_of(ring) for each in IMPORTS[module]]
    assert [(a, b) for a, b in pairs if ring_of(b) not in may_use and b not in or_these] == []


def test_appointments_never_run_the_stages_of_a_turn_themselves():
    stages = "admit apply ask drafts endings hand_off handlers memory pipeline questions saving"
    stages += " understand validate"
    used = {each for module in modules_of("appointments") for each in IMPORTS[module]}
    assert not used & {f"booking.engine.{stage}" for stage in stages.split()}


@pytest.mark.parametrize("ring", ["appointments", "contrib", "cli"])
def test_no_private_name_is_used_from_outside(ring):
    def is_private(name):
        of_a_named_tuple = name in ("_replace", "_asdict", "_fields")
        return name.startswith("_") and not name.endswith("__") and not of_a_named_tuple

    def is_own(owner):
        return ast.unparse(owner) in ("self", "cls", "super()")

    found = []
    for module in modules_of(ring):
        classes = str([each.name for each in TREES[module].body if isinstance(each, ast.ClassDef)])
        for node in ast.walk(TREES[module]):
            if isinstance(node, ast.Attribute) and is_private(node.attr):
                if not is_own(node.value) or (node.attr == "_turn" and "Context" in classes):
                    found.append((module, ast.unparse(node)))
            elif isinstance(node, ast.ImportFrom):
                found += [(module, each.name) for each in node.names if is_private(each.name)]
    assert found == []


def test_the_booking_flow_imports_only_public_names_and_its_own_steps():
    used = IMPORTS["booking.appointments.flows.book"]
    assert {each for each in used if ".appointments.steps." not in each} == {"booking"}


def test_the_core_knows_nothing_of_the_optional_parts():
    for module in modules_of("engine") + modules_of("appointments") + modules_of("public"):
        text = MODULES[module].read_text("utf-8")
        assert not re.search(r"contrib|switchboard|openai|\bllm\b", text, re.I), module


def test_all_sql_on_the_bots_database_is_in_db_or_sql():
    own_index = PACKAGE / "contrib" / "llm" / "documents.py"  # full-text search, in memory
    for path in set(MODULES.values()) - {own_index}:
        if {"db", "sql"}.isdisjoint(path.relative_to(PACKAGE).parts):
            assert not re.search(r"\b(SELECT|INSERT|UPDATE|DELETE) ", path.read_text("utf-8")), path


def test_declaring_a_flow_loads_next_to_nothing():
    loaded = loaded_by("from booking import Flow, Invalid, Step")
    assert "sqlalchemy" not in loaded
    assert len([each for each in loaded if each.startswith("booking")]) <= 6


def test_a_bot_with_no_business_loads_neither_appointments_nor_the_date_reader(sqlite_url):
    loaded = loaded_by(f"""
import asyncio
from booking import Bot, Flow, Step
from booking.toolkit import eager
from booking.validators import choice
async def main():
    flow = Flow("f", ["a", "confirm"], {{"a": Step(choice("Big"), ask="?")}}, triggers=["go"])
    async with Bot({sqlite_url!r}, flows=[flow]) as bot:
        for text in "go", "Friday at 4", "big", "yes":
            await bot.handle("a", text)
asyncio.run(main())""")
    assert "booking.engine.pipeline" in loaded
    assert not loaded & {"booking.appointments", "booking.contrib", "booking.reading.clauses"}


def test_an_ordinary_day_loads_nothing_heavy(sqlite_url, no_tables):
    script = f"""
import asyncio
from booking import Bot, Business
async def main():
    async with Bot({sqlite_url!r}, Business.load("tests/businesses/barber.toml")) as bot:
        for text in "book", "qwfp", "Friday at 4":
            await bot.handle("a", text)
asyncio.run(main())"""
    assert "alembic" in loaded_by(script)  # to create the tables
    heavy = "alembic dateparser asyncpg icalendar starlette uvicorn openai aiogram httpx"
    assert not loaded_by(script) & {*heavy.split(), "booking.contrib"}
