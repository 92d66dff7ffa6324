"""Lists the project's interfaces, one fact to a line, and finds the released facts that are gone.

The facts are worded so that a compatible change only adds lines.
"""

import argparse
import importlib
import inspect
import json
import os
import pkgutil
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[2]
RELEASED = Path(__file__).with_name("released.txt")
COMMANDS = ("target/release/taes", "bin/speed", "bin/stat")
CLASSIC = ("encrypt", "decrypt", "encrypt_aesni", "decrypt_aesni")
BUILD = PROJECT / "target/interfaces"


def output(*command: str | Path, **options: Any) -> str:
    text: str = subprocess.check_output(command, text=True, **options)
    return text


def command(program: Path, *words: str) -> Iterator[str]:
    """The subcommands, flags, choices and variables in a program's short help."""
    call = " ".join([program.name, *words])
    yield call
    for line in output(program, *words, "-h").splitlines():
        if entry := re.match(r" {2,}((?:-\w, )?--[\w-]+|-\w|[<\[][A-Z_]+[>\]])( ?[<\[])?", line):
            names = entry[1].split(", ") if "-" in entry[1] else ["_"]
            yield from (f"{call} {name}{' _' if entry[2] else ''}" for name in names)
            for choices in re.findall(r"\[possible values: (.*?)]", line):
                yield from (f"{call} {names[-1]} {choice}" for choice in choices.split(", "))
            yield from (f"{call} ${name}" for name in re.findall(r"\[env: (\w+)", line))
        elif (entry := re.match(r"  ([a-z][\w-]*)  ", line)) and entry[1] != "help":
            yield from command(program, *words, entry[1])


def classic(program: Path) -> Iterator[str]:
    """The flags and fixed words in a classic program's line of usage."""
    usage = output(program, "-h").splitlines()[0]
    for word in re.findall(r"--[\w-]+|(?<=\|)\w+|\w+(?=\|)|(?<=\[)\w+(?=])", usage):
        yield f"{program.name} {word}"


def c_header(text: str) -> Iterator[str]:
    """Constants with their values, types, and prototypes without their parameters' names."""
    text = re.sub(r"//.*", "", text)
    for name, value in re.findall(r"^(?:#define | +)(TAES_\w+) (?:= )?([^,\n]+)", text, re.M):
        yield name if name.startswith("TAES_VERSION") else f"{name} = {value.strip()}"
    for name in re.findall(r"^(?:typedef .*|}) (\w+);", text, re.M):
        yield f"type {name}"
    for prototype in re.findall(r"^\w[^;\n(]*\([^;]*\);", text, re.M):
        yield re.sub(r"(?<=[\w*]) ?\b\w+(?=[,)])", "", " ".join(prototype.split()))


