"""Runs a function in an interpreter of its own, which may fork, exit and run out of memory."""

import inspect
import os
import shutil
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest


def without_nameless_files(folder):
    """A prefix for `alone`, under which a temporary file in `folder` needs a name, as on NFS."""
    if not shutil.which("strace"):
        assert not os.environ.get("TAES_NO_SKIPS"), "strace is missing"
        pytest.skip("needs strace")
    fault = "inject=?open,openat:error=EOPNOTSUPP"
    return [
        "strace",
        "-f",
        "--seccomp-bpf",
        "--quiet=all",
        "-o",
        os.devnull,
        "-P",
        f"{folder}/.",
        "-e",
        fault,
        "-e",
        "trace=?open,openat",
    ]


def alone(function, folder, *args, prefix=()):
    """Make `function`'s body a program's, with `args` as its parameters. Return what it printed."""
    lines = inspect.getsource(function).splitlines(keepends=True)
    code = f"from {function.__module__} import *\n"
    code += f"[{', '.join(inspect.signature(function).parameters)}] = {args!r}\n"
    code += textwrap.dedent("".join(lines[1:]))
    paths = [str(Path(__file__).parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    result = subprocess.run(
        [*prefix, sys.executable, "-P", "-W", "ignore::DeprecationWarning", "-c", code],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return result.stdout


def in_child(work, fork=os.fork):
    """Run `work` in a child, which then exits through `with` blocks and finalisers."""
    if not (pid := fork()):
        signal.alarm(60)
        work()
        sys.exit(0)
    assert os.waitpid(pid, 0)[1] == 0
