"""`taes.aead` beside `cryptography`: the same calls give the same bytes and the same refusals."""

import array
import inspect
import itertools
import pickle
import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cobblestone import message
from cryptography.exceptions import InvalidTag as TheirInvalidTag
from cryptography.hazmat.primitives.ciphers import aead as their_aead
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


NONCES = {
    "AESGCM": [12, 12, 8, 128, *range(8, 129, 17)],
    "AESGCMSIV": [12],
    "AESCCM": range(7, 14),
    "AESOCB3": range(12, 16),
    "AESSIV": [],
}
every_class = pytest.mark.parametrize("name", NONCES)


def both(name):
    return getattr(taes.aead, name), getattr(their_aead, name)


def arguments(name, nonce, data, aad):
    """SIV takes its nonce, if it has one, as the last of a list."""
    return [data, [aad, nonce]] if name == "AESSIV" else [nonce, data, aad]


@every_class
def test_the_same_methods_and_parameters(name):
    def calls(kind):
        methods = {name: getattr(kind, name) for name in vars(kind) if name[0] != "_"}
        return {name: inspect.signature(it) for name, it in (methods | {"new": kind}).items()}

    ours, theirs = both(name)
    assert calls(ours) == calls(theirs)


def test_published_answers():
    def run(start, length):
        return bytes(range(start, start + length))

    # The GCM paper's case 2, RFC 8452's first, SP 800-38C's second and RFC 7253's first.
    sealed = AESGCM(key=bytes(16)).encrypt(nonce=bytes(12), data=bytes(16), associated_data=None)
    assert sealed.hex() == "0388dace60b6a392f328c2b971b2fe78ab6e47d42cec13bdf53a67b21257bddf"
    sealed = taes.aead.AESGCMSIV(b"\1" + bytes(15)).encrypt(b"\3" + bytes(11), b"", None)
    assert sealed.hex() == "dc20e2d83f25705bb49e439eca56de25"
    sealed = taes.aead.AESCCM(run(0x40, 16), 6).encrypt(run(0x10, 8), run(0x20, 16), run(0, 16))
    assert sealed.hex() == "d2a1f0e051ea5f62081a7792073d593d1fc64fbfaccd"
    nonce = bytes.fromhex("bbaa99887766554433221100")
    sealed = taes.aead.AESOCB3(run(0, 16)).encrypt(nonce, b"", None)
    assert sealed.hex() == "785407bfffc8ad9edcc5520ac9111ee6"
    # RFC 5297, A.1.
    siv = taes.aead.AESSIV(run(0xF0, 16)[::-1] + run(0xF0, 16))
    sealed = siv.encrypt(bytes(range(0x11, 0xFF, 0x11)), [run(0x10, 24)])
    assert sealed.hex() == "85632d07c6e8f37f950acd320a2ecc9340c02b9690c4dc04daef7f6afe5c"


@every_class
@pytest.mark.parametrize("size", [16, 24, 32])
def test_the_same_bytes(name, size):
    rng = random.Random(size)
    key = rng.randbytes(2 * size if name == "AESSIV" else size)
    lengths = [*range(600), *range(1000, 1060), *(rng.randrange(1 << 17) for _ in range(40))]
    for length in [*lengths, (1 << 20) + 1]:
        options = [rng.randrange(4, 17, 2)] if name == "AESCCM" else []
        ours, theirs = (kind(key, *options) for kind in both(name))
        kind, plain = rng.choice([bytes, bytearray, memoryview]), rng.randbytes(length)
        aads = [kind(rng.randbytes(rng.randrange(1 << rng.randrange(18)))) for _ in range(3)]
        if name == "AESSIV":
            before, after = [], [rng.choice([None, [], [b""], aads[:1], aads])]
        else:
            nonces = [n for n in NONCES[name] if name != "AESCCM" or length < 256 ** (15 - n)]
            before = [kind(rng.randbytes(rng.choice(nonces)))]
            after = [rng.choice([None, b"", aads[0]])]
        sealed = theirs.encrypt(*before, plain, *after)
        for whole, into, data, expected in [
            (ours.encrypt, ours.encrypt_into, kind(plain), sealed),
            (ours.decrypt, ours.decrypt_into, kind(sealed), plain),
        ]:
            buf = bytearray(b"\xff" * len(expected))
            assert whole(*before, data, *after) == expected
            assert (into(*before, data, *after, buf), buf) == (len(expected), expected)


@every_class
def test_any_change_is_an_invalid_tag(name):
    ours, theirs = both(name)
    parts = [KEY, NONCE, theirs(KEY).encrypt(*arguments(name, NONCE, PLAIN, b"aad")), b"aad"]
    for which, part in enumerate(parts):
        for bit in range(8 * len(part)):
            changed = (int.from_bytes(part) ^ 1 << bit).to_bytes(len(part))
            key, *rest = [*parts[:which], changed, *parts[which + 1 :]]
            args = arguments(name, *rest)
            assert outcome(ours(key).decrypt, *args)[0] is InvalidTag
            result, (*_, buf) = outcome(ours(key).decrypt_into, *args, bytearray(b"?" * 20))
            assert (result, buf) == (InvalidTag, bytes(20))


