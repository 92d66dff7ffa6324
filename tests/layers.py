"""Checks from the sources alone that imports form no circle and that each layer keeps to its job.

Usage: python3 tests/layers.py [FOLDER ...]

Each folder holds a Rust crate or a Python package. Without any, the whole repository is checked.
Test code and comments are not read.
"""

import ast
import os
import re
import subprocess
import sys
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rust_sources import Crate, Names, Place

# From the bottom up. A crate that is not listed is a front end, above all of these.
CRATES = (
    "taes-reference taes taes-study taes-file taes-tree taes-vault taes-terminal taes-lab taes-cli"
)

# The command's top-level modules, and the others that each may use. Its lib.rs may use them all.
COMMAND = "taes-cli"
LAYERS = {
    "os": "",
    "failure": "",
    "files": "os failure",
    "formats": "failure files",
    "secrets": "os failure files",
    "tree": "os failure",
    "mirror": "os failure files formats tree",
    "ui": "failure tree",
    "job": "failure files formats secrets tree ui",
    "args": "os failure files formats secrets tree ui job",
    "diagnose": "os failure files formats secrets",
    "commands": "os failure files formats secrets tree mirror ui job diagnose",
}
MOST_LAYERS = 14
USES_CLAP = {"args"}
NAMES_NO_FLAG = {"formats"}
PRINTS_NOTHING = {"formats", "tree", "mirror"}

# These name no flag and print nothing.
LIBRARIES = {"taes", "taes-study", "taes-file", "taes-tree", "taes-vault"}

# `--age-plugin` is not ours: age's protocol passes it to a plugin.
FLAG = re.compile(r"(?<!-)--(?!age-plugin=)[a-z{][\w{}-]*")
PRINTER = re.compile(
    r"(\w+::)*(e?print(ln)?|dbg)!|(\w+::)+std(out|err)"
    r"|taes_terminal::((say|note|print)\w*|streams::output)"
)

# For each module, the modules that it uses and one place where it does.
Graph = dict[str, dict[str, Place]]
Fault = tuple[Place, str]


def shortest_path(graph: Graph, start: str, goal: str) -> list[str]:
    paths, seen = [[start]], {start}
    for path in paths:
        if path[-1] == goal:
            return path
        for step in sorted(graph.get(path[-1], {}).keys() - seen):
            seen.add(step)
            paths.append([*path, step])
    return []


def circles(graph: Graph) -> Iterator[Fault]:
    """Reports every import that lies on a circle, since any of them may be the one to remove."""
    for user, uses in graph.items():
        for used, place in uses.items():
            if way_back := shortest_path(graph, used, user):
                yield place, "import circle: " + " -> ".join([user, *way_back])


def sibling_graph(crate: Crate) -> Graph:
    """Counts each use as one between the two siblings that contain the user and the used."""
    graph: Graph = defaultdict(dict)
    for user, used, place in crate.uses():
        for depth, (ours, theirs) in enumerate(zip(user, used, strict=False)):
            if ours != theirs:
                if depth > 0:
                    pair = ["::".join(names[1 : depth + 1]) for names in (user, used)]
                    graph[pair[0]].setdefault(pair[1], place)
                break
    return graph


def layer_of(crate: Crate, module: Names) -> str:
    """The top-level module that holds `module`, or "" for what is written in the crate's root."""
    return "" if crate.modules[module[:2]].file == crate.root else module[1]


def command_layers(crate: Crate) -> Iterator[Fault]:
    layers = [name for name in crate.modules if len(name) == 2 and layer_of(crate, name)]
    if len(layers) > MOST_LAYERS:
        yield (crate.root, 1), f"layers: {len(layers)} top-level modules, over {MOST_LAYERS}"
    for name in layers:
        if name[1] not in LAYERS:
            yield (crate.modules[name].file, 1), f"layers: {name[1]} is not in the table of layers"
    for user, used, place in crate.uses():
        layer = layer_of(crate, user)
        if used[0] == "crate":
            other = layer_of(crate, used)
            if layer in LAYERS and other not in ["", layer, *LAYERS[layer].split()]:
                yield place, f"layers: {layer} may not use {other}"
        elif re.fullmatch(r"clap(_\w+)?", used[0]) and layer not in USES_CLAP:
            yield place, f"layers: {layer or crate.root.name} may not use {used[0]}"


