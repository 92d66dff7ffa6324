"""`taes.cryptodome` beside PyCryptodome: under its own tests, in pyzipper, and on seeded calls."""

import array
import io
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import Crypto
import numpy as np
import pytest
import pyzipper
from Crypto.Cipher import AES as Theirs
from Crypto.Hash import CMAC
from Crypto.Util import Counter as TheirCounter

import taes
from taes.cryptodome import AES, Counter, MessageTooLongError

MODES = [name.removeprefix("MODE_") for name in vars(Theirs) if name.startswith("MODE_")]
TAGGED = {"CCM", "EAX", "GCM", "GCM_SIV", "OCB", "SIV"}
KEY = bytes(range(32))


def test_pycryptodomes_own_tests(tmp_path):
    names = [{"OPENPGP": "OpenPGP", "ECB": "AES"}.get(it, it) for it in MODES if it != "KWP"]
    folder = Path(Crypto.__file__).parent / "SelfTest/Cipher"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "in_place_of_pycryptodome"]
    command += ["-p", "no:cacheprovider", *(folder / f"test_{name}.py" for name in names)]
    path = {"PYTHONPATH": str(Path(__file__).parent)}
    result = subprocess.run(
        command, capture_output=True, text=True, cwd=tmp_path, env=os.environ | path
    )
    assert result.returncode == 0, result.stdout[-5000:]
    assert int(re.search(r"(\d+) passed", result.stdout)[1]) > 3000


def test_the_same_names():
    for name in [*(f"MODE_{it}" for it in MODES), "block_size", "key_size"]:
        assert getattr(AES, name) == getattr(Theirs, name)
    for args in ((128,), (32, b"before", b"after!", 7, True, True)):
        assert Counter.new(*args) == TheirCounter.new(*args)
    assert CMAC.new(KEY, b"x" * 40, AES).digest() == taes.CMAC(KEY, b"x" * 40).digest()


@pytest.mark.parametrize("bits", [128, 192, 256])
def test_pyzipper(monkeypatch, bits):
    data, real = random.Random(bits).randbytes(100_001), pyzipper.zipfile_aes.AES
    for writer, reader in ((AES, real), (real, AES)):
        monkeypatch.setattr(pyzipper.zipfile_aes, "AES", writer)
        with pyzipper.AESZipFile(stored := io.BytesIO(), "w") as archive:
            archive.setpassword(b"open sesame")
            archive.setencryption(pyzipper.WZ_AES, nbits=bits)
            with archive.open("f", "w") as file:
                file.writelines([data[:7], data[7:]])
        monkeypatch.setattr(pyzipper.zipfile_aes, "AES", reader)
        with pyzipper.AESZipFile(stored) as archive:
            assert archive.read("f", b"open sesame") == data


def some_options(rng, name, length):
    """Mostly sound ones."""

    def usually(value, *others):
        return value if rng.random() < 0.95 else rng.choice(others)

    options = {}
    if name in ("CBC", "CFB", "OFB", "OPENPGP"):
        options[rng.choice(["iv", "IV"])] = rng.randbytes(usually(16, 0, 15, 18))
    if name == "CFB":
        options["segment_size"] = usually(8 * rng.randrange(1, 17), 0, 7, 136)
    if name == "XTS":
        options["tweak"] = rng.randbytes(usually(16, 15))
    if name == "CTR":
        width = rng.choice([1, 2, *range(1, 17)])
        # Often just before the counter wraps.
        start = rng.choice([rng.randrange(256**width), 256**width - rng.randrange(1, 200)])
        rest, cut = rng.randbytes(16 - width), rng.choice([16, rng.randrange(17)])
        options = rng.choice(
            [
                {"nonce": rest, "initial_value": rng.choice([start, start.to_bytes(width)])},
                {
                    "counter": Counter.new(
                        8 * width, rest[:cut], rest[cut:], start, rng.random() < 0.5
                    )
                },
            ]
        )
    if name in TAGGED:
        sizes = {"CCM": range(7, 14), "OCB": range(1, 16), "GCM_SIV": [12]}.get(
            name, [1, 12, 16, 40]
        )
        options["nonce"] = rng.randbytes(usually(rng.choice(sizes), 0, 6, 16))
    if name in TAGGED - {"SIV", "GCM_SIV"}:
        options["mac_len"] = usually(rng.choice([8, 10, 16]), 1, 2, 4, 5, 17)
    if name == "CCM":
        options |= rng.choice([{}, {"msg_len": length}, {"msg_len": length, "assoc_len": 20}])
    return options | usually({}, {"use_aesni": False})


def outcome(call, *args, **options):
    try:
        return call(*args, **options)
    except (TypeError, ValueError) as error:
        return (
            TypeError
            if isinstance(error, TypeError)
            else (ValueError, isinstance(error, OverflowError))
        )


def has_failed(result):
    return result is TypeError or (type(result) is tuple and result[0] is ValueError)


def run(cipher, method, data, place, tag=None):
    """The call's result, and its output."""
    if method in ("digest", "verify"):
        return outcome(getattr(cipher, method), *[tag] * (method == "verify")), None
    args = [data] + [tag] * (method == "decrypt_and_verify")
    options = {"new": {}, "apart": {"output": bytearray(len(data or b""))}}.get(place)
    if options is None:
        args[0] = bytearray(data)
        options = {"output": args[0]}
    result = outcome(getattr(cipher, method), *args, **options)
    return "itself" if result is cipher else result, None if has_failed(result) else options


