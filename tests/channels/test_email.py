"""The email channel, against a real SMTP server on loopback."""

import shutil
import ssl
import subprocess
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import pytest
from icalendar import Calendar

from booking import BookingError, TryAgain
from booking.contrib.businesses import Switchboard
from booking.contrib.channels.email import Email, Settings, channel
from booking.contrib.channels.email.addresses import A_DAY
from tests.channels.mail_server import PASSWORD, USER, mail_server, text_of
from tests.channels.support import EXAMPLES, failing, failures
from tests.support import bot_on, business, sql, unavailable

ROBIN, SENDER = "robin@example.com", "desk@example.org"
ASKING = [{"slot": "contact", "ask": "What is your email address?", "kind": "email"}]
THURSDAY = datetime(2026, 12, 31, 9)


@pytest.fixture
async def mail():
    async with mail_server() as mailbox:
        yield mailbox


@pytest.fixture
def opened(sqlite_url, mail, clock):
    @asynccontextmanager
    async def open_channel(url=sqlite_url, shop="barber", page_url="", **settings):
        settings = {"host": "127.0.0.1", "sender": SENDER, "port": mail.port} | settings
        async with bot_on(url, shop, clock=clock) as bot:
            yield Email(bot, Settings(**settings), page_url=page_url)

    return open_channel


@pytest.fixture
async def email(opened):
    async with opened() as email:
        yield email


async def book(email, address=ROBIN, *, name="Robin", customer="web:a", start=THURSDAY):
    details = {"email": address} if address else {}
    return await email.bot.desk.book(
        start, name, customer_id=customer, details=details, notify=False
    )


async def write(email, text="Hello", customer="web:a"):
    await email.bot.desk.send(customer, text)
    await email.deliver()


def event_in(letter):
    [attachment] = letter.iter_attachments()
    assert attachment.get_content_type() == "text/calendar"
    calendar = Calendar.from_ical(attachment.get_content())
    [event] = calendar.walk("VEVENT")
    method = {"CONFIRMED": "REQUEST", "CANCELLED": "CANCEL"}[event["STATUS"]]
    assert calendar["METHOD"] == attachment.get_param("method") == method
    assert "X-WR-CALNAME" not in calendar
    assert (event["ORGANIZER"], event["ATTENDEE"]) == (f"mailto:{SENDER}", f"mailto:{letter['To']}")
    return event


async def test_changes_by_chat_carry_one_event_that_updates_in_place(url, opened, mail):
    async with opened(url) as email:
        await book(email)
        for texts in ["move it to Wednesday at 11", "yes", "thanks"], ["cancel it", "yes"]:
            for text in texts:
                await email.bot.handle("web:a", text, deliver="receipts")
            await email.deliver()
    moved, cancelled = mail.letters
    assert "has changed" in moved["Subject"] and "is cancelled" in cancelled["Subject"]
    assert "Wednesday 30 December at 11:00 am" in text_of(moved)
    before, after = event_in(moved), event_in(cancelled)
    assert before.start == datetime(2026, 12, 30, 11, tzinfo=UTC)
    assert before["UID"] == after["UID"] and before["SEQUENCE"] < after["SEQUENCE"]
    assert (before["STATUS"], after["STATUS"]) == ("CONFIRMED", "CANCELLED")


async def test_a_visits_email_has_all_of_its_parts(opened, mail):
    async with opened(shop=business(questions=ASKING)) as email:
        booking = "book Thursday at 9 for me and my son", "Robin Hale", "Leo Hale", ROBIN, "yes"
        for texts in booking, ["cancel my appointment", "yes"]:
            for text in texts:
                await email.bot.handle("web:a", text, deliver="receipts")
            await email.deliver()
    methods = [[part.get_param("method") for part in e.iter_attachments()] for e in mail.letters]
    assert methods == [["REQUEST"] * 2, ["CANCEL"] * 2]


async def test_a_mail_outage_holds_up_no_chat(email, mail):
    await book(email)
    mail.refusals = [451]
    await write(email)
    for text in (
        "book another on Wednesday at 11",
        "Leo Hale",
        "cancel my appointment",
        "yes",
        "yes",
    ):
        await email.bot.handle("web:a", text, deliver="receipts")
    [booked] = await email.bot.desk.appointments_of("web:a")
    assert booked.name == "Leo Hale" and mail.letters == []


async def test_the_address_may_be_the_answer_to_any_email_question(opened, mail):
    async with opened(shop=business(questions=ASKING)) as email:
        await email.bot.desk.book(
            THURSDAY, "R", customer_id="web:a", details={"contact": ROBIN}, notify=False
        )
        await write(email)
    assert mail.recipients == [[ROBIN]]


