import os
from pathlib import Path

import pytest
from programs import IS_WINE, Program


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, with the keys `k` and `k2`."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    Path("k").write_text("01" * 32)
    Path("k2").write_text("02" * 32)


@pytest.fixture
def taes():
    return Program.for_windows("taes")


@pytest.fixture
def wine():
    if not IS_WINE:
        pytest.skip("this test runs on Linux, under Wine")


@pytest.fixture
def linux(wine, tmp_path):
    return Program("env", f"XDG_STATE_HOME={tmp_path}", os.environ["TAES_LINUX"])
