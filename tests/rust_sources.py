"""Reads a Rust crate's modules, and the paths and strings in each, without compiling it.

Macros are read as they are written, and code under every `cfg` counts, except code for tests alone.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

# A path such as ("crate", "mode", "gcm"), and a file with a line number.
Names = tuple[str, ...]
Place = tuple[Path, int]
Tokens = deque[tuple[str, int]]

TOKEN = re.compile(
    r"""//[^\n]* | /\* | [bc]?r(\#*)".*?"\1 | [bc]?"(?:\\.|[^"\\])*" | b?'(?:\\.[^']*|[^'\\])'
    | (?:r\#)?\w+(?:!(?!=))? | :: | \.\.+ | \S""",
    re.DOTALL | re.VERBOSE,
)
COMMENT_MARK = re.compile(r"/\*|\*/")
ITEMS = {"const", "enum", "fn", "impl", "static", "struct", "trait", "type", "union"}
TESTS_ONLY = ("[test]", "[cfg(test)", "[cfg(all(test,")


def tokenize(text: str) -> Tokens:
    tokens: Tokens = deque()
    start, end, line = 0, 0, 1
    while found := TOKEN.search(text, end):
        line += text.count("\n", start, found.start())
        start, end = found.span()
        if found[0] == "/*":
            depth = 1
            while depth and (mark := COMMENT_MARK.search(text, end)):
                depth += 1 if mark[0] == "/*" else -1
                end = mark.end()
        elif not found[0].startswith("//"):
            tokens.append((found[0], line))
    return tokens


def peek(tokens: Tokens, count: int = 1) -> str:
    return "".join(tokens[i][0] for i in range(min(count, len(tokens))))


def skip_item(tokens: Tokens) -> None:
    """Drops an item, a statement, a field or a match arm."""
    depth, ends = 0, {";", "}", ","}
    while tokens and (depth or peek(tokens) not in ")]}"):
        token = tokens.popleft()[0]
        depth += (token in "([{") - (token in ")]}")
        if token in ITEMS:
            ends.discard(",")
        if depth == 0 and token in ends:
            return


def use_tree(tokens: Tokens, path: Names = ()) -> Iterator[tuple[str, Names, int]]:
    """Takes what follows `use`, and gives each name that it binds, with its path and line."""
    while peek(tokens) not in ",;}":
        token, line = tokens.popleft()
        if token == "{":
            while peek(tokens) != "}":
                yield from use_tree(tokens, path)
                if peek(tokens) == ",":
                    tokens.popleft()
            tokens.popleft()
            return
        if token == "as":
            yield tokens.popleft()[0], path, line
            return
        if token not in ("::", "$") and not (token == "self" and path):
            path += (token,)
    yield path[-1], path, line


@dataclass
class Module:
    file: Path
    defines: set[str] = field(default_factory=set)
    imports: dict[str, list[Names]] = field(default_factory=lambda: defaultdict(list))
    paths: list[tuple[Names, Place]] = field(default_factory=list)
    words: dict[str, Place] = field(default_factory=dict)
    strings: list[tuple[str, Place]] = field(default_factory=list)


class Crate:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.modules: dict[Names, Module] = {}
        self.read(("crate",), root, root.parent, tokenize(root.read_text(encoding="utf-8")))
        while sum(self.expand_globs(name) for name in self.modules):
            pass

    def read(self, name: Names, file: Path, folder: Path, tokens: Tokens) -> None:
        """Takes one module from `tokens`. The files of its children are in `folder`."""
        module = self.modules.setdefault(name, Module(file))
        depth, token, path_attribute = 0, "", ""
        while tokens and depth >= 0:
            before, (token, line) = token, tokens.popleft()
            depth += (token == "{") - (token == "}")
            if token == "#" and peek(tokens, 7).startswith(TESTS_ONLY):
                skip_item(tokens)
            elif token == "#" and peek(tokens, 3) == "[path=":
                path_attribute = tokens[3][0].strip('"')
            elif token == "mod" and peek(tokens).isidentifier():
                child = tokens.popleft()[0]
                source, body, below = file, tokens, folder / child
                if tokens.popleft()[0] == ";":
                    source = below / "mod.rs"
                    if path_attribute:
                        source = file.parent / path_attribute
                        below, path_attribute = source.parent, ""
                    elif not source.exists():
                        source = folder / f"{child}.rs"
                    body = tokenize(source.read_text(encoding="utf-8"))
                self.read((*name, child), source, below, body)
            elif token == "use" and peek(tokens) != "<":
                for alias, imported, at in use_tree(tokens):
                    module.imports[alias].append(imported)
                    module.paths.append((imported, (file, at)))
            elif token.rstrip("#").endswith('"'):
                module.strings.append((token, (file, line)))
            elif before in ITEMS - {"impl"} and peek(tokens) != "::" and token not in ITEMS:
                if depth == 0:
                    module.defines.add(token)
            elif token.rstrip("!").isidentifier() and before != ".":
                path: Names = (token,)
                while peek(tokens) == "::" and tokens[1][0].rstrip("!").isidentifier():
                    tokens.popleft()
                    path += (tokens.popleft()[0],)
                module.words.setdefault(token.rstrip("!"), (file, line))
                if len(path) > 1 or token.endswith("!"):
                    module.paths.append((path, (file, line)))

    def expand_globs(self, name: Names) -> int:
        """Imports by name what the module's globs bring in, and says how many names were new."""
        module = self.modules[name]
        known = len(module.imports)
        for *prefix, _ in module.imports["*"]:
            for origin in list(self.resolve(name, name, tuple(prefix))):
                if source := self.modules.get(origin):
                    children = {other[-1] for other in self.modules if other[:-1] == origin}
                    offered = source.defines | source.imports.keys() | children
                else:
                    # What another crate's glob holds is unknown: it may be any lone word here.
                    heads = {path[0] for path, _ in module.paths if len(path) > 1}
                    offered = module.words.keys() - heads
                for word in offered - module.defines - module.imports.keys():
                    module.imports[word].append((*prefix, word))
                    if word in module.words and not (source and word in children):
                        module.paths.append(((word,), module.words[word]))
        return len(module.imports) - known

    def resolve(
        self, user: Names, here: Names, path: Names, seen: tuple[Names, ...] = ()
    ) -> Iterator[Names]:
        """Gives the module that `path` leads to from `here`, or its full path in another crate.

        Re-exports are followed in `user` and its ancestors. Any other module answers for its own.
        """
        for i, word in enumerate(path):
            step = (*here, word.rstrip("!"))
            if word in ("crate", "self", "super"):
                here = {"crate": here[:1], "self": here, "super": here[:-1] or here}[word]
            elif step in self.modules:
                here = step
            else:
                is_name = word != "*" and (i > 0 or not word.endswith("!"))
                origins = self.modules[here].imports.get(step[-1], []) if is_name else []
                if origins and here == user[: len(here)] and step not in seen:
                    for origin in origins:
                        yield from self.resolve(user, here, origin + path[i + 1 :], (*seen, step))
                else:
                    yield here if i else path
                return
        yield here

    def uses(self) -> Iterator[tuple[Names, Names, Place]]:
        """Every use in the crate: the module that makes it, what it resolves to, and where."""
        for name, module in self.modules.items():
            for path, place in module.paths:
                for used in self.resolve(name, name, path):
                    yield name, used, place