async def test_the_desks_notices_and_the_reminder_go_out(email, mail, clock):
    desk, booked = email.bot.desk, await book(email)
    await desk.move(booked.id, THURSDAY + timedelta(hours=1), notify=False)
    await email.deliver()
    await desk.move(booked.id, THURSDAY + timedelta(hours=2), notify=True)
    await email.deliver()
    clock.advance(days=2, hours=6)
    await email.deliver()
    await desk.cancel(booked.id, notify=True)
    await email.deliver()
    moved, reminder, cancelled = mail.letters
    assert event_in(moved).start.hour == 11 and event_in(cancelled)["STATUS"] == "CANCELLED"
    assert reminder["Subject"] == "A reminder from Fleet Lane Barber"
    assert "Thursday 31 December at 11:00 am" in text_of(reminder)


async def test_each_email_says_where_to_answer(opened, mail, clock):
    async with opened(page_url="https://example.org/book/") as email:
        booked = await book(email)
        clock.advance(days=2, hours=6)
        await email.deliver()
        await email.bot.desk.cancel(booked.id, notify=True)
        await email.deliver()
    reminder, cancelled = (" ".join(text_of(each).split()) for each in mail.letters)
    assert "To confirm, move or cancel it" in reminder
    assert "https://example.org/book/visit#1-" in reminder
    assert "our chat. https://example.org/book/ If" in cancelled


async def test_without_an_address_a_message_is_not_delivered(email, mail):
    await book(email, None)
    await write(email, "Your coat is here.")
    [(_, reason)] = await failures(email.bot.desk)
    assert "no email address" in reason and mail.letters == []


async def test_in_a_folder_an_address_and_a_failure_belong_to_one_business(url, mail, clock):
    async with Switchboard(url, EXAMPLES / "businesses", clock=clock) as board:
        email = Email(board, Settings("127.0.0.1", SENDER, mail.port))
        barber, dentist = board.bots["barber"], board.bots["dentist"]
        await barber.desk.book(THURSDAY, "Robin", customer_id="web:a", details={"email": ROBIN})
        await dentist.desk.send("web:a", "Your crown is ready.")
        await barber.desk.send("web:a", "Your coat is here.")
        await email.deliver()
        assert len(await failures(dentist.desk)) == 1 and await barber.desk.tasks() == []
    assert [barber.business.name in each["From"] for each in mail.letters] == [True, True]
    assert event_in(mail.letters[0]).start.hour == 9 and "coat" in text_of(mail.letters[1])


async def test_a_customers_words_stay_text(email, mail):
    name = "Zoë <b>\r\nBcc: other@example.com\r\n.\r\nQUIT"
    booked = await book(email, name=name)
    await email.bot.desk.cancel(booked.id, notify=True)
    await email.deliver()
    [letter] = mail.letters
    assert mail.recipients == [[ROBIN]] and letter["To"] == ROBIN
    assert not any("Zo" in value or "other@" in value for value in letter.values())
    assert name.replace("\r", "") in text_of(letter) and not letter.get_body(["html"])
    assert "Zo" not in event_in(letter).to_ical().decode()


@pytest.mark.parametrize(
    "address",
    [
        "a@example.com, b@example.com",
        "a@example.com\r\nBcc: b@example.com",
        "Robin <a@example.com>",
        "=?utf-8?q?b=40example.com?=@example.com",
        "a@localhost",
        "none",
        ["a@example.com"],
    ],
)
async def test_what_is_not_one_address_gets_nothing(email, mail, address):
    await book(email, address)
    await write(email)
    [(_, reason)] = await failures(email.bot.desk)
    assert "not one email address" in reason and mail.letters == []


async def test_a_mailbox_cannot_be_flooded(url, opened, mail, clock):
    spellings = ["robin@example.com", "RO.BIN@Example.com", "robin+x@example.com"]
    for number in range(A_DAY + 2):
        async with opened(url) as email:
            visitor = f"web:{number}"
            await book(email, spellings[number % 3], customer=visitor)
            await write(email, customer=visitor)
            refused = await failures(email.bot.desk)
            await email.bot.desk.forget(visitor)
    assert len(mail.letters) == A_DAY and f"{A_DAY} emails in 24 hours" in refused[0][1]
    assert "robin" not in str(await sql(url, "SELECT * FROM booking_notes")).lower()
    async with opened(url) as email:
        await book(email, "sam@example.com", customer="web:sam")
        await write(email, customer="web:sam")
        clock.advance(days=1)
        await book(email, start=THURSDAY + timedelta(hours=1))
        await write(email)
    assert mail.recipients[A_DAY:] == [["sam@example.com"], [ROBIN]]


async def test_a_passing_refusal_is_retried_and_uses_up_no_allowance(email, mail, clock):
    mail.refusals = [451] * (A_DAY + 1)
    await book(email)
    await write(email)
    for _ in range(A_DAY + 2):
        clock.advance(minutes=10)
        await email.deliver()
    assert mail.recipients == [[ROBIN]]


