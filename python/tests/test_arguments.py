"""What `open`, `seal` and `unseal` take: modes, contexts and key files."""

import gzip
import io
import os
import pickle
import subprocess
import sys

import pytest
from cobblestone import CHUNK, KEY, KEY_HEADER, message, their_seal, their_unseal

import taes


def write(plain, **options):
    with taes.open(stored := io.BytesIO(), "wb", **options) as file:
        file.write(plain)
    return stored.getvalue()


def read(sealed, **options):
    return taes.open(io.BytesIO(sealed), **options).read()


@pytest.mark.parametrize("action", "wx")
@pytest.mark.parametrize("form", ["", "b", "t"])
def test_the_modes_of_gzip_open(tmp_path, action, form):
    data = "text" if form == "t" else b"text"
    for module, options in ((gzip, {}), (taes, {"key": KEY})):
        path = tmp_path / module.__name__
        with module.open(path, action + form, **options) as file:
            file.write(data)
        with module.open(path, "r" + form, **options) as file:
            assert file.read() == data
        with pytest.raises(FileExistsError):
            module.open(path, "x" + form, **options)
        with pytest.raises(ValueError):
            module.open(path, "r", encoding="utf-8", **options)
    assert their_unseal(path.read_bytes(), KEY_HEADER) == b"text"


def test_an_exclusive_file_replaces_nothing(tmp_path):
    (tmp_path / "link").symlink_to("nowhere")
    with pytest.raises(FileExistsError):
        taes.open(tmp_path / "link", "x", key=KEY)
    with pytest.raises(FileExistsError), taes.open(tmp_path / "f", "x", key=KEY):
        (tmp_path / "f").write_bytes(b"came first")
    assert (tmp_path / "f").read_bytes() == b"came first"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["f", "link"]


@pytest.mark.parametrize("header", [KEY_HEADER, b""], ids=["header", "bare"])
@pytest.mark.parametrize("context", [b"", b"users/17", message(70_000)], ids=len)
def test_the_context_follows_the_header_in_cobblestones(header, context):
    plain, options = message(CHUNK + 1), {"key": KEY, "bare": not header, "context": context}
    for seal in (taes.seal, write):
        stream = seal(plain, **options).removeprefix(header)
        assert their_unseal(header + context + stream, header + context) == plain
    sealed = header + their_seal(plain, header + context).removeprefix(header + context)
    options["context"] = memoryview(context)
    assert taes.unseal(sealed, **options) == read(sealed, **options) == plain


@pytest.mark.parametrize(
    "secret",
    [
        {"key": KEY},
        {"key": KEY, "bare": True},
        {"password": "pw", "argon2_memory_kib": 64},
        {"key": KEY, "password": "pw", "argon2_memory_kib": 64},
    ],
    ids=["key", "bare", "password", "both"],
)
def test_another_context_does_not_open(secret):
    secret = taes.Secret(**secret)
    bound, free = (taes.seal(b"x", secret=secret, context=it) for it in (b"ab", b""))
    for unseal in (taes.unseal, read):
        assert unseal(bound, secret=secret, context=b"ab") == unseal(free, secret=secret) == b"x"
        for sealed, context in ((bound, b"a"), (bound, b"ab\0"), (free, b"ab")):
            with pytest.raises(taes.WrongSecretError, match="wrong context"):
                unseal(sealed, secret=secret, context=context)
        with pytest.raises(taes.AuthenticationError):
            unseal(bound, secret=secret)


def test_a_context_that_was_left_out_is_named_where_the_secret_is_proved():
    secret = taes.Secret(key=KEY, password="pw", argon2_memory_kib=64)
    with pytest.raises(taes.DamagedError, match="sealed with a context"):
        taes.unseal(taes.seal(b"x", secret=secret, context=b"ab"), secret=secret)


def test_a_vaults_own_file_is_another_format():
    sealed = bytearray(taes.seal(b"x", key=KEY))
    sealed[8:17] = b"TAESVAULT"
    with pytest.raises(taes.FormatError, match="part of a vault"):
        taes.unseal(sealed, key=KEY)


