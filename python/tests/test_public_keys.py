"""Version 2 files: public keys, several secrets and armor, beside stock age and `cryptography`."""

import base64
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
from cobblestone import KEY, message, their_unseal
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from test_command import run

import taes

PROJECT = Path(__file__).parents[2]
STORED = PROJECT / "crates/taes-file/tests/sealed-v2"
IDENTITY = STORED / "pq.id"
RECIPIENT = re.search(r"age1pq\w+", IDENTITY.read_text())[0]
PLAIN = message(40_000)
CHEAP = {"argon2_memory_kib": 1024, "argon2_passes": 1}


def skip(missing):
    assert "TAES_NO_SKIPS" not in os.environ, f"CI needs {missing}"
    pytest.skip(f"SKIPPED: no {missing}")


def need(program):
    if not shutil.which(program):
        skip(program)


def need_age():
    """Some builds report no version, so look for post-quantum keys, which came with 1.3."""
    need("age")
    need("age-keygen")
    if subprocess.run(["age-keygen", "-pq"], capture_output=True).returncode:
        skip("age 1.3")


def bech32(prefix, data):
    """BIP 173, without its limit on the length."""
    bits = "".join(f"{byte:08b}" for byte in data)
    values = [int(bits[at : at + 5].ljust(5, "0"), 2) for at in range(0, len(bits), 5)]
    expanded = [*(ord(c) >> 5 for c in prefix), 0, *(ord(c) & 31 for c in prefix)]
    check = 1
    for value in [*expanded, *values, *[0] * 6]:
        top, check = check >> 25, (check & 0x1FFFFFF) << 5 ^ value
        for bit, term in enumerate([0x3B6A57B2, 0x26508E6D, 0x1EA119FA, 0x3D4233DD, 0x2A1462B3]):
            check ^= term * (top >> bit & 1)
    values += [(check ^ 1) >> shift & 31 for shift in range(25, -1, -5)]
    return prefix + "1" + "".join("qpzry9x8gf2tvdw0s3jn54khce6mua7l"[value] for value in values)


def ssh_recipient(kind, *fields):
    key = b"".join(len(field).to_bytes(4) + field for field in (kind.encode(), *fields))
    return f"{kind} {base64.b64encode(key).decode()}"


@pytest.mark.parametrize("armor", [[], ["--armor"]], ids=["binary", "armored"])
def test_the_manual_s_script_recovers_what_the_command_wrote(tmp_path, armor):
    need_age()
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
    (tmp_path / "file").write_bytes((STORED / "everyone.taes").read_bytes()[12:124])
    slot = subprocess.run([*call[:-2], "key", "key"], cwd=tmp_path, capture_output=True)
    assert (slot.returncode, slot.stdout, b"slot" in slot.stderr) == (1, b"", True)


@pytest.mark.parametrize("name", ["everyone.taes", "everyone.txt"])
def test_stored_files_open_in_every_way(name):
    plain, file = bytes(i % 251 for i in range(16_484)), STORED / name
    age, ssh = STORED / "x25519.id", STORED / "ssh"
    identities = [age, str(age), [IDENTITY, age.read_text()], ssh.read_bytes()]
    identities += [file.read_text().encode("utf-16") for file in (age, ssh)]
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
    assert writing.ls(str(tmp_path), detail=True)[0]["size"] is None
    with pytest.raises(taes.WrongSecretError, match="needs an identity"):
        writing.cat_file(str(tmp_path / "a"))

    reading = fsspec.filesystem("taes", secret=taes.Secret(identities=IDENTITY))
    reading = pickle.loads(pickle.dumps(reading))
    assert reading.ls(str(tmp_path), detail=True)[0]["size"] == len(PLAIN)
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
    assert asked == [f"Passphrase of the SSH key {key}: "]


def test_of_several_locked_keys_only_the_one_that_fits_is_asked_for(tmp_path):
    need("ssh-keygen")
    keys = [tmp_path / name for name in ("ed25519", "rsa", "second-ed25519")]
    for key in keys:
        kind = key.name.removeprefix("second-")
        subprocess.run(["ssh-keygen", "-q", "-a1", "-Nsesame", "-t", kind, "-f", key], check=True)
    asked = []
    secret = taes.Secret(identities=keys, prompt=lambda text: asked.append(text) or "sesame")
    for key in reversed(keys):
        sealed = taes.seal(b"x", secret=taes.Secret(recipients=f"{key}.pub"))
        assert taes.unseal(sealed, secret=secret) == b"x"
    assert asked == [f"Passphrase of the SSH key {key}: " for key in reversed(keys)]
    with pytest.raises(taes.WrongSecretError, match="does not unlock the SSH key"):
        taes.unseal(sealed, secret=taes.Secret(identities=keys, prompt=lambda _: "wrong"))


