"""The manual. Every page's code blocks run in order, and then what they define is put to use."""

import ast
import asyncio
import importlib
import inspect
import json
import os
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import AsyncExitStack
from datetime import date, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
from starlette.testclient import TestClient

import booking.contrib
from booking import BOOK, SLOT_ORDER, Business, Flow
from booking.reading.roles import LISTS, TABLES
from booking.testing import Chat
from tests.llm.standin import StandIn
from tests.support import BUSINESSES, ROOT, START, bot_on, business, sql, tell, unavailable

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
# A shell block that holds one of these is checked, but not run.
NOT_RUN = {
    "python3 -m venv": "installs from the network",
    "/etc/": "needs root",
    "systemctl": "needs root",
    "booking score": "plays 180 conversations against a model",
    "python -m tests.": "takes minutes",
}


def all_blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.S | re.M)


def blocks(page, language):
    return [code for kind, code in all_blocks(page) if kind == language]


def defined_by(page):
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    return names


def run_python(folder, *arguments, **options):
    return subprocess.check_output([sys.executable, *arguments], cwd=folder, text=True, **options)


def check_shell(code):
    """Its syntax is valid, and the commands and options that it names exist."""
    subprocess.run(["bash", "-n"], input=code, text=True, check=True)
    for command, rest in re.findall(
        r"(?:^|bin/|python -m )(booking [a-z]+|tests\S+)(.*)", code, re.M
    ):
        known = run_python(ROOT, "-m", *command.split(), "--help").split()
        assert set(re.findall(r"--[\w-]+", rest)) <= set(known), command


class Follower:
    """Follows one page in the current folder. Each method runs the blocks of its language."""

    def __init__(self, opened):
        self.opened, self.names, self.keys, self.address = opened, {}, {}, None

    async def python(self, code):
        """As in a notebook: blocks share their names, and may await."""
        if (ollama := "http://127.0.0.1:11434/v1") in code:
            endpoint = await self.opened.enter_async_context(StandIn().serving())
            endpoint.plans({"start": "book"})
            code = code.replace(ollama, endpoint.url)
        compiled = compile(code, "<manual>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if compiled.co_flags & inspect.CO_COROUTINE:
            await eval(compiled, self.names)
        else:
            await asyncio.to_thread(exec, compiled, self.names)  # it may call asyncio.run

    async def sql(self, code):
        assert await sql("sqlite:///booking.db", code.splitlines()[0])

    async def toml(self, code):
        """A block that begins with a file's name is that file. Others are of the business file."""
        if named := re.match(r"# (\w+\.toml)\n", code):
            Path(named[1]).write_text(code, "utf-8")
        else:
            for key, value in tomllib.loads(code).items():
                self.keys[key] = (
                    self.keys.get(key, []) + value if isinstance(value, list) else value
                )
            async with bot_on("sqlite:///:memory:", business(**self.keys)):
                pass

    async def sh(self, code):
        for extras in re.findall(r'"\.\[(.*?)\]"', code):
            assert set(extras.split(",")) <= set(PROJECT["optional-dependencies"])
        if any(fragment in code for fragment in NOT_RUN):
            return check_shell(code)
        for line in code.replace("\\\n", "").splitlines():
            if line.startswith("booking serve"):
                await self._serve(shlex.split(line, comments=True))
            elif not line.startswith("pip install"):  # the test extra has them all
                await self._command(line)

    async def console(self, code):
        """A command, what is typed after "> ", and lines that it prints."""
        command, *lines = code.splitlines()
        typed = "\n".join(line[2:] for line in lines if line.startswith("> "))
        printed = await self._command(command.removeprefix("$ "), typed)
        assert {line for line in lines if not line.startswith("> ")} <= set(printed.splitlines())

    async def text(self, code):
        """A chat with the demo. Its days depend on the clock, and "..." is anything."""
        typed = "\n".join(re.findall(r"^> (.*)", code, re.M))
        printed = await self._command("booking chat --db demo.db", typed)
        for line in re.findall(r"^[^>\n].*", code, re.M):
            parts = re.split(r"\w+day \d+ \w+| \.\.\. ", line)
            assert re.search(".*".join(map(re.escape, parts)), printed, re.S), line

    async def _command(self, line, typed=""):
        if not shutil.which(program := line.split()[0]):
            unavailable(f"No {program} on PATH.")
        if program == "curl":
            line = line.replace("http://127.0.0.1:8000/", f"--fail --noproxy '*' {self.address}")
        options = {"shell": True, "input": typed, "text": True}
        return await asyncio.to_thread(subprocess.check_output, line, **options)

    async def _serve(self, command):
        server = subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True)
        self.opened.enter_context(server)
        self.opened.callback(server.terminate)
        self.address = re.search(r"http://\S+", server.stdout.readline())[0]


