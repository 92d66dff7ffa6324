"""The same seeded calls on a store and on `taes::` over its twin.

Results and errors must agree, and so must what the servers then hold: names, permissions, links,
headers and, once `cryptography` has opened them, contents.
"""

import contextlib
import os
import random
import stat

import fsspec
import pytest
import servers
from cobblestone import CHUNK, KEY, KEY_HEADER, their_seal, their_unseal
from s3_mock import S3

NAMES = ["a", "b.csv", "with space", "日本", "d/a", "d/b.csv", "d/e/f", "missing/a", "private"]
SPECIAL = {"file": ["link", "d"], "sftp": ["link", "locked"], "s3": ["locked"], "http": []}
SIZES = [0, 1, 100, CHUNK - 1, CHUNK, CHUNK + 1, 5 * CHUNK + 7]
# These tell of the stored bytes, or of the moment.
UNSHARED = {"ETag", "VersionId", "Last-Modified", "created", "mtime", "time", "ino"}


class Side:
    """One of the twins. Paths are shown without the root, which differs."""

    def __init__(self, stack, kind, folder, sealed):
        self.kind, self.folder, self.sealed, self.s3 = kind, folder, sealed, None
        self.local = folder.with_suffix(".local")
        for it in (folder / "d/e", self.local):
            it.mkdir(parents=True)
        if kind == "s3":
            self.s3 = stack.enter_context(S3())
            stack.callback(self.s3.shutdown)
            url, options = "s3://bucket", self.s3.options
        elif kind == "file":
            url, options = f"file://{folder}", {}
        else:
            server = servers.sftp if kind == "sftp" else servers.web
            url, options = stack.enter_context(server(folder))
        options |= {"skip_instance_cache": True}
        if sealed:
            url, options = f"taes::{url}", {"key": KEY, "verify_sizes": True, kind: options}
        self.fs, root = fsspec.url_to_fs(url, **options)
        self.root = root.rstrip("/")
        for name in ("a", "d/a", "d/e/f", "private", "locked"):
            data = name.encode() * 9000
            data = their_seal(data, KEY_HEADER) if sealed else data
            (folder / name).write_bytes(data)
            if self.s3:
                self.s3.objects[name] = data
        (folder / "private").chmod(0o600)
        (folder / "locked").chmod(0o444)
        if "link" in SPECIAL[kind]:
            (folder / "link").symlink_to("private")

    def at(self, name):
        return f"{self.root}/{name}"

    def shown(self, value):
        if isinstance(value, Exception):
            return type(value)
        if isinstance(value, dict):
            return {self.shown(k): self.shown(v) for k, v in value.items() if k not in UNSHARED}
        if isinstance(value, list | tuple):
            return [self.shown(it) for it in value]
        if isinstance(value, str):
            return value.replace(self.root, "") if self.root else value
        return value

    def held(self):
        def opened(data):
            return their_unseal(data, KEY_HEADER) if self.sealed else data

        if self.s3:
            assert not self.s3.uploads
            return {k: (opened(v), self.s3.headers.get(k)) for k, v in self.s3.objects.items()}
        held = {}
        for path in self.folder.rglob("*"):
            mode = path.lstat().st_mode
            data = opened(path.read_bytes()) if stat.S_ISREG(mode) else None
            held[str(path.relative_to(self.folder))] = (stat.filemode(mode), data)
        return held

    def downloaded(self):
        files = [it for it in self.local.rglob("*") if it.is_file()]
        return {str(it.relative_to(self.local)): it.read_bytes() for it in files}


def by_name(listing):
    return sorted(listing, key=lambda it: it["name"] if isinstance(it, dict) else it)


