"""Installed away from the checkout, the package must bring its migrations and its data."""

import os
import re
import shutil
import subprocess
import sys
from datetime import date, timedelta

import httpx
import pytest

from tests.support import ROOT
from tests.web.servers import booking_serve

# The dependencies and the build backend come from this environment, so no network is needed.
PIP = [sys.executable, "-m", "pip", "-q"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def as_wheel(source):
    subprocess.run([*PIP, "wheel", *OFFLINE, "-w", source.parent, source], check=True)
    return next(source.parent.glob("*.whl"))


def as_git_url(source):
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in ["init", "-q"], ["add", "."], ["commit", "-qm", "Copy"]:
        subprocess.run([*git, *command], check=True)
    return f"git+{source.as_uri()}"


def files_in(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in paths if "__pycache__" not in path.parts}


@pytest.fixture(scope="module", params=[as_wheel, as_git_url])
def site(request, tmp_path_factory):
    """The folder in which a copy of the checkout is installed."""
    folder = tmp_path_factory.mktemp("installed")
    source, site = folder / "source", folder / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests"))
    subprocess.run([*PIP, "install", *OFFLINE, "--target", site, request.param(source)], check=True)
    return site


def test_it_brings_every_file_and_no_other_package(site):
    assert {path.name for path in site.iterdir() if "-" not in path.name} == {"bin", "booking"}
    assert (site / "booking" / "py.typed").exists()
    assert files_in(ROOT / "booking") - files_in(site / "booking") == set()


def test_an_installed_copy_books(tmp_path, site):
    def run(*command, **options):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True, **options)

    assert str(site) in run(sys.executable, "-c", "import booking; print(booking.__file__)")
    assert run(site / "bin" / "booking", "--version").startswith("booking 0.")
    lines = f"book\n{date.today() + timedelta(3)}\n11am\nRobin Hale\nyes\n"
    assert "You're booked" in run(site / "bin" / "booking", "chat", input=lines)


async def test_an_installed_copy_serves_both_pages(sqlite_url, no_tables, site):
    installed = {"PYTHONPATH": site, "PYTHONSAFEPATH": 1}  # not the current folder's package
    async with (
        booking_serve("--db", sqlite_url, "--port", 0, **installed) as (_, url),
        httpx.AsyncClient(base_url=url, trust_env=False) as client,
    ):
        for path in "/", "/desk/":
            page = (await client.get(path)).raise_for_status()
            linked = re.findall(r'(?:src|href)="([^"]+\.(?:js|css|svg))"', page.text)
            assert {name.rpartition(".")[2] for name in linked} == {"js", "css", "svg"}
            for name in linked:
                assert (await client.get(page.url.join(name))).status_code == 200, name
