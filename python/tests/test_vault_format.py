"""The command's vaults, read by a reader that shares no code with it."""

import os
import random
import stat
import subprocess
import sys
from pathlib import Path

import blake3
import vault_reader
from cobblestone import KEY, message

FIXTURES = Path(__file__).parents[2] / "crates/taes-cli/tests"


def by_path(entries):
    return {str(path): rest for path, *rest in entries}


def pattern(length):
    return (bytes(range(251)) * (length // 251 + 1))[:length]


def test_the_stored_vaults():
    first = by_path(vault_reader.version_1(FIXTURES / "vault-v1/vault", KEY))
    assert list(first) == [".", "café", "empty", "link", "sub", "sub/later", "sub/run", "void"]
    assert first["sub/run"] == [0o755, 1_000_000_000_123_456_789, pattern(20000)]
    assert first["link"][2] == "sub/run"

    vault = vault_reader.Vault(FIXTURES / "vault-v2/vault", KEY)
    assert by_path(vault.snapshot(0)) == first
    second = by_path(vault.snapshot())
    assert second["large"][2] == pattern(80 << 20)
    assert second["sparse"][2] == bytes(8 << 20) + pattern(7)
    assert second["many/1999"][2] == "../large"


def test_the_stored_vault_with_entries_that_were_never_read(capsys):
    entries = by_path(vault_reader.Vault(FIXTURES / "vault-v2/marked", KEY).snapshot())
    assert list(entries) == [".", "a", "closed", "closed/f"]
    assert entries["closed/f"][2] == b"old\n"
    assert [line.split(":")[0] for line in capsys.readouterr().err.splitlines()] == [
        "mail",
        "secret",
    ]


def test_a_new_vault(tmp_path):
    source, top = tmp_path / "in", tmp_path / "v"
    (source / "sub").mkdir(parents=True)
    bodies = {f"sub/{size}": message(size) for size in (0, 5, 16384, 200_000)}
    bodies["large"] = random.Random(1).randbytes(30 << 20) + bytes(5 << 20)
    for name, body in bodies.items():
        (source / name).write_bytes(body)
    (source / "link").symlink_to("sub/5")
    os.utime(source / "sub/5", ns=(0, -1_500_000_000))
    bodies |= {".": None, "sub": None, "link": "sub/5"}
    call = ["encrypt", source, "-o", top, "--vault", "--key", KEY.hex()]
    environment = os.environ | {"XDG_STATE_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-m", "taes", *call], check=True, env=environment)

    def expected(name):
        found = (source / name).lstat()
        return [stat.S_IMODE(found.st_mode), found.st_mtime_ns, bodies[name]]

    vault = vault_reader.Vault(top, KEY)
    assert by_path(vault.snapshot()) == {name: expected(name) for name in bodies}
    for name, (path, *_) in vault.places.items():
        context = f"taes vault 2 names of {'lists' if path.suffix else 'data'}"
        key = blake3.blake3(vault.naming[0], derive_key_context=context).digest()
        assert blake3.blake3(vault.chunk(name), key=key).digest() == name

    (tmp_path / "key").write_text(KEY.hex())
    reader = [sys.executable, vault_reader.__file__, top, tmp_path / "key", tmp_path / "out"]
    subprocess.run(reader, check=True)
    subprocess.run(["diff", "-r", source, tmp_path / "out"], check=True)
