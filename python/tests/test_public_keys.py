"""Version 2 files: public keys, several secrets and armor, beside stock age and `cryptography`."""

import io
import os
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import fsspec
import pytest
from cobblestone import KEY, message
from test_command import run

import taes

PROJECT = Path(__file__).parents[2]
STORED = PROJECT / "crates/taes-file/tests/sealed-v2"
IDENTITY = STORED / "pq.id"
RECIPIENT = re.search(r"age1pq\w+", IDENTITY.read_text())[0]
PLAIN = message(40_000)
CHEAP = {"argon2_memory_kib": 1024, "argon2_passes": 1}


def need(program):
    if not shutil.which(program):
        assert "TAES_NO_SKIPS" not in os.environ, f"CI needs {program}"
        pytest.skip(f"SKIPPED: no {program}")


@pytest.mark.parametrize("armor", [[], ["--armor"]], ids=["binary", "armored"])
def test_the_manual_s_script_recovers_what_the_command_wrote(tmp_path, armor):
    need("age")
    script = (PROJECT / "docs/recovery.md").read_text().split("```python\n")[1].split("```")[0]
    for name, text in {"key": KEY.hex(), "other": "ab" * 32, "password": "cre\u0300me\n"}.items():
        (tmp_path / name).write_text(text, "utf-8")
    shutil.copy(IDENTITY, tmp_path / "identity")
    key, other = (["--key-file", tmp_path / name] for name in ("key", "other"))
    password = ["--password-file", tmp_path / "password", "--argon2-memory", "1M"]
    for options, kinds in [
        (["-r", RECIPIENT, *other, *key, *password], ["identity", "key", "password"]),
        (key, ["key"]),
        (password, ["password"]),
    ]:
        (tmp_path / "file").write_bytes(run("encrypt", *options, *armor, data=PLAIN).stdout)
        for kind in kinds:
            call = [sys.executable, "-c", script, "file", kind, kind]
            assert subprocess.check_output(call, cwd=tmp_path) == PLAIN


@pytest.mark.parametrize("name", ["everyone.taes", "everyone.txt"])
def test_stored_files_open_in_every_way(name):
    plain, file = bytes(i % 251 for i in range(16_484)), STORED / name
    age, ssh = STORED / "x25519.id", STORED / "ssh"
    identities = [age, str(age), [IDENTITY, age.read_text()], ssh.read_bytes()]
    secrets = [taes.Secret(identities=each) for each in identities]
    for secret in [*secrets, taes.Secret(key=KEY), taes.Secret(password="crème brûlée")]:
        assert taes.unseal(file.read_bytes(), secret=secret) == plain
        with taes.open(file, secret=secret) as reader:
            reader.seek(16_380)
            assert (reader.read(), reader.size) == (plain[16_380:], len(plain))
    with subprocess.Popen(["cat", file], stdout=subprocess.PIPE) as cat:
        assert taes.open(cat.stdout, key=KEY).read() == plain


def test_a_secret_seals_for_all_its_readers(tmp_path):
    team = tmp_path / "team.txt"
    team.write_bytes(f"# équipe\r\n{RECIPIENT}\r\n".encode("utf-16"))
    sealed = taes.seal(PLAIN, secret=taes.Secret(recipients=team, key=KEY, password="pw", **CHEAP))
    for options in (["-i", IDENTITY], ["--key", KEY.hex()], ["--password", "pw"]):
        assert run("decrypt", *options, data=sealed).stdout == PLAIN
    assert b"1024 KiB, 1 passes, 4 lanes" in run("inspect", "-", data=sealed).stdout
    alone = taes.seal(b"", secret=taes.Secret(password="pw", argon2_lanes=2, **CHEAP))
    assert alone.startswith(b"TAES\r\n\1\1\0\0\4\0\0\0\0\1\0\0\0\2")


def test_a_file_system_that_can_only_write_and_one_that_reads(tmp_path):
    writing = fsspec.filesystem("taes", secret=taes.Secret(recipients=RECIPIENT))
    writing.pipe_file(str(tmp_path / "a"), PLAIN)
    assert writing.ls(str(tmp_path))[0]["size"] is None
    with pytest.raises(taes.WrongSecretError, match="needs an identity"):
        writing.cat_file(str(tmp_path / "a"))

    reading = fsspec.filesystem("taes", secret=taes.Secret(identities=IDENTITY))
    reading = pickle.loads(pickle.dumps(reading))
    assert reading.ls(str(tmp_path))[0]["size"] == len(PLAIN)
    assert reading.cat_file(str(tmp_path / "a"), 20_000, 20_009) == PLAIN[20_000:20_009]
    assert "AGE-SECRET" not in repr(reading.storage_options)
    with pytest.raises(TypeError, match="secret="):
        fsspec.filesystem("taes", identities=IDENTITY.read_text())


def test_a_locked_identity_is_asked_for_once(tmp_path):
    need("ssh-keygen")
    key = tmp_path / "id"
    subprocess.run(["ssh-keygen", "-q", "-a1", "-Nsesame", "-ted25519", "-f", key], check=True)
    files = [run("encrypt", "-R", f"{key}.pub", data=PLAIN).stdout for _ in range(2)]
    with pytest.raises(taes.Error, match="has a passphrase"):
        taes.unseal(files[0], secret=taes.Secret(identities=key))
    asked = []
    secret = taes.Secret(identities=key, prompt=lambda text: asked.append(text) or "sesame")
    assert taes.unseal(files[0], secret=secret) == PLAIN
    assert taes.open(io.BytesIO(files[1]), secret=secret).read() == PLAIN
    assert asked == ["Passphrase of the SSH key: "]


def test_mistakes_are_named_and_private_keys_never_shown():
    private = IDENTITY.read_text().split()[-1]
    for options, error, text in [
        ({"recipients": RECIPIENT[:-1]}, taes.ParameterError, "mistyped"),
        ({"recipients": private}, taes.ParameterError, "private key"),
        ({"identities": private[:-1]}, taes.ParameterError, "mistyped"),
        ({"identities": RECIPIENT}, taes.ParameterError, "public key"),
        ({"identities": STORED / "missing"}, FileNotFoundError, "missing"),
        ({"recipients": []}, TypeError, "one of"),
        ({"recipients": RECIPIENT, "key": KEY, "bare": True}, TypeError, "bare"),
        ({"key": KEY, "argon2_passes": 2}, TypeError, "only a password"),
        ({"password": "pw", "argon2_passes": 33}, taes.ParameterError, "limit is 32"),
        ({"password": "pw", "argon2_passes": -1}, taes.ParameterError, "32 passes"),
    ]:
        with pytest.raises(error, match=text) as caught:
            taes.Secret(**options)
        assert private[25:50] not in repr(caught.value)
    with pytest.raises(taes.ParameterError, match="only opens"):
        taes.seal(b"", secret=taes.Secret(identities=private))
    sealed = taes.seal(b"", secret=taes.Secret(recipients=RECIPIENT))
    with pytest.raises(taes.WrongSecretError, match="no identity matches"):
        taes.unseal(sealed, secret=taes.Secret(identities=STORED / "x25519.id"))