def test_a_refused_context_leaves_the_old_file(tmp_path):
    (path := tmp_path / "f").write_bytes(b"old")
    for context, error in ((b"TAESVAULT", taes.ParameterError), ("text", TypeError)):
        with pytest.raises(error):
            taes.open(path, "wb", key=KEY, context=context)
        with pytest.raises(error):
            taes.seal(b"", key=KEY, context=context)
    assert [it.read_bytes() for it in tmp_path.iterdir()] == [b"old"]


def test_the_commands_key_file(tmp_path):
    command = [sys.executable, "-m", "taes"]
    subprocess.run([*command, "keygen", "-o", path := tmp_path / "k"], check=True)
    sealed = subprocess.check_output([*command, "encrypt", "--key-file", path], input=b"plain")
    assert taes.unseal(sealed, key_file=path) == read(sealed, key_file=str(path)) == b"plain"
    assert taes.unseal(sealed, secret=taes.Secret(key_file=path)) == b"plain"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_file_as_editors_save_it(tmp_path, encoding):
    for text in (KEY.hex(), KEY.hex(" ").upper() + "\r\n", f" {KEY.hex(':')}\n\n"):
        (tmp_path / "k").write_bytes(text.encode(encoding))
        assert their_unseal(taes.seal(b"x", key_file=tmp_path / "k"), KEY_HEADER) == b"x"


def test_mistakes_with_keys_say_what_to_pass_and_show_no_key(tmp_path):
    for name, contents in {"raw": KEY, "short": b"8d" * 16, "key": KEY.hex().encode()}.items():
        (tmp_path / name).write_bytes(contents)
    for options, error, advice in [
        ({"key": KEY.hex()}, TypeError, "key_file=PATH.*fromhex"),
        ({"key": tmp_path / "key"}, TypeError, "key_file=PATH"),
        ({"key": KEY.hex().encode() + b"\n"}, taes.ParameterError, "looks like hex"),
        ({"password": KEY}, TypeError, "takes a str"),
        ({"key_file": KEY.hex()}, FileNotFoundError, "takes its path"),
        ({"key_file": tmp_path}, IsADirectoryError, tmp_path.name),
        ({"key_file": tmp_path / "raw"}, taes.ParameterError, "holds hex.*key="),
        ({"key_file": tmp_path / "short"}, taes.ParameterError, "32"),
        ({"key_file": "/dev/zero"}, taes.ParameterError, "limit"),
        ({"key_file": tmp_path / "key", "key": KEY}, TypeError, "not both"),
    ]:
        for call in (taes.Secret, lambda **options: taes.seal(b"", **options)):
            with pytest.raises(error, match=advice) as caught:
                call(**options)
            assert KEY.hex()[:12] not in f"{caught.value} {caught.value!r}"


def test_a_key_file_with_a_lone_digit_only_opens(tmp_path):
    (lone := tmp_path / "lone").write_text("1:" * 63 + "1")
    sealed = their_seal(b"old", KEY_HEADER, b"\x11" * 32)
    secrets = [taes.Secret(key_file=lone), taes.Secret(key_file=lone, password="pw")]
    secrets += pickle.loads(pickle.dumps(secrets))
    for options in [{"key_file": lone}, *({"secret": secret} for secret in secrets)]:
        assert taes.unseal(sealed, **options) == b"old"
        with pytest.raises(taes.ParameterError, match="stands alone"):
            taes.seal(b"", **options)
        with pytest.raises(taes.ParameterError, match="stands alone"):
            taes.open(tmp_path / "new", "wb", **options)
    assert os.listdir(tmp_path) == ["lone"]
    assert taes.seal(b"", secret=taes.Secret(key=b"\x11" * 32))


def test_errors_name_the_file(tmp_path):
    sealed, path = their_seal(message(3 * CHUNK), KEY_HEADER), tmp_path / "a\x1bb"
    for contents, key, error in [
        (sealed, bytes(32), taes.WrongSecretError),
        (b"plain", KEY, taes.FormatError),
        (sealed[:-1], KEY, taes.DamagedError),
    ]:
        path.write_bytes(contents)
        with pytest.raises(error) as caught, taes.open(path, key=key) as file:
            file.read()
        assert str(caught.value).startswith(f"{str(path)!r}: ")
