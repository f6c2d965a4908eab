"""The documentation's examples, run as they are written."""

import importlib
import json
import pkgutil
import re
import subprocess
import sys
import tomllib
from datetime import date, datetime
from types import SimpleNamespace

import pytest

import booking.contrib
from booking import Business
from booking.reading.roles import LISTS, TABLES
from booking.testing import Chat
from tests.support import BUSINESSES, ROOT, START, bot_on, business, sql, tell

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def defined_by(page):
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    return names


def run_python(folder, *arguments, **options):
    return subprocess.check_output([sys.executable, *arguments], cwd=folder, text=True, **options)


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
    assert re.search("number plate.*Letters and digits.*Plate: AB 12 MAR.*booked", said, re.DOTALL)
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


async def test_the_diary_pages_doctor_is_asked_first(sqlite_url):
    page = defined_by("docs/diary.md")
    settings = {"calendar": page["Diary"](), "timezone": "UTC", "flows": [page["CLINIC"]]}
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
    named, least = blocks("docs/language.md", "toml")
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


async def test_the_outbox_page(sqlite_url):
    sent = []

    async def send(customer, text):
        sent.append(customer)

    async with bot_on(sqlite_url) as bot:
        await bot.desk.send("a", "Hello")
        await defined_by("docs/outbox.md")["deliver"](bot, send)
    assert sent == ["a"]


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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_the_page(page):
    assert page == PAGES[0] or f"(docs/{page.name})" in PAGES[0].read_text("utf-8")
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