@pytest.mark.parametrize("armor", [[], ["-a"]], ids=["binary", "armored"])
def test_an_identity_file_that_age_encrypted(tmp_path, armor):
    need_age()
    # age reads a passphrase only from a terminal.
    age = ["age", "-p", *armor, "-o", str(file := tmp_path / "id"), str(IDENTITY)]
    user, terminal = os.openpty()
    with subprocess.Popen(age, stdin=terminal, stderr=terminal, start_new_session=True):
        for prompt in (b"Enter", b"Confirm"):
            seen = b""
            while prompt not in seen:
                seen += os.read(user, 1000)
            os.write(user, b"sesame\n")
    os.close(user), os.close(terminal)
    asked = []
    secret = taes.Secret(identities=file, prompt=lambda text: asked.append(text) or "sesame")
    assert taes.unseal((STORED / "post-quantum.taes").read_bytes(), secret=secret) == b""
    assert asked == [f"Passphrase of the identity file {file}: "]


def test_a_pickle_without_the_newer_fields_still_opens_files():
    secret = taes.Secret(identities=IDENTITY)
    del secret._is_ambiguous
    secret._more = type(secret._more)(*secret._more[:4])
    secret = pickle.loads(pickle.dumps(secret))
    assert taes.unseal((STORED / "post-quantum.taes").read_bytes(), secret=secret) == b""


def pem(key, form, password=None):
    lock = serialization.BestAvailableEncryption(password) if password else None
    form = getattr(serialization.PrivateFormat, form)
    return key.private_bytes(serialization.Encoding.PEM, form, lock or serialization.NoEncryption())


@pytest.mark.parametrize("beside_age", [False, True], ids=["alone", "beside-age"])
def test_private_keys_in_every_form(tmp_path, beside_age):
    if beside_age:
        need_age()
    for key, forms in [
        (ed25519.Ed25519PrivateKey.generate(), ["OpenSSH", "PKCS8"]),
        (rsa.generate_private_key(65537, 2048), ["OpenSSH", "PKCS8", "TraditionalOpenSSL"]),
    ]:
        openssh = (serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
        public = key.public_key().public_bytes(*openssh)
        sealed = taes.seal(b"x", secret=taes.Secret(recipients=public))
        for form in forms:
            (tmp_path / "id").write_bytes(text := pem(key, form))
            for saved in (text, b"Bag Attributes\r\n" + text.replace(b"\n", b"\r\n")):
                assert taes.unseal(sealed, secret=taes.Secret(identities=saved)) == b"x"
            if beside_age:
                slot = sealed[12 : 12 + int.from_bytes(sealed[8:12])]
                master = subprocess.check_output(["age", "-d", "-i", tmp_path / "id"], input=slot)
                assert their_unseal(sealed, sealed[: 12 + len(slot)], master) == b"x"
            with pytest.raises(taes.ParameterError, match="damaged"):
                taes.Secret(identities=text[:-60])
        for form in forms[1:]:
            with pytest.raises(taes.ParameterError, match="has a passphrase"):
                taes.Secret(identities=pem(key, form, b"sesame"))
    for form in ("OpenSSH", "PKCS8", "TraditionalOpenSSL"):
        with pytest.raises(taes.ParameterError, match=r"Ed25519 n?or RSA"):
            taes.Secret(identities=pem(ec.generate_private_key(ec.SECP256R1()), form))


def test_weak_public_keys_are_refused():
    p = 2**255 - 19
    u_of_order_8 = [
        0x00B8495F16056286FDB1329CEB8D09DA6AC49FF1FAE35616AEB8413B7C7AEBE0,
        0x57119FD0DD4E22D8868E1C58C45C44045BEF839C55B1D0B1248C50A3BC959C5F,
    ]

    def encodings(more):
        numbers = (0, 1, p - 1, p, p + 1, *more)
        return [(n | top).to_bytes(32, "little") for n in numbers for top in (0, 2**255)]

    u, y = encodings(u_of_order_8), encodings((n - 1) * pow(n + 1, -1, p) % p for n in u_of_order_8)
    modulus = (2**2203 - 1) * (2**2281 - 1)
    for recipient in [
        *(bech32("age", point) for point in u),
        *(bech32("age1pq", b"\1" * 1184 + point) for point in u),
        *(ssh_recipient("ssh-ed25519", point) for point in y),
        *(ssh_recipient("ssh-rsa", bytes([e]), modulus.to_bytes(561)) for e in (0, 1, 2)),
        ssh_recipient("ssh-rsa", b"\3", (modulus + 1).to_bytes(561)),
    ]:
        with pytest.raises(taes.ParameterError, match="is weak"):
            taes.Secret(recipients=recipient)
    result = run("encrypt", "-r", ssh_recipient("ssh-ed25519", bytes(32)))
    assert (result.returncode, result.stdout, b"is weak" in result.stderr) == (2, b"", True)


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