@pytest.fixture
def readers_folder(page, request, tmp_path, monkeypatch):
    """What the pages take for granted. The README's added slot is taken out again afterwards."""
    for name in "barber.toml", "business.toml":
        shutil.copy(BUSINESSES / "barber.toml", tmp_path / name)
    shutil.copytree(ROOT / "docs/examples", tmp_path / "docs/examples")
    (tmp_path / "knowledge").mkdir()
    (tmp_path / "knowledge/cuts.md").write_text("A fringe trim takes ten minutes.")
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):  # or the commands would use a developer's own database
        if name.startswith(("BOOKING_", "TELEGRAM_", "WHATSAPP_")) and "_TEST_" not in name:
            monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("ALEMBIC_CONFIG", str(ROOT / "pyproject.toml"))
    monkeypatch.setenv("BOOKING_API_TOKEN", "a-token-for-the-manual")
    if "$DATABASE_URL" in page.read_text("utf-8"):
        monkeypatch.setenv("DATABASE_URL", request.getfixturevalue("postgres_url"))
    order, steps = list(SLOT_ORDER), dict(BOOK.steps)
    yield
    SLOT_ORDER[:] = order
    BOOK.steps.clear()
    BOOK.steps.update(steps)


@pytest.mark.parametrize("page", [*filter(all_blocks, PAGES)], ids=lambda page: page.name)
async def test_every_block_runs(page, readers_folder):
    async with AsyncExitStack() as opened:
        follower = Follower(opened)
        for language, code in all_blocks(page):
            assert hasattr(follower, language), f"Nothing runs a block of {language!r}."
            await getattr(follower, language)(code)


async def test_the_three_uses(url, tmp_path):
    run_python(tmp_path, "-m", "booking", "init", "barber.toml")
    call, add_slot, _ = blocks("README.md", "python")
    # The example runs on the real clock, and today's 4pm may have passed.
    day = "Wednesday" if datetime.now(business().zone).weekday() == 1 else "Tuesday"
    call = call.replace("sqlite:///booking.db", url).replace("Tuesday", day)
    assert "Robin Hale\nShall I book it?" in run_python(tmp_path, "-c", call)

    ((stored,),) = await sql(url, blocks("README.md", "sql")[0].splitlines()[0])
    slots = json.loads(stored)
    assert f"{date.fromisoformat(slots.pop('date')):%A}" == day
    assert slots == {"time": "16:00", "name": "Robin Hale"}

    chat = f"{add_slot}\nfrom booking.cli import main\nmain()"
    arguments = "chat", "--db", url, "--business", "barber.toml", "--customer", "+447700900123"
    said = run_python(tmp_path, "-c", chat, *arguments, input="yes\nab-12\nab 12 mar\nyes\n")
    assert re.search("number plate.*letters and digits.*Plate: AB 12 MAR.*booked", said, re.DOTALL)
    ((details,),) = await sql(url, "SELECT details FROM appointments")
    assert json.loads(details) == {"plate": "AB 12 MAR"}