def library_manners(crate: Crate, package: str) -> Iterator[Fault]:
    def is_bound(module: Names, layers: set[str]) -> bool:
        return package in LIBRARIES or (package == COMMAND and layer_of(crate, module) in layers)

    for name, module in crate.modules.items():
        for text, place in module.strings:
            if (flag := FLAG.search(text)) and is_bound(name, NAMES_NO_FLAG):
                yield place, f"a library or format names no flag: {flag[0]}"
    for user, used, place in crate.uses():
        path = "::".join(used)
        if used[0] != "crate" and PRINTER.fullmatch(path) and is_bound(user, PRINTS_NOTHING):
            yield place, f"a library prints nothing: {path}"


def check_crate(folder: Path) -> Iterator[Fault]:
    file = folder / "Cargo.toml"
    text = file.read_text(encoding="utf-8")
    manifest = tomllib.loads(text)
    package = manifest.get("package", {}).get("name")

    order = CRATES.split()
    if package in order:
        for table in [manifest, *manifest.get("target", {}).values()]:
            needs = table.get("dependencies", {}) | table.get("build-dependencies", {})
            for key, entry in needs.items():
                name = entry.get("package", key) if isinstance(entry, dict) else key
                if name.startswith("taes") and name not in order[: order.index(package)]:
                    found = re.search(rf"^(\[.*\.)?{re.escape(key)}[ .=\]]", text, re.MULTILINE)
                    line = text.count("\n", 0, found.start() if found else 0) + 1
                    yield (file, line), f"crate order: {package} may not depend on {name}"

    patterns = ["src/lib.rs", "src/main.rs", "src/bin/*.rs", "src/bin/*/main.rs"]
    patterns += [program["path"] for program in manifest.get("bin", []) if "path" in program]
    for root in {root for pattern in patterns for root in folder.glob(pattern)}:
        crate = Crate(root)
        yield from circles(sibling_graph(crate))
        yield from library_manners(crate, package)
        if package == COMMAND:
            yield from command_layers(crate)


def check_python(folder: Path) -> Iterator[Fault]:
    files = {
        file: ".".join(file.relative_to(folder.parent).with_suffix("").parts)
        for file in sorted([*folder.rglob("*.py"), *folder.rglob("*.pyi")])
    }
    modules = {name.removesuffix(".__init__") for name in files.values()}
    graph: Graph = defaultdict(dict)
    for file, name in files.items():
        user = name.removesuffix(".__init__")
        for node in ast.walk(ast.parse(file.read_bytes(), file)):
            if isinstance(node, ast.Import):
                imported = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                base = ".".join(filter(None, [*name.split(".")[: -node.level], node.module]))
                members = [f"{base}.{alias.name}" for alias in node.names]
                imported = [member if member in modules else base for member in members]
            else:
                continue
            for used in modules.intersection(imported) - {user}:
                graph[user].setdefault(used, (file, node.lineno))
    return circles(graph)


def everything() -> list[Path]:
    project = Path(__file__).resolve().parent.parent
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*Cargo.toml"]
    names = subprocess.check_output(listing, cwd=project, text=True).split("\0")
    manifests = [project / name for name in names if (project / name).is_file()]
    return [project / "python/taes", *(manifest.parent for manifest in manifests)]


def main(arguments: list[str]) -> int:
    faults: set[Fault] = set()
    for folder in [Path(argument).resolve() for argument in arguments] or everything():
        if (folder / "Cargo.toml").is_file():
            faults.update(check_crate(folder))
        elif (folder / "__init__.py").is_file():
            faults.update(check_python(folder))
        else:
            sys.exit(f"{folder} holds neither a Cargo.toml nor an __init__.py")
    for (file, line), rule in sorted(faults):
        print(f"{os.path.relpath(file)}:{line}: {rule}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