@pytest.mark.parametrize(
    ("stage", "answer"),
    [
        ("refusals", "530 5.7.0 Authentication required"),
        ("refusals", "554 5.7.1 Relay access denied"),
        ("refusals", "550 relay not permitted"),
        ("refusals", "553 5.7.1 Sender address rejected: not owned by user"),
        ("refusals", "550 5.4.5 Daily user sending limit exceeded"),
        ("rejections", "550 5.4.5 Daily user sending limit exceeded"),
        ("rejections", "554 Message rejected: Email address is not verified"),
    ],
)
async def test_what_is_not_the_addresss_fault_waits(email, mail, clock, stage, answer):
    getattr(mail, stage).append(answer)
    await book(email)
    await write(email)
    assert answer[:3] in (await failing(email.bot.desk))["email"]
    clock.advance(hours=1)
    await email.deliver()
    assert mail.recipients == [[ROBIN]] and await email.bot.desk.tasks() == []


@pytest.mark.parametrize("answer", ["550", "550 5.1.1 User unknown"])
async def test_a_final_refusal_is_not_retried(email, mail, clock, caplog, answer):
    mail.refusals = [answer]
    await book(email)
    await write(email)
    clock.advance(hours=1)
    await email.deliver()
    [(_, reason)] = await failures(email.bot.desk)
    assert "550" in reason and mail.letters == [] and ROBIN not in caplog.text


async def test_a_message_waits_for_the_right_password(opened, mail, clock):
    async with opened(user=USER, password="wrong") as email:
        await book(email)
        await write(email)
        [waiting] = await email.bot.desk.outbox(failed=False)
    assert "535" in waiting.reason
    clock.advance(minutes=10)
    async with opened(user=USER, password=PASSWORD) as email:
        await email.deliver()
    assert mail.recipients == [[ROBIN]]


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    """The server's side of TLS. The channel takes loopback for another machine."""
    if not shutil.which("openssl"):
        unavailable("No openssl, to make a certificate with.")
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
    command = ["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    monkeypatch.setattr(channel, "_THIS_MACHINE", ())
    return context


@pytest.mark.parametrize("how", ["starttls", "implicit", "none", "untrusted"])
async def test_another_machine_gets_mail_only_over_trusted_tls(
    opened, certificate, tmp_path, monkeypatch, how
):
    if how != "untrusted":
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    options = {"implicit": {"tls": certificate}, "none": {}}.get(how, {"tls_context": certificate})
    async with mail_server(**options, require_starttls=how == "starttls") as mail:
        if how == "implicit":
            monkeypatch.setattr(channel, "IMPLICIT_TLS_PORTS", [mail.port])
        async with opened(port=mail.port, user=USER, password=PASSWORD) as email:
            await book(email)
            await write(email)
            waiting = await email.bot.desk.outbox(failed=False)
    is_safe = how in ("starttls", "implicit")
    assert len(mail.letters) == is_safe
    assert ["No secure connection" in each.reason for each in waiting] == [True] * (not is_safe)


@pytest.mark.parametrize("is_implicit", [False, True])
async def test_a_wrong_password_over_tls_is_named(
    opened, certificate, tmp_path, monkeypatch, is_implicit
):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    async with mail_server(**{"tls" if is_implicit else "tls_context": certificate}) as mail:
        monkeypatch.setattr(channel, "IMPLICIT_TLS_PORTS", [mail.port] if is_implicit else [])
        async with opened(port=mail.port, user=USER, password="wrong") as email:
            with pytest.raises(BookingError, match="BOOKING_SMTP_PASSWORD"):
                await email.check()


@pytest.mark.parametrize(
    ("settings", "named"), [({"sender": "The desk"}, "SENDER"), ({"user": USER}, "PASSWORD")]
)
async def test_a_bad_setting_is_named(opened, settings, named):
    with pytest.raises(BookingError, match=f"BOOKING_SMTP_{named}"):
        async with opened(**settings):
            pass


async def test_a_database_outage_delays_a_receipt_and_raises_nothing(
    email, mail, clock, monkeypatch
):
    async def away(bot, message):
        raise TryAgain("The database is away.")

    await book(email)
    for text in "cancel my appointment", "yes":
        await email.bot.handle("web:a", text, deliver="receipts")
    with monkeypatch.context() as outage:
        outage.setattr(channel.addresses, "address_for", away)
        await email.deliver()
    assert len(await email.bot.desk.outbox()) == 1
    clock.advance(minutes=2)
    await email.deliver()
    assert [event_in(each)["STATUS"] for each in mail.letters] == ["CANCELLED"]
