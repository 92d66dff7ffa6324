"""Runs the README's shell examples in a copy of the project, answering their prompts."""

import filecmp
import os
import pty
import re
import select
import shutil
import subprocess
import sys
import tempfile
import termios
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent


def commands() -> list[str]:
    blocks = re.findall(r"```sh\n(.*?)```", (PROJECT / "README.md").read_text(), re.DOTALL)
    # CI has run the tests already.
    return [line for block in blocks for line in block.splitlines() if line != "make test"]


def copy_project(copy: Path) -> None:
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=PROJECT, text=True)
    for name in filter(None, names.split("\0")):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(PROJECT / name, copy / name)
    # Sharing the build folder saves compiling everything again.
    (PROJECT / "target").mkdir(exist_ok=True)
    (copy / "target").symlink_to(PROJECT / "target")


def run_on_terminal(command: str) -> bool:
    child, terminal = pty.fork()
    if child == 0:
        os.execvp("bash", ["bash", "-o", "pipefail", "-c", command])
    shown = b""
    asked = False
    try:
        while True:
            if select.select([terminal], [], [], 0.05)[0]:
                if not (more := os.read(terminal, 4096)):
                    break
                shown += more
                asked = b"assword" in shown.rsplit(b"\n", 1)[-1] and shown.endswith(b": ")
            elif asked and not termios.tcgetattr(terminal)[3] & termios.ECHO:
                os.write(terminal, b"a password\n")
                asked = False
    except OSError:
        pass  # This is how Linux reports that the terminal has closed.
    os.close(terminal)
    if os.waitpid(child, 0)[1] != 0:
        print(shown.decode(errors="replace"))
        return False
    return True


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "taes")
        copy_project(copy)
        os.chdir(copy)
        os.environ["CARGO_INSTALL_ROOT"] = scratch
        os.environ["PATH"] = f"{scratch}/bin{os.pathsep}{os.environ['PATH']}"
        for command in commands():
            print("$", command, flush=True)
            if not run_on_terminal(command):
                sys.exit("that command from the README failed")

        readme = Path("README.md").read_bytes()
        assert len(Path("readme.bin").read_bytes()) == len(readme)
        assert Path("readme.bin").read_bytes() != readme
        assert Path("readme.txt").read_bytes() == readme
        assert filecmp.cmp("docs/t-aes.md", "restored/t-aes.md", shallow=False)
        assert Path("distances.csv").read_text().startswith("hamming_distance,count\n")


if __name__ == "__main__":
    main()
