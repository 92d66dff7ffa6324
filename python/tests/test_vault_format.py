"""A reader of vaults that follows docs/backups.md, and shares no code with the command."""

import io
import os
import stat
import subprocess
import sys
from pathlib import Path

from cobblestone import KEY, KEY_HEADER, message
from cryptography.cobblestone import Cobblestone256Decryptor

FIXTURE = Path(__file__).parents[2] / "crates/taes-cli/tests/vault-v1/vault"


def unseal(file, key, label=b""):
    header, stream = KEY_HEADER, file[len(KEY_HEADER) :]
    if file[6] == 2:
        rest = io.BytesIO(file[8:])
        slots = [rest.read(int.from_bytes(rest.read(4), "big")) for _ in range(file[7])]
        (ours,) = (slot for slot in slots if slot.startswith(KEY_HEADER))
        key, header, stream = unseal(ours, key, label), file[: 8 + rest.tell()], rest.read()
    decryptor = Cobblestone256Decryptor(key, header + label)
    return decryptor.update(stream) + decryptor.finalize()


class Index(io.BytesIO):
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


def read_vault(vault):
    """Each path's permissions, modification time, and contents or target."""
    key = unseal((vault / "keys.taes").read_bytes(), KEY, b"TAESVAULT keys")
    index = Index(unseal((vault / "index.taes").read_bytes(), key, b"TAESVAULT index"))
    version, _generation, _written = index.number(), index.number(), index.time()
    assert version == 1
    objects, tree, names = [], {}, []
    for _ in range(index.number()):
        salt, length = index.read(24), index.number()
        file = (vault / "data" / salt[:1].hex() / salt[1:].hex()).read_bytes()
        objects.append(unseal(file, key))
        assert file[8:32] == salt and len(objects[-1]) == length
    for _ in range(index.number()):
        depth = index.number()
        names[depth:] = [index.text()]
        mode, _user, _group, modified = index.number(), index.number(), index.number(), index.time()
        kind, body = index.number(), None
        if kind == 1:
            size, number, offset, _inode = (index.number() for _ in range(4))
            index.time()
            body = objects[number][offset : offset + size] if size else b""
        elif kind == 2:
            body = index.text()
        tree["/".join(names[1:])] = (mode, modified, body)
    assert index.read() == b""
    return tree


def test_the_stored_vault():
    tree = read_vault(FIXTURE)
    assert list(tree) == ["", "café", "empty", "link", "sub", "sub/later", "sub/run", "void"]
    pattern = bytes(i % 251 for i in range(20000))
    assert tree["sub/run"] == (0o755, 1_000_000_000_123_456_789, pattern)
    assert tree["link"][2] == "sub/run"


def test_a_new_vault(tmp_path):
    source = tmp_path / "in"
    (source / "sub").mkdir(parents=True)
    bodies = {"": None, "sub": None, "link": "sub/5"}
    for size in (0, 5, 16384, 200_000, 3 << 20):
        bodies[f"sub/{size}"] = message(size)
        (source / f"sub/{size}").write_bytes(message(size))
    (source / "link").symlink_to("sub/5")
    os.utime(source / "sub/5", ns=(0, -1_500_000_000))
    call = ["encrypt", source, "-o", tmp_path / "v", "--vault", "--key", KEY.hex()]
    subprocess.run([sys.executable, "-m", "taes", *call], check=True)

    def expected(name):
        found = (source / name).lstat()
        return stat.S_IMODE(found.st_mode), found.st_mtime_ns, bodies[name]

    assert read_vault(tmp_path / "v") == {name: expected(name) for name in bodies}
