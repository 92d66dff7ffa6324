"""A reader of one page, who has a copy of the project, a home folder, and a few files."""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import terminal
from pages import PROJECT

SUFFIXES = {"python": "py", "rust": "rs", "javascript": "mjs", "js": "mjs", "bash": "sh"}
# What a fragment stands in if it has no frame of its own.
PLAIN_FRAMES = {
    "rs": "fn main() -> Result<(), Box<dyn std::error::Error>> {\n"
    '    include!(env!("EXAMPLE"));\n    Ok(())\n}\n',
    "c": "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <taes.h>\n"
    "int main(void) {\n#include EXAMPLE\n}\n",
}
# CI runs the `make test` targets itself, so here they are only looked up.
SHELL = 'make() { case ${1-} in test*) set -- --dry-run "$@" ;; esac; command make "$@"; }; . "$1"'
C = 'cc -Wall -Wextra -Werror -DEXAMPLE="\\"$EXAMPLE\\"" "$1" $(pkg-config --cflags --libs taes)'


@functools.cache
def release_build():
    """The files of the command and its libraries, by the name of their crate."""
    command = ["cargo", "build", "--locked", "--release", "-p", "taes-cli", "--message-format=json"]
    messages = map(json.loads, subprocess.check_output(command, cwd=PROJECT).splitlines())
    return {
        message["target"]["name"] if not message["executable"] else "": message["filenames"][0]
        for message in messages
        if message["reason"] == "compiler-artifact"
    }


def copy_project(copy):
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=PROJECT, text=True)
    for name in filter(None, names.split("\0")):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(PROJECT / name, copy / name)
    # Sharing the build folders saves compiling everything again.
    for built in ("target", "embedded/target"):
        (PROJECT / built).mkdir(exist_ok=True)
        (copy / built).symlink_to(PROJECT / built)


class Reader:
    def __init__(self, home):
        self.home, self.folder = home, home / "taes"
        copy_project(self.folder)
        programs = [Path(release_build()[""]).parent, Path(sys.executable).parent]
        self.environment = {
            # Cargo and pip keep their settings and downloads, which are in the real home.
            "CARGO_HOME": str(Path.home() / ".cargo"),
            "RUSTUP_HOME": str(Path.home() / ".rustup"),
            "XDG_CONFIG_HOME": str(Path.home() / ".config"),
            "XDG_CACHE_HOME": str(Path.home() / ".cache"),
            **{k: v for k, v in os.environ.items() if not k.startswith(("AWS_", "MAKE", "TAES_"))},
            # No example finds credentials, or installs anything outside this home.
            "AWS_EC2_METADATA_DISABLED": "true",
            "HOME": str(home),
            "PREFIX": f"{home}/.local",
            "CARGO_INSTALL_ROOT": f"{home}/.cargo",
            "MODULESDIR": f"{home}/modules",
            "OPENSSL_MODULES": f"{home}/modules",
            "PKG_CONFIG_PATH": f"{home}/.local/lib/pkgconfig",
            "LD_LIBRARY_PATH": f"{home}/.local/lib",
            "PASSWORD": terminal.PASSWORD,
            "PATH": os.pathsep.join(
                map(str, [home / ".cargo/bin", *programs, os.environ["PATH"], "/usr/sbin"])
            ),
        }
        self.run_file(Path(__file__).with_name("files.sh"))

    def follow(self, example, frame=None):
        """Runs an example. A frame finds it in the file that `EXAMPLE` names."""
        suffix = SUFFIXES.get(example.language, example.language)
        file = self.home / f"example.{suffix}"
        is_fragment = suffix in PLAIN_FRAMES and not re.search(r"\bmain\(", example.code)
        # Rust can include only one expression.
        file.write_text(f"{{\n{example.code}}}" if is_fragment and suffix == "rs" else example.code)
        self.environment["EXAMPLE"] = str(file)
        if is_fragment and not frame:
            frame = self.home / f"frame.{suffix}"
            frame.write_text(PLAIN_FRAMES[suffix])
        self.run_file(frame or file)

    def run_file(self, file):
        program = self.home / "program"
        match file.suffix:
            case ".sh":
                self.run("bash", "-euo", "pipefail", "-c", SHELL, "bash", file)
            case ".py":
                self.run(sys.executable, file)
            case ".mjs":
                self.run("node", file)
            case ".c":
                self.run("bash", "-c", f'{C} -o "$2"', "bash", file, program)
                self.run(program)
            case ".rs":
                built = release_build()
                crates = [f"--extern={name}={built[name]}" for name in ("taes", "taes_file")]
                folder = Path(built["taes"]).parent
                self.run("rustc", "--edition=2024", "-L", folder, *crates, file, "-o", program)
                self.run(program)
            case _:
                raise AssertionError(
                    f"nothing runs {file.name}: name the block's language, or write a frame for it"
                )

    def run(self, *command):
        status, shown = terminal.run(command, self.folder, self.environment)
        assert status == 0, f"exit status {status}, after:\n{shown[-4000:]}"
