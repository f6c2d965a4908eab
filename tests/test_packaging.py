"""Installed away from the checkout, the package must bring its migrations and its data."""

import os
import shutil
import subprocess
import sys
from datetime import date, timedelta

import pytest

from tests.support import ROOT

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


@pytest.mark.parametrize("packaged", [as_wheel, as_git_url])
def test_an_installed_copy_books(tmp_path, packaged):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests"))
    subprocess.run([*PIP, "install", *OFFLINE, "--target", site, packaged(source)], check=True)
    assert {path.name for path in site.iterdir() if "-" not in path.name} == {"bin", "booking"}
    assert (site / "booking" / "py.typed").exists()

    def run(*command, **options):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True, **options)

    assert str(site) in run(sys.executable, "-c", "import booking; print(booking.__file__)")
    assert run(site / "bin" / "booking", "--version").startswith("booking 0.")
    lines = f"book\n{date.today() + timedelta(3)}\n11am\nRobin Hale\nyes\n"
    assert "You're booked" in run(site / "bin" / "booking", "chat", input=lines)