@every_class
@pytest.mark.parametrize("method", ["encrypt", "decrypt", "encrypt_into", "decrypt_into"])
def test_the_same_refusals_in_the_same_order(name, method):
    ours, theirs = (kind(KEY) for kind in both(name))
    if name == "AESSIV":
        sealed, starts = theirs.encrypt(PLAIN, None), [[]]
        aads = [None, [], [b"a"], [b"a"] * 126, b"a", (b"a",)]
    else:
        sealed, aads = theirs.encrypt(NONCE, PLAIN, None), [None, b"a", ""]
        lengths = (0, 6, 7, 8, 11, 13, 14, 15, 16, 128, 129)
        starts = [[nonce] for nonce in (NONCE, *map(bytes, lengths), "twelve chars", None)]
    data = [sealed, sealed[:-1], PLAIN, b"", bytes(15), bytes(16), "text", None, 5, [1]]
    bufs = [*(bytearray(b"?" * n) for n in (0, 16, 19, 20, 21, 35, 36, 37)), bytes(20), None]
    rests = [[buf] for buf in bufs] if "into" in method else [[]]
    ours, theirs = getattr(ours, method), getattr(theirs, method)
    for start, each, aad, rest in itertools.product(starts, data, aads, rests):
        args = [*start, each, aad, *rest]
        assert outcome(ours, *args) == outcome(theirs, *args), args
    assert outcome(ours, sealed) == outcome(theirs, sealed)


def test_the_limits_of_ccm_and_siv():
    ours, theirs = both("AESCCM")
    for length in (*range(-1, 19), None, "16", 8.0):
        got, expected = (
            outcome(lambda kind=kind, it=length: kind(KEY, it).encrypt(NONCE, PLAIN, None))
            for kind in (ours, theirs)
        )
        assert got == expected
    nonce, longest = bytes(13), message(65535)
    for aad in map(bytes, (0xFEFF, 0xFF00, 0x10000)):
        sealed = ours(KEY).encrypt(nonce, longest, aad)
        assert sealed == theirs(KEY).encrypt(nonce, longest, aad)
        assert ours(KEY).decrypt(nonce, sealed, aad) == longest
    for call, length in ((ours(KEY).encrypt, 65536), (ours(KEY).decrypt, 65536 + 16)):
        with pytest.raises(taes.LengthError, match=r"nonce of 13 bytes.*2\*\*16"):
            call(nonce, bytes(length), None)
    for item in ("a", None):
        with pytest.raises(TypeError):
            taes.aead.AESSIV(KEY).encrypt(PLAIN, [item])
    with pytest.raises(taes.ParameterError, match="at most 126"):
        taes.aead.AESSIV(KEY).encrypt(PLAIN, [b"a"] * 127)


@every_class
def test_keys(name):
    args = arguments(name, NONCE, PLAIN, b"")
    for key in [*map(bytes, range(66)), bytearray(32), "sixteen letters!", None, 16]:
        ours, theirs = (
            outcome(lambda key, kind=kind: kind(key).encrypt(*args), key) for kind in both(name)
        )
        assert ours == theirs
    for bits in (128, 192, 256, 384, 0, 16, 129, 512, -128, 1 << 70, 128.0, "128", None):
        ours, theirs = (
            outcome(lambda bits, kind=kind: len(kind.generate_key(bits)), bits)
            for kind in both(name)
        )
        assert ours == theirs
    ours, theirs = both(name)
    assert len({ours.generate_key(256) for _ in range(100)}) == 100

    cipher = ours(key := bytearray(KEY))
    key[:] = bytes(32)
    assert cipher.encrypt(*args) == theirs(KEY).encrypt(*args)
    assert outcome(pickle.dumps, cipher)[0] is TypeError


def test_arguments_that_share_memory_with_the_output():
    def attempt(kind, nonce, data, aad):
        memory = memoryview(bytearray(range(100)))
        args = memory[nonce:][:12], memory[data:][:20], memory[aad:][:5], memory[30:66]
        return outcome(kind(KEY).encrypt_into, *args)[0], bytes(memory)

    for start in range(80):
        for places in [(start, 0, 0), (0, start, 0), (0, 0, start)]:
            assert attempt(AESGCM, *places) == attempt(Theirs, *places)


@every_class
def test_headers_within_the_output_are_read_first(name):
    ours, theirs = both(name)
    memory = memoryview(bytearray(range(36)))
    expected = theirs(KEY).encrypt(*arguments(name, memory[:12], PLAIN, memory[20:]))
    ours(KEY).encrypt_into(*arguments(name, memory[:12], PLAIN, memory[20:]), memory)
    assert memory == expected


def test_buffers_that_only_we_take():
    spread = memoryview(bytes(byte for byte in PLAIN for _ in range(2)))[::2]
    for data in (spread, array.array("I", PLAIN)):
        assert AESGCM(KEY).encrypt(NONCE, data, None) == SEALED


def test_invalid_tag_is_one_of_our_errors():
    with pytest.raises(taes.AuthenticationError, match="tag") as caught:
        AESGCM(KEY).decrypt(NONCE, SEALED, b"other")
    assert type(pickle.loads(pickle.dumps(caught.value))) is taes.aead.InvalidTag


@every_class
def test_threads_share_a_key(name):
    (ours, theirs), plain = (kind(KEY) for kind in both(name)), bytes(1 << 18)
    calls = [arguments(name, number.to_bytes(12), plain, b"") for number in range(40)]
    with ThreadPoolExecutor(4) as pool:
        sealed = list(pool.map(lambda args: ours.encrypt(*args), calls))
    assert sealed == [theirs.encrypt(*args) for args in calls]


def test_the_example_in_the_docs():
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    (example,) = [code for code in re.findall(r"```py\n(.*?)```", page, re.S) if "AESGCM" in code]
    exec(example, names := {})
    assert len(names["sealed"]) == 30