def some_call(rng, kind):
    """A name and a function of a `Side`, with all its choices made."""
    name, other = rng.sample(NAMES + SPECIAL[kind], 2)
    names, folder = rng.sample(NAMES, 3), rng.choice(["", "d", "d/e", "missing"])
    data, detail = rng.randbytes(rng.choice(SIZES)), rng.random() < 0.7
    start, count = rng.choice([0, 1, 8999]), rng.choice([1, 70, 3 * CHUNK])
    mode, on_error = rng.choice("wwax"), rng.choice(["raise", "omit", "return"])
    extra = rng.choice([{}, {"ContentType": "text/csv", "Metadata": {"by": "test"}}])
    # s3fs drops the options of an empty file.
    extra = extra if kind == "s3" and data else {}
    if mode == "x" and (kind in ("sftp", "http") or not data):
        # paramiko opens such a file for reading only, and s3fs lets an empty one replace another.
        mode = "w"

    def within(side):
        """Stores differ among themselves on a range that starts past the end."""
        return min(start, max(0, side.fs.size(side.at(name)) - 1))

    def write(side):
        with side.fs.open(side.at(name), mode + "b", **extra) as file:
            file.write(data[:50])
            file.write(data[50:])

    def read(side):
        with side.fs.open(side.at(name)) as file:
            file.seek(within(side))
            return file.read(count), file.tell(), file.read(), file.read(1)

    def put(side):
        (side.local / "up").write_bytes(data)
        # The web server takes no POST, which is the default.
        how = {"method": "put"} if kind == "http" and detail else {}
        side.fs.put_file(str(side.local / "up"), side.at(name), **how)

    def put_tree(side):
        (tree := side.local / "tree/sub").mkdir(parents=True, exist_ok=True)
        for it in (tree / "x", tree.parent / "y"):
            it.write_bytes(data)
        side.fs.put(str(tree.parent), side.at("d"), recursive=True)

    def get(side):
        side.fs.size(side.at(name))
        side.fs.get(side.at(name), str(side.local / "down"))

    def in_transaction(side):
        with contextlib.suppress(ZeroDivisionError), side.fs.transaction:
            with side.fs.open(side.at("b.csv"), "wb") as file:
                file.write(data + b".")
            assert detail or 1 / 0

    def text(side):
        side.fs.write_text(side.at(name), "é\n日本\n", encoding="utf-8")
        return side.fs.read_text(side.at(name), encoding="utf-8")

    calls = {
        "read": read,
        "write": write,
        "get": get,
        "put": put,
        "pipe_file": lambda it: it.fs.pipe_file(it.at(name), data, **extra) and None,
        "pipe": lambda it: it.fs.pipe({it.at(each): data for each in NAMES[:3]}) and None,
        "cat_file": lambda it: it.fs.cat_file(it.at(name)),
        "range": lambda it: it.fs.cat_file(it.at(name), start=within(it), end=start + count),
        "cat": lambda it: it.fs.cat([*map(it.at, names)], on_error=on_error),
        "cat_ranges": lambda it: it.fs.cat_ranges([*map(it.at, names)], [0] * 3, [count] * 3),
        "head": lambda it: it.fs.head(it.at(name), count),
        "info": lambda it: it.fs.info(it.at(name)),
        "sizes": lambda it: it.fs.sizes([*map(it.at, names)]),
        "exists": lambda it: (it.fs.exists(it.at(name)), it.fs.isfile(it.at(name))),
        "ls": lambda it: by_name(it.fs.ls(it.at(folder), detail=detail and kind != "http")),
    }
    if kind != "http":
        calls |= {
            "text": text,
            "get_tree": lambda it: it.fs.get(it.at("d"), f"{it.local}/d/", recursive=True) and None,
            "tail": lambda it: it.fs.tail(it.at(name), count),
            "plain ls": lambda it: by_name(it.fs.ls(it.at(folder))),
            "find": lambda it: it.fs.find(it.at("d"), detail=detail, withdirs=count > 1),
            "glob": lambda it: it.fs.glob(it.at("**/*.csv"), detail=detail),
            "walk": lambda it: sorted(
                (a, sorted(b), sorted(c)) for a, b, c in it.fs.walk(it.at("d"))
            ),
            "du": lambda it: it.fs.du(it.at("d" if count > 1 else ""), total=detail),
            "tree": lambda it: it.fs.tree(it.at("d/e"), display_size=detail),
            "isdir": lambda it: it.fs.isdir(it.at(folder)),
            "touch": lambda it: it.fs.touch(it.at(name), truncate=detail) and None,
            "copy": lambda it: it.fs.copy(it.at(name), it.at(other)),
            "mv": lambda it: it.fs.mv(it.at(names[0]), it.at(names[1])),
            "rm": lambda it: it.fs.rm(it.at(names[0])) and None,
            "makedirs": lambda it: it.fs.makedirs(it.at(folder), exist_ok=detail),
        }
    if kind in ("file", "s3"):
        # fsspec's SFTP cannot put a folder, and its transactions need a /tmp.
        calls |= {"put_tree": put_tree, "transaction": in_transaction}
    if kind == "file":
        calls["chmod"] = lambda it: it.fs.chmod(it.at(names[0]), 0o640)
    which = rng.choice(sorted(calls))
    return f"{which}: {name!r}, {other!r}, {names}, {folder!r}, {mode}, {len(data)}", calls[which]


def outcome(side, call):
    try:
        result = call(side)
    except Exception as error:
        result = error
    return side.shown(result), side.held(), side.downloaded()


@pytest.mark.parametrize("seed", range(int(os.environ.get("TAES_SEEDS", 2))))
@pytest.mark.parametrize("kind", SPECIAL)
def test_twins_agree(tmp_path, kind, seed):
    rng, done = random.Random(seed), []
    with contextlib.ExitStack() as stack:
        bare, ours = (Side(stack, kind, tmp_path / f"{it:d}", it) for it in (False, True))
        for _ in range(150):
            label, call = some_call(rng, kind)
            done.append(label)
            expected, got = outcome(bare, call), outcome(ours, call)
            for part in range(3):
                assert got[part] == expected[part], done[-3:]