def some_calls(rng, name, pieces):
    if name in ("KW", "KWP"):
        return [(rng.choice(["seal", "seal", "unseal"]), piece, "new") for piece in pieces]
    way = rng.choice(["encrypt", "decrypt"])
    places = ["new"] if name in ("OCB", "OPENPGP") else ["new", "apart", "in place"]
    calls = [(way, piece, rng.choice(places)) for piece in pieces]
    if name in TAGGED:
        last = "encrypt_and_digest" if way == "encrypt" else "decrypt_and_verify"
        if name in ("SIV", "GCM_SIV") or rng.random() < 0.4:
            calls = [*calls[: -1 if "SIV" not in name else 0], (last, *calls[-1][1:])]
        elif name == "OCB":
            calls.append((way, None, "new"))
        aad = [
            ("update", rng.randbytes(it), "new") for it in rng.choice([[], [20], [3, 17], [700, 0]])
        ]
        calls = [*aad, *calls, *[("digest" if way == "encrypt" else "verify", b"", "new")] * 2]
    if rng.random() < 0.2:
        stray = rng.choice(
            ["encrypt", "decrypt", *["update", "digest", "verify"] * (name in TAGGED)]
        )
        calls.insert(rng.randrange(len(calls) + 1), (stray, bytes(16), "new"))
    return calls


@pytest.mark.parametrize("name", MODES)
def test_the_same_calls_have_the_same_outcomes(name):
    rng, mode, whole = random.Random(name), getattr(AES, f"MODE_{name}"), 0
    for _ in range(400):
        key = rng.randbytes(
            rng.choice([32, 64] if name in ("XTS", "SIV") else [16, 24, 32, 32, 15])
        )
        unit = 16 if name in ("ECB", "CBC", "XTS", "KW") and rng.random() < 0.9 else 1
        lengths = [
            rng.randrange(rng.choice([5, 50, 200 if "KW" in name else 5000]) // unit + 2)
            for _ in range(rng.randrange(1, 5))
        ]
        pieces = [rng.randbytes(unit * it) for it in lengths]
        options = some_options(rng, name, sum(map(len, pieces)))
        ours, theirs = (outcome(it.new, key, mode, **options) for it in (AES, Theirs))
        if has_failed(ours) or has_failed(theirs):
            assert ours == theirs, options
            continue
        assert outcome(AES.new, key, mode, unknown=1, **options) is TypeError
        for attribute in ("iv", "IV", "nonce", "tweak", "block_size"):
            assert getattr(ours, attribute, None) == getattr(theirs, attribute, None)
        calls, tag = some_calls(rng, name, pieces), bytes(16)
        if name in TAGGED and calls[-1][0] == "verify" and rng.random() < 0.8:
            calls, tag = made_right(Theirs.new(key, mode, **options), calls)
        for call in calls:
            expected = run(theirs, *call, tag)
            assert run(ours, *call, tag) == expected, (options, call[0], call[2])
            if has_failed(expected[0]):
                break
        else:
            whole += 1
    assert whole > 30


def made_right(cipher, calls):
    """The same calls, with a ciphertext and a tag that belong together."""
    plain = b"".join(data or b"" for method, data, _ in calls if method.startswith("decrypt"))
    for method, data, _ in calls:
        if method == "update":
            outcome(cipher.update, data)
    if has_failed(result := outcome(cipher.encrypt_and_digest, plain)):
        return calls, bytes(16)
    text = io.BytesIO(result[0])
    return [
        (method, text.read(len(data)) if data and method.startswith("decrypt") else data, place)
        for method, data, place in calls
    ], result[1]


@pytest.mark.parametrize("name", sorted(TAGGED - {"OCB"}))
def test_a_wrong_tag_leaves_no_plaintext(name):
    def start():
        return AES.new(KEY, getattr(AES, f"MODE_{name}"), nonce=bytes(12))

    ciphertext, _ = start().encrypt_and_digest(bytes(range(1, 41)))
    with pytest.raises(taes.AuthenticationError, match="MAC check failed"):
        start().decrypt_and_verify(ciphertext, bytes(16), output := array.array("I", [1] * 10))
    assert bytes(output) == bytes(40)


def test_a_numpy_integer_counts_as_a_number():
    ours = AES.new(KEY, AES.MODE_CTR, nonce=bytes(8), initial_value=np.uint64(5))
    theirs = Theirs.new(KEY, Theirs.MODE_CTR, nonce=bytes(8), initial_value=5)
    assert ours.encrypt(bytes(40)) == theirs.encrypt(bytes(40))


def test_a_counter_never_repeats():
    cipher = AES.new(KEY, AES.MODE_CTR, nonce=bytes(15), initial_value=200)
    stream = cipher.encrypt(bytes(4090))
    with pytest.raises(MessageTooLongError):
        cipher.encrypt(bytes(7), output := bytearray(7))
    stream += cipher.encrypt(bytes(6))
    assert (len({stream[at : at + 16] for at in range(0, 4096, 16)}), output) == (256, bytes(7))


@pytest.mark.parametrize("name", sorted(TAGGED - {"SIV"} | {"CBC", "CFB", "OFB", "CTR", "OPENPGP"}))
def test_what_is_left_out_is_random_and_no_repr_shows_the_key(name):
    mode = getattr(AES, f"MODE_{name}")
    attribute = "nonce" if name in TAGGED | {"CTR"} else "iv"
    first, second, theirs = (getattr(it.new(KEY, mode), attribute) for it in (AES, AES, Theirs))
    assert first != second and len(first) == len(theirs)
    assert repr(KEY)[2:12] not in repr(AES.new(KEY, mode))
