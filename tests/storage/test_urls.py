"""URLs as hosts hand them out."""

import shutil
import subprocess
import traceback
from urllib.parse import quote, urlsplit

import pytest
from sqlalchemy import text

from booking import BookingError, TryAgain
from tests import postgres
from tests.storage.helpers import count, table_names, up_to_the_summary, with_options
from tests.support import bot_on, sql, unavailable

PASSWORD = "hunter2 100%41@/:#?+é"


async def books(url):
    async with bot_on(url) as bot:
        await up_to_the_summary(bot)
        made = (await bot.handle("a", "yes")).appointment
        return (await bot.desk.cancel(made.id)).name == "Robin Hale"


async def test_postgres_urls(postgres_url):
    rest = urlsplit(postgres_url)._replace(scheme="", query="").geturl()
    forms = [
        f"postgres:{rest}",
        f"postgresql:{rest}?sslmode=prefer&channel_binding=prefer&connect_timeout=10",
        f"postgresql+asyncpg:{rest}?ssl=prefer&prepared_statement_cache_size=0",
        f"postgresql+psycopg2:{rest}?pgbouncer=true&application_name=shop",
        f"postgresql:{rest}?schema=public&connection_limit=2&pool_timeout=20&keepalives=1",
    ]
    assert all([await books(form) for form in forms])
    assert await count(postgres_url, "appointments") == len(forms)


async def test_the_url_can_name_the_schema(postgres_url, no_tables):
    url = with_options(postgres_url, "schema=diary")
    assert await books(url)
    assert await count(postgres_url, "diary.appointments") == 1
    assert not await table_names(postgres_url)
    with pytest.raises(BookingError, match="names the schema 'diary', not 'other'"):
        await bot_on(url, schema="other").__aenter__()


async def test_sslrootcert_system_trusts_what_the_system_trusts(monkeypatch):
    if not (postgres.find_programs() and shutil.which("openssl")):
        unavailable("Install PostgreSQL and openssl.")
    server = postgres.Server()
    request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=db"
    command = [*request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=server.folder, check=True, **postgres.UNPRIVILEGED)
    server.settings += " -c ssl=on -c ssl_key_file=../key.pem -c ssl_cert_file=../cert.pem"
    with server:
        url = f"{server.url}?sslmode=verify-full&sslrootcert=system"
        assert "certificate verify failed" in str(await error_from(url))
        strictest = f"{server.url}?ssl=true&sslmode=verify-full"
        assert "root certificate" in str(await error_from(strictest))
        monkeypatch.setenv("SSL_CERT_FILE", str(server.folder / "cert.pem"))
        assert await books(url)


@pytest.mark.parametrize(
    "form",
    [
        "sqlite:///relative.db",
        "sqlite+aiosqlite:///{folder}/absolute.db",
        "sqlite:///100% José's.db",
        "sqlite:///file:as_uri.db?uri=true",
    ],
)
async def test_sqlite_urls(form, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert await books(form.format(folder=tmp_path))
    (file,) = tmp_path.iterdir()  # a clean close leaves no -wal behind
    assert await count(f"sqlite:///{file}", "appointments") == 1


@pytest.mark.parametrize("form", ["sqlite:///:memory:", "sqlite://"])
async def test_a_database_in_memory_outlives_failed_turns(form):
    async with bot_on(form) as bot:
        await up_to_the_summary(bot)
        with pytest.raises(TryAgain):
            async with bot.turn("a", "yes") as ctx:
                await (await ctx.transaction()).execute(text("DELETE FROM conversations"))
                raise TryAgain
        assert (await bot.handle("a", "yes")).appointment


@pytest.fixture(scope="module")
def guarded_server():
    """A server of our own, without TLS, on which the user `shop` needs a password."""
    if not postgres.find_programs():
        unavailable("No PostgreSQL programs: install them.")
    with postgres.Server(access="host all shop 127.0.0.1/32 scram-sha-256") as server:
        yield server


async def error_from(url):
    with pytest.raises(BookingError) as caught:
        await books(url)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value, limit=0))
    return caught.value


async def test_a_password_is_used_and_never_shown(guarded_server):
    await sql(guarded_server.url, f"CREATE USER shop PASSWORD '{PASSWORD}'")
    await sql(guarded_server.url, "CREATE DATABASE shop OWNER shop")
    place = f"127.0.0.1:{guarded_server.port}"
    good = f"postgres://shop:{quote(PASSWORD, safe='')}@{place}"
    assert await books(f"{good}/shop?sslmode=disable")
    for url, problem in {
        f"postgres://shop:hunter2@{place}/shop": "authentication failed",
        f"postgres://shop@{place}/shop?password=hunter2": "authentication failed",
        f"{good}/missing": "does not exist",
        f"{good}/postgres": "permission denied",
        f"{good}/shop?sslmode=require": "rejected SSL",
        f"{good}/shop?ssl=true": "rejected SSL",
        f"{good}/shop?sslmode=always": "sslmode",
        f"{good}/shop?colour=red": "colour",
    }.items():
        assert problem in str(await error_from(url))


@pytest.mark.parametrize(
    ("url", "problem"),
    [
        ("booking.db", "not a database URL"),
        (None, "not a database URL"),
        ("postgres://shop:hunter2/shop", "not a database URL"),
        ("postgres://shop:x@hunter2@127.0.0.1/shop", "%40"),
        ("postgres://shop:x@127.0.0.1/hunter2@127.0.0.1/shop", "%40"),
        ("postgres://shop:hunter2@127.0.0.1/shop?pool_size=0", "must be a whole number"),
        ("postgres://shop:hunter2@127.0.0.1/shop?ssl=false&sslmode=require", "Keep one"),
        ("postgres://shop:hunter2@127.0.0.1/shop?sslrootcert=system&sslcrl=a", "With sslcrl"),
        ("mysql://shop:hunter2@127.0.0.1/shop", "not supported"),
        ("sqlite://booking.db", "slashes"),
        ("sqlite://shop:hunter2@/booking.db", "slashes"),
        ("sqlite:///no/such/folder/booking.db", "no such folder"),
    ],
)
async def test_a_bad_url_is_refused_with_the_fix(url, problem):
    error = await error_from(url)
    assert problem in str(error) and not isinstance(error, TryAgain)


@pytest.mark.parametrize(
    ("option", "value", "variable"),
    [
        ("channel_binding", "require", "PGCHANNELBINDING"),
        ("gssencmode", "require", "PGGSSENCMODE"),
        ("require_auth", "scram-sha-256", "PGREQUIREAUTH"),
        ("requirepeer", "postgres", "PGREQUIREPEER"),
        ("requiressl", "1", "PGREQUIRESSL"),
        ("sslcertmode", "require", "PGSSLCERTMODE"),
        ("sslcrldir", "revoked", "PGSSLCRLDIR"),
    ],
)
async def test_a_security_setting_is_never_dropped(
    postgres_server, monkeypatch, option, value, variable
):
    refusal = f"cannot honour {option}={value}"
    assert refusal in str(await error_from(with_options(postgres_server, f"{option}={value}")))
    monkeypatch.setenv(variable, value)
    assert refusal in str(await error_from(postgres_server))


async def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    (file := tmp_path / "notes.txt").write_text("Not a database. " * 20)
    assert "not a database" in str(await error_from(f"sqlite:///{file}"))
    assert file.read_text() == "Not a database. " * 20
