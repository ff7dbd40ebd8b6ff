"""These tests run against the installed wheel, each in a directory of its own that holds a copy of examples/."""

import shutil
import subprocess

import pytest

from support import COMMAND, REPOSITORY


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    """Runs the wheel's command on words that are separated by spaces."""
    return lambda line: subprocess.run([COMMAND, *line.split()], capture_output=True, text=True, timeout=300)