def python_calls(name: str, function: Any) -> Iterator[str]:
    """Each run of positional arguments that a function accepts, and each default."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    keywords = [p for p in parameters if p.kind is p.KEYWORD_ONLY]
    positional = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    spelled = ["_" if p.kind is p.POSITIONAL_ONLY else p.name for p in positional]
    required = [f"{p.name}=_" for p in keywords if p.default is p.empty]
    for count in range(sum(p.default is p.empty for p in positional), len(positional) + 1):
        yield f"{name}({', '.join(spelled[:count] + required)})"
    for p in parameters:
        if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            yield f"{name} takes {'*' if p.kind is p.VAR_POSITIONAL else '**'}"
        elif p.default is not p.empty:
            yield f"{name} takes {p.name}={p.default!r}"


def python_object(name: str, value: Any) -> Iterator[str]:
    yield name
    if inspect.isclass(value):
        bases = [base for base in value.__mro__[:-1] if not base.__name__.startswith("_")]
        yield from (f"{name} is a {base.__name__}" for base in bases[1:])
        # What another package hands down is that package's to change.
        ours = [vars(base) for base in value.__mro__ if base.__module__.split(".")[0] == "taes"]
        for member in {member for names in ours for member in names if member[0] != "_"}:
            yield from python_object(f"{name}.{member}", getattr(value, member))
        if any("__init__" in names for names in ours) and not value.__text_signature__:
            yield from python_calls(name, value.__init__)
        elif value.__text_signature__:
            yield from python_calls(name, value)
    elif inspect.isroutine(value):
        yield from python_calls(name, value)


def python_module(name: str) -> Iterator[str]:
    """`__all__`, or else what the module defines without an underscore; and so its submodules."""
    module = importlib.import_module(name)
    yield name
    own = [n for n, value in vars(module).items() if getattr(value, "__module__", name) == name]
    for member in getattr(module, "__all__", [n for n in own if n[0] != "_"]):
        if not inspect.ismodule(value := getattr(module, member)):
            yield from python_object(f"{name}.{member}", value)
    for child in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if child.name[0] != "_":
            yield from python_module(f"{name}.{child.name}")


def reexports(file: Path) -> Iterator[tuple[str, str]]:
    """For what a crate takes from another with `pub use`: its name there, and its name here."""
    crate = json.loads(file.read_text())
    # A private module has no path.
    for number in crate["index"].keys() & crate["paths"].keys():
        for member in crate["index"][number]["inner"].get("module", {}).get("items", []):
            use = crate["index"].get(str(member), {}).get("inner", {}).get("use")
            if use and (source := crate["paths"].get(str(use["id"]))) and source["crate_id"]:
                here = [*crate["paths"][number]["path"], use["name"]]
                yield f"{source['path'][0]}::{source['path'][-1]}", "::".join(here)


def rust_crates(workspace: Path, crates: list[str], build: Path) -> Iterator[str]:
    """What rustdoc shows, with every feature. Hidden items are not in its JSON."""
    as_json = {"RUSTC_BOOTSTRAP": "1", "RUSTDOCFLAGS": "-Zunstable-options --output-format=json"}
    doc = ["cargo", "doc", "--quiet", "--no-deps", "--lib", "--all-features"]
    doc += [f"--target-dir={build}", *(f"--package={crate}" for crate in crates)]
    output(*doc, cwd=workspace, env=os.environ | as_json)
    files = [build / "doc" / f"{crate.replace('-', '_')}.json" for crate in crates]
    aliases = [alias for file in files for alias in reexports(file)]
    run = ["cargo", "run", "--quiet", "--locked", f"--target-dir={BUILD}", "--"]
    for item in output(*run, *files, cwd=Path(__file__).with_name("rust-items")).splitlines():
        if re.search(r"!core::|::(Freeze|\w*Unpin|\w*UnwindSafe|StructuralPartialEq) for ", item):
            continue
        # Neither private fields count, nor the private module that defines a type in a signature.
        item = re.sub(r"\(_(, _)*\)$", "", item)
        name = re.search(r"pub (?:\w+ )*[\w:]+", item)
        rest = name.end() if name else 0
        item = item[:rest] + re.sub(r"\b(\w+::)(?:[a-z0-9_]+::)+(?=[A-Z])", r"\1", item[rest:])
        for named in {item, *(re.sub(rf"\b{there}\b", here, item) for there, here in aliases)}:
            # To gain either promise breaks no caller.
            weaker = re.sub(r"#\[repr\(.*?\)] ", "", named).replace("const fn", "fn")
            yield from {named, weaker}


def present(crates: list[str]) -> Iterator[str]:
    parts = {
        "command": (fact for path in COMMANDS for fact in command(PROJECT / path)),
        "classic": (fact for name in CLASSIC for fact in classic(PROJECT / "bin" / name)),
        "c": c_header((PROJECT / "crates/taes-ffi/include/taes.h").read_text()),
        "python": python_module("taes"),
        "rust": rust_crates(PROJECT, crates, BUILD),
    }
    return (f"{part}: {fact}" for part, facts in parts.items() for fact in facts)


def require(released: Iterable[str], facts: Iterable[str]) -> None:
    if gone := sorted(set(released) - set(facts)):
        sys.exit(
            "\n  ".join(["These were released, and are gone or changed. Restore them:", *gone])
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true", help="store the listing, for a release")
    parser.add_argument("crates", nargs="+", help="the published crates")
    args = parser.parse_args()
    facts = sorted(set(present(args.crates)))
    if args.record:
        RELEASED.write_text("".join(f"{fact}\n" for fact in facts))
    released = RELEASED.read_text().splitlines()
    require(released, facts)
    print(f"All {len(released)} released facts hold, and {len(facts) - len(released)} are new.")


if __name__ == "__main__":
    main()
