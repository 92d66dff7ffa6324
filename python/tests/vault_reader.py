"""Restores a vault without taes, by docs/vault-format.md. It needs `cryptography` and `zstandard`.

Usage: python3 vault_reader.py VAULT KEY_FILE OUTPUT
"""

import functools
import io
import os
import sys
from pathlib import Path

import zstandard
from cryptography.cobblestone import Cobblestone256Decryptor

KEY_HEADER = b"TAES\r\n\x01\x00"


def unseal(file, key, label=b""):
    header, stream = KEY_HEADER, file[len(KEY_HEADER) :]
    if file[6] == 2:
        rest = io.BytesIO(file[8:])
        slots = [rest.read(int.from_bytes(rest.read(4), "big")) for _ in range(file[7])]
        (ours,) = (slot for slot in slots if slot.startswith(KEY_HEADER))
        key, header, stream = unseal(ours, key, label), file[: 8 + rest.tell()], rest.read()
    decryptor = Cobblestone256Decryptor(key, header + label)
    return decryptor.update(stream) + decryptor.finalize()


class Fields(io.BytesIO):
    def number(self, signed=False):
        value = shift = 0
        while True:
            (byte,) = self.read(1)
            value |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return value - (1 << shift if signed and byte & 0x40 else 0)

    def text(self):
        return os.fsdecode(self.read(self.number()))

    def time(self):
        return self.number(signed=True) * 10**9 + self.number()

    def each(self, item):
        return [item() for _ in range(self.number())]

    def rest(self, item):
        while self.tell() < len(self.getvalue()):
            yield item()

    def piece(self):
        kind, length = self.number(), self.number()
        return kind, length, self.read(32 if kind else 0)

    def entry(self):
        name, mode, _, _, time = (
            self.text(),
            self.number(),
            self.number(),
            self.number(),
            self.time(),
        )
        self.each(lambda: (self.text(), self.text()))
        kind, never_read = self.number(), False
        if kind == 0:
            never_read = self.number() & 4
        elif kind == 1:
            _size, mark, _inode = self.number(), self.number(), self.number()
            self.time(), self.each(self.number)
            never_read = mark == 3
        body = self.text() if kind == 2 else self.each(self.piece)
        return name, mode, time, kind, None if never_read else body


class Vault:
    """Version 2."""

    def __init__(self, top, key):
        self.top, self.places = top, {}
        ring = Fields(unseal(self.files("keys/0*")[-1].read_bytes(), key, b"TAESVAULT keys"))
        assert ring.number() == 2
        ring.number(), ring.read(8)
        self.naming = ring.each(lambda: ring.read(32))
        self.keys = dict(ring.each(lambda: (ring.read(8).hex(), ring.read(33)[1:])))
        self.pack = functools.lru_cache(8)(self.pack)
        for path in self.files("data/*/*-*"):
            pack, offset = self.pack(path), 0
            table = Fields(pack[-4 - int.from_bytes(pack[-4:], "little") :])
            for _ in range(table.number()):
                name, size, stored = table.read(32), table.number(), table.number()
                self.places[name] = path, offset, stored, size
                offset += stored

    def files(self, pattern):
        return sorted(path for path in self.top.glob(pattern) if path.suffix != ".spare")

    def open(self, path, label):
        return unseal(path.read_bytes(), self.keys[path.stem[-16:]], f"TAESVAULT {label}".encode())

    def pack(self, path):
        return self.open(path, "lists" if path.suffix else "data")

    def chunk(self, name):
        path, offset, stored, size = self.places[name]
        chunk = self.pack(path)[offset : offset + stored]
        return chunk if stored == size else zstandard.decompress(chunk, size)

    def items(self, pieces):
        """A file's contents in parts, or a folder's entries."""
        for kind, length, name in pieces:
            if kind < 2:
                yield self.chunk(name) if kind else bytes(length)
            else:
                fields = Fields(self.chunk(name)[1:])
                yield from (
                    fields.rest(fields.entry)
                    if kind == 2
                    else self.items(fields.rest(fields.piece))
                )

    def walk(self, entry, above=Path()):
        name, mode, time, kind, body = entry
        assert "/" not in name and name != ".."
        if body is None:
            print(f"{above / name}: the backup could not read it", file=sys.stderr)
            return
        yield above / name, mode, time, [None, kind == 1 and b"".join(self.items(body)), body][kind]
        for inner in self.items(body) if kind == 0 else ():
            yield from self.walk(inner, above / name)

    def snapshot(self, number=-1):
        """Each entry's path, permissions, modification time, and contents or target."""
        path = self.files("snapshots/*")[number]
        fields = Fields(self.open(path, f"snapshots/{path.name}"))
        assert fields.number() == 2
        fields.time(), fields.each(lambda: (fields.text(), fields.text()))
        _files, _links, _size, _added = (fields.number() for _ in range(4))
        return self.walk(fields.entry())


def version_1(top, key):
    """The same for the one state of a version 1 vault."""
    key = unseal((top / "keys.taes").read_bytes(), key, b"TAESVAULT keys")
    index = Fields(unseal((top / "index.taes").read_bytes(), key, b"TAESVAULT index"))
    assert index.number() == 1
    index.number(), index.time()
    salts, names = index.each(lambda: (index.read(24).hex(), index.number())[0]), []
    for _ in range(index.number()):
        depth = index.number()
        names[depth:] = [index.text()]
        mode, _user, _group, time = index.number(), index.number(), index.number(), index.time()
        kind, body = index.number(), None
        if kind == 1:
            size, number, offset, _inode = (index.number() for _ in range(4))
            index.time()
            file = size and top / "data" / salts[number][:2] / salts[number][2:]
            body = unseal(file.read_bytes(), key)[offset : offset + size] if size else b""
        elif kind == 2:
            body = index.text()
        yield Path(*names), mode, time, body


if __name__ == "__main__":
    top, key_file, output = map(Path, sys.argv[1:])
    key = bytes.fromhex(key_file.read_text())
    output.mkdir(0o700)
    for path, _, _, body in (
        Vault(top, key).snapshot() if (top / "keys").is_dir() else version_1(top, key)
    ):
        if body is None:
            (output / path).mkdir(exist_ok=True)
        else:
            (output / path).write_bytes(body) if isinstance(body, bytes) else (
                output / path
            ).symlink_to(body)
