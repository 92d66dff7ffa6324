"""`taes.aead` beside `cryptography`: the same calls give the same bytes and the same refusals."""

import array
import inspect
import pickle
import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cryptography.exceptions import InvalidTag as TheirInvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM as Theirs

import taes
from taes.aead import AESGCM, InvalidTag

KEY, NONCE, PLAIN = bytes(range(32)), bytes(range(12)), b"twenty bytes of text"
SEALED = Theirs(KEY).encrypt(NONCE, PLAIN, None)


def outcome(call, *args):
    """The result, or the kind of refusal; and what the call left in its mutable arguments."""
    args = [bytearray(arg) if isinstance(arg, bytearray) else arg for arg in args]
    try:
        result = call(*args)
    except (InvalidTag, TheirInvalidTag):
        result = InvalidTag
    except (TypeError, ValueError, OverflowError) as error:
        result = next(k for k in (TypeError, ValueError, OverflowError) if isinstance(error, k))
    return result, args


def test_the_same_methods_and_parameters():
    def calls(kind):
        methods = {name: getattr(kind, name) for name in vars(kind) if name[0] != "_"}
        return {name: inspect.signature(it) for name, it in (methods | {"new": kind}).items()}

    assert calls(AESGCM) == calls(Theirs)


def test_the_second_case_of_the_gcm_paper():
    sealed = AESGCM(key=bytes(16)).encrypt(nonce=bytes(12), data=bytes(16), associated_data=None)
    assert sealed.hex() == "0388dace60b6a392f328c2b971b2fe78ab6e47d42cec13bdf53a67b21257bddf"


@pytest.mark.parametrize("size", [16, 24, 32])
def test_the_same_bytes(size):
    rng = random.Random(size)
    key = rng.randbytes(size)
    ours, theirs = AESGCM(key), Theirs(key)
    for length in [*range(600), *(rng.randrange(1 << 17) for _ in range(40)), (1 << 20) + 1]:
        nonce = rng.randbytes(rng.choice([12, 12, 8, 128, rng.randrange(8, 129)]))
        aad = rng.choice([None, b"", rng.randbytes(rng.randrange(1 << rng.randrange(17)))])
        plain = rng.randbytes(length)
        sealed = theirs.encrypt(nonce, plain, aad)
        kind = rng.choice([bytes, bytearray, memoryview])
        nonce, aad = kind(nonce), aad and kind(aad)
        for whole, into, data, expected in [
            (ours.encrypt, ours.encrypt_into, kind(plain), sealed),
            (ours.decrypt, ours.decrypt_into, kind(sealed), plain),
        ]:
            buf = bytearray(b"\xff" * len(expected))
            assert whole(nonce, data, aad) == expected
            assert (into(nonce, data, aad, buf), buf) == (len(expected), expected)


def test_any_change_is_an_invalid_tag():
    parts = [KEY, NONCE, Theirs(KEY).encrypt(NONCE, PLAIN, b"header"), b"header"]
    for which, part in enumerate(parts):
        for bit in range(8 * len(part)):
            changed = (int.from_bytes(part) ^ 1 << bit).to_bytes(len(part))
            key, *args = [*parts[:which], changed, *parts[which + 1 :]]
            assert outcome(AESGCM(key).decrypt, *args)[0] is InvalidTag
            result, (*_, buf) = outcome(AESGCM(key).decrypt_into, *args, bytearray(b"?" * 20))
            assert (result, buf) == (InvalidTag, bytes(20))


@pytest.mark.parametrize("method", ["encrypt", "decrypt", "encrypt_into", "decrypt_into"])
def test_the_same_refusals_in_the_same_order(method):
    nonces = [NONCE, *map(bytes, (0, 7, 8, 128, 129)), "twelve chars", None]
    data = [SEALED, SEALED[:-1], PLAIN, b"", bytes(15), bytes(16), "text", None, 5, [1]]
    bufs = [*(bytearray(b"?" * n) for n in (0, 16, 19, 20, 21, 35, 36, 37)), bytes(20), None]
    ours, theirs = (getattr(kind(KEY), method) for kind in (AESGCM, Theirs))
    rests = [[buf] for buf in bufs] if "into" in method else [[]]
    for args in [
        *(
            [n, d, a, *rest]
            for n in nonces
            for d in data
            for a in (None, b"a", "")
            for rest in rests
        ),
        [NONCE, SEALED],
    ]:
        assert outcome(ours, *args) == outcome(theirs, *args), args


def test_keys():
    for key in [*map(bytes, range(66)), bytearray(16), "sixteen letters!", None, 16]:
        ours, theirs = (
            outcome(lambda key, kind=kind: kind(key).encrypt(NONCE, PLAIN, None), key)
            for kind in (AESGCM, Theirs)
        )
        assert ours == theirs
    for bits in (128, 192, 256, 0, 16, 129, 512, -128, 1 << 70, 128.0, "128", None):
        ours, theirs = (
            outcome(lambda bits, kind=kind: len(kind.generate_key(bits)), bits)
            for kind in (AESGCM, Theirs)
        )
        assert ours == theirs
    assert len({AESGCM.generate_key(128) for _ in range(100)}) == 100

    gcm = AESGCM(key := bytearray(KEY))
    key[:] = bytes(32)
    assert gcm.encrypt(NONCE, PLAIN, None) == SEALED
    assert outcome(pickle.dumps, gcm)[0] is TypeError


def test_arguments_that_share_memory_with_the_output():
    def attempt(kind, nonce, data, aad):
        memory = memoryview(bytearray(range(100)))
        args = memory[nonce:][:12], memory[data:][:20], memory[aad:][:5], memory[30:66]
        return outcome(kind(KEY).encrypt_into, *args)[0], bytes(memory)

    for start in range(80):
        for places in [(start, 0, 0), (0, start, 0), (0, 0, start)]:
            assert attempt(AESGCM, *places) == attempt(Theirs, *places)


def test_buffers_that_only_we_take():
    spread = memoryview(bytes(byte for byte in PLAIN for _ in range(2)))[::2]
    for data in (spread, array.array("I", PLAIN)):
        assert AESGCM(KEY).encrypt(NONCE, data, None) == SEALED


def test_invalid_tag_is_one_of_our_errors():
    with pytest.raises(taes.AuthenticationError, match="tag") as caught:
        AESGCM(KEY).decrypt(NONCE, SEALED, b"other")
    assert type(pickle.loads(pickle.dumps(caught.value))) is taes.aead.InvalidTag


def test_threads_share_a_key():
    gcm, plain = AESGCM(KEY), bytes(1 << 18)
    nonces = [number.to_bytes(12) for number in range(40)]
    with ThreadPoolExecutor(4) as pool:
        sealed = list(pool.map(lambda nonce: gcm.encrypt(nonce, plain, None), nonces))
    assert sealed == [Theirs(KEY).encrypt(nonce, plain, None) for nonce in nonces]


def test_the_example_in_the_docs():
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    (example,) = [code for code in re.findall(r"```py\n(.*?)```", page, re.S) if "AESGCM" in code]
    exec(example, names := {})
    assert len(names["sealed"]) == 30