async def test_the_readmes_diary(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    await sql(url := "sqlite:///clinic.db", "CREATE TABLE visits (start TEXT UNIQUE, name TEXT)")
    exec(blocks("README.md", "python")[2], page := {})
    page["bot"].clock = lambda: START.replace(tzinfo=business().zone)
    async with page["bot"] as bot:
        for customer in "ab":
            await tell(bot, customer, "Tuesday at 4", "Robin Hale", "yes")
    await page["engine"].dispose()
    assert await sql(url, "SELECT * FROM visits") == [("2026-12-29T16:00:00+00:00", "Robin Hale")]


async def test_the_flows_page(sqlite_url, monkeypatch):
    monkeypatch.chdir(BUSINESSES)
    page = defined_by("docs/flows.md")
    await page["test_an_exchange_asks_for_a_size"]()
    async with bot_on(sqlite_url, flows=[page["INVOICED"]]) as bot:
        await sql(sqlite_url, "CREATE TABLE invoices (appointment INTEGER)")
        await tell(bot, "a", "book 5 January, I'm Robin Hale")
        made = (
            await tell(bot, "a", "4pm", "and one for my son too", "Sam Oduya", "yes")
        ).appointments
    assert [each.name for each in made] == ["Robin Hale", "Sam Oduya"]
    assert await sql(sqlite_url, "SELECT * FROM invoices") == [(each.id,) for each in made]


async def test_the_flows_pages_first_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = defined_by("docs/flows.md")
    async with page["bot"]:
        for text in "Return K4821: an exchange, size M, on Thursday", "actually a refund":
            reply = await page["on_message"]("a", text, text)
    assert re.search("K4821.*Refund.*Thursday", reply.text, re.S) and "Size" not in reply.text


async def test_the_flows_pages_step_stops_after_three_wrong_codes():
    flow = Flow("enter", ["code"], {"code": defined_by("docs/flows.md")["CODE"]}, triggers=["open"])
    chat = Chat(now=START, flows=[flow], timezone="UTC")
    await chat.play(["open", "1111"])
    await chat.say("2222", says="Wrong code")
    await chat.say("3333", says="Please ring us", intent="")


async def test_the_diary_pages_doctor_is_asked_first(sqlite_url):
    diary = SimpleNamespace(free=lambda ctx, start, end: [], book=lambda ctx, start: 1)
    flows = [defined_by("docs/diary.md")["CLINIC"]]
    settings = {"calendar": diary, "timezone": "UTC", "flows": flows}
    async with booking.Bot(sqlite_url, **settings) as bot, bot.turn("a", "") as ctx:
        assert "Dr Vega or Dr Soto" in (await ctx.start("book")).reply.text


def test_the_repair_example_runs_as_a_script(tmp_path):
    script, shop = ROOT / "docs/examples/repair.py", BUSINESSES / "barber.toml"
    assert "under warranty" in run_python(tmp_path, script, shop, input="repair\nphone\n")


async def test_the_dispatcher_page(sqlite_url):
    always = business(hours={"daily": "0-24"}, closed=[])
    async with defined_by("docs/dispatcher.md")["make_bot"](sqlite_url, always) as bot:
        assert "members" in (await tell(bot, "+1", "book")).reply.text
        assert "by name" in (await tell(bot, "+44", "book tomorrow at 4pm", "why?")).reply.text
        assert "Dogs" in (await tell(bot, "+44", "can my dog come?")).reply.text


async def test_the_dispatcher_pages_acts(chat):
    talk = chat(gates=[defined_by("docs/dispatcher.md")["the_usual"]])
    await talk.say("The usual", slots={"date": "2026-12-29", "time": "16:00"})


async def test_the_dispatcher_pages_own_dispatcher(sqlite_url):
    dispatch = defined_by("docs/dispatcher.md")["dispatch"]
    texts = ["hello", "book Tuesday at 4pm", "Robin Hale", "yes", "cancel it", "yes"]
    async with bot_on(sqlite_url) as bot:
        results = [await dispatch(bot, "a", text, f"m{n}") for n, text in enumerate(texts)]
        again = await dispatch(bot, "a", "yes", "m3")
    assert "Which day" in results[0].reply.text
    assert [each.appointment.status for each in results[3::2]] == ["booked", "cancelled"]
    assert again.duplicate and again.reply == results[3].reply


async def test_the_least_language_file_books(tmp_path):
    least, named = blocks("docs/language.md", "toml")
    (tmp_path / "pt.toml").write_text(least, "utf-8")
    shop = (BUSINESSES / "barber.toml").read_text("utf-8").replace('locale = "en-GB"', named)
    (tmp_path / "shop.toml").write_text(shop, "utf-8")
    chat = Chat(Business.load(tmp_path / "shop.toml"), now=START)
    await chat.play(["marcar depois de amanhã às 16h", "João"])
    await chat.say("sim, obrigado", booked=["2026-12-30 16:00 João"])


def test_the_language_page_names_every_key():
    page = (ROOT / "docs/language.md").read_text("utf-8")
    english = tomllib.loads((ROOT / "booking/locales/en.toml").read_text("utf-8"))
    keys = {*LISTS, *TABLES, *english["formats"], *english["places"]}
    assert {key for key in keys if f"`{key}`" not in page} == set()


async def test_the_desk_page(sqlite_url):
    page, sent = defined_by("docs/desk.md"), []

    async def send(customer, text):
        sent.append(customer)

    async with bot_on(sqlite_url) as bot:
        made = await page["book_first_free"](bot, date(2026, 12, 29), "Ana", "call-1")
        await bot.desk.send("a", "Hello")
        await page["deliver"](bot, send)
    assert (f"{made.starts_at:%F %R}", made.name, sent) == ("2026-12-29 09:00", "Ana", ["a"])


def test_the_web_pages_app(tmp_path, monkeypatch):
    shutil.copy(BUSINESSES / "barber.toml", tmp_path / "business.toml")
    monkeypatch.chdir(tmp_path)
    with TestClient(defined_by("docs/web.md")["app"]) as client:
        assert client.get("/book/health").json() == {"status": "ok"}


async def test_the_calendars_page(sqlite_url):
    keys = tomllib.loads(blocks("docs/calendars.md", "toml")[0])
    start, end = datetime(2027, 1, 5), datetime(2027, 1, 6)
    async with bot_on(sqlite_url, business(**keys)) as bot:
        away = SimpleNamespace(start=start, end=end, person="Jess")
        await defined_by("docs/calendars.md")["copy_the_rota"](bot, [away])
        assert await bot.desk.free_times(start.date()) == []


async def test_the_business_page(tmp_path):
    (tmp_path / "shop.toml").write_text("\n".join(blocks("docs/business.md", "toml")), "utf-8")
    chat = Chat(Business.load(tmp_path / "shop.toml"), now=START)
    await chat.play(["limpieza mañana a las 10", "Ana"])
    said = ["martes 29 de diciembre at 10:00, Ana. We are at 12 Juniper Street"]
    await chat.say("sí", says=said, booked=["2026-12-29 10:00 Ana"])


def test_the_reference_names_everything_public():
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    contrib = [f"booking.contrib.{m.name}" for m in pkgutil.iter_modules(booking.contrib.__path__)]
    for module in "booking", "booking.validators", "booking.testing", *contrib:
        for name in getattr(importlib.import_module(module), "__all__", ()):
            assert f"`{name}`" in reference, f"{module}.{name}"


def test_the_readme_lists_every_page_and_the_source_names_no_other():
    pages = {f"docs/{page.name}" for page in PAGES[1:]}
    assert set(re.findall(r"\((docs/[\w-]+\.md)\)", PAGES[0].read_text("utf-8"))) == pages
    for file in *(ROOT / "booking").rglob("*.py"), *(ROOT / "booking").rglob("*.toml"):
        assert set(re.findall(r"docs/[\w-]+\.md", file.read_text("utf-8"))) <= pages, file


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
