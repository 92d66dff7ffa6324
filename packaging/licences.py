"""Writes the licences of all that is linked into a program: licences.py PACKAGE TARGET FOLDER"""

import json
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).parents[1]
IS_NOTICE = re.compile(r"(?i)(un)?licen[cs]e|copying|copyright|notice")
# Windows's programs also hold MinGW's start-up code.
MINGW = Path("/usr/share/doc/mingw-w64-common/copyright")

Crate = dict[str, Any]


def output(*command: str) -> str:
    return subprocess.check_output(command, cwd=PROJECT, encoding="utf-8")


def linked(package: str, target: str) -> list[Crate]:
    """Others' crates. `cargo metadata` alone would add those that only another package turns on."""
    options = ["--edges=normal", "--prefix=none", "--format={p}", f"--target={target}"]
    tree = output("cargo", "tree", "--locked", f"--package={package}", *options)
    used = set(re.findall(r"(?m)^(\S+) v(\S+)", tree))
    crates = json.loads(output("cargo", "metadata", "--locked", "--format-version=1"))["packages"]
    return [each for each in crates if each["source"] and (each["name"], each["version"]) in used]


def notices(crate: Crate, standard_texts: Path) -> list[Path]:
    """Its own, with those of any C code or font within it, or else the standard texts."""
    files = Path(crate["manifest_path"]).parent.rglob("*")
    own = [file for file in files if IS_NOTICE.match(file.name) and file.is_file()]
    names = [name for name in re.split(r"[ /()]+", crate["license"]) if name not in ("OR", "AND")]
    return sorted(own) or [standard_texts / f"{name}.txt" for name in names]


def main(package: str, target: str, folder: Path) -> None:
    rust = Path(output("rustc", "--print=sysroot").strip(), "share/doc/rust")
    users: dict[str, list[str]] = defaultdict(list)
    for crate in linked(package, target):
        authors = f", by {', '.join(crate['authors'])}" if crate["authors"] else ""
        for file in notices(crate, rust / "licenses"):
            title = f"{crate['name']} {crate['version']} ({crate['license']}){authors}"
            users[file.read_text(encoding="utf-8").strip()].append(title)
    if "windows" in target:
        users[MINGW.read_text(encoding="utf-8")].append("The MinGW-w64 runtime")

    rule = "=" * 79
    parts = ["taes holds the libraries below. LICENSES-RUST.html covers Rust's standard library."]
    parts += ["\n".join([rule, *titles, rule, text]) for text, titles in users.items()]
    (folder / "LICENSES-DEPENDENCIES.txt").write_text("\n\n".join(parts) + "\n", encoding="utf-8")
    shutil.copyfile(rust / "COPYRIGHT-library.html", folder / "LICENSES-RUST.html")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
