"""The programs under test: those for Windows, and `taes` for Linux."""

import os
import random
import subprocess
import time
from pathlib import Path, PureWindowsPath

IS_WINE = os.name != "nt"
PATIENCE = 120
KEY = ("--key-file", "k")


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def make_tree(top, files):
    for name, contents in files.items():
        path = Path(top, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)


def read_tree(top):
    files = (path for path in Path(top).rglob("*") if path.is_file())
    return {path.relative_to(top).as_posix(): path.read_bytes() for path in files}


def hidden_files():
    return list(Path().rglob(".taes-*"))


def wait_until(condition):
    end = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.02)


class Program:
    def __init__(self, *command):
        self.command = [str(word) for word in command]

    @classmethod
    def for_windows(cls, name):
        path = Path(os.environ["TAES_WINDOWS"], f"{name}.exe")
        return cls("wine", f"Z:{path}") if IS_WINE else cls(path)

    def under(self, *parent):
        """The same program as a child of parent.c."""
        return Program("wine", "parent.exe", *parent, *self.command[1:])

    @property
    def piped(self):
        """The same program between pipes of Windows. Those of Unix are another kind of handle."""
        return self.under("pipes", "-") if IS_WINE else self

    @property
    def in_shell(self):
        """The same program under cmd.exe, which takes redirections among the arguments."""
        return Program(*self.command[:-1], "cmd", "/c", PureWindowsPath(self.command[-1]))

    def run(self, *args, **streams):
        if "stdin" not in streams:
            streams.setdefault("input", b"")
        streams.setdefault("stdout", subprocess.PIPE)
        command = [*self.command, *args]
        return subprocess.run(command, stderr=subprocess.PIPE, timeout=PATIENCE, **streams)

    def __call__(self, *args, **streams):
        """Its output, if it succeeds."""
        run = self.run(*args, **streams)
        assert run.returncode == 0, run.stderr.decode()
        return run.stdout

    def fails(self, *args, status=1, **streams):
        """Its message, if it fails."""
        run = self.run(*args, **streams)
        assert run.returncode == status, run.stderr.decode()
        return run.stderr.decode()
