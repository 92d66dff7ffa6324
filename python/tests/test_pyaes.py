"""`taes.pyaes` and the real pyaes, through the same calls."""

import copy
import inspect
import io
import pickle
import random
import subprocess
import sys

import numpy as np
import pyaes as real
import pytest

from taes import pyaes as ours

KEY = bytes(range(16))


def outcome(call, *args, **options):
    """A value with its type, or an exception's type with, unless Python wrote it, its text."""
    try:
        value = call(*args, **options)
    except Exception as error:
        return "raised", type(error), str(error) if type(error) in (ValueError, Exception) else None
    return type(value), value


def some_data(rng, length):
    data = rng.randbytes(length)
    return data.decode("latin-1") if rng.random() < 0.2 else data


def some_length(rng):
    return rng.choice([16, 16, 16, 0, 1, 15, 17, 32, 48, rng.randrange(200)])


class Stepping:
    """A counter that is no `Counter`."""

    def __init__(self):
        self.calls = []

    @property
    def value(self):
        self.calls.append("value")
        return (3 * len(self.calls)).to_bytes(16)

    def increment(self):
        self.calls.append("increment")


def some_mode(pyaes, rng):
    key, iv = rng.randbytes(rng.choice([16, 24, 32])), rng.randbytes(16)
    match name := rng.choice(sorted(pyaes.AESModesOfOperation)):
        case "ecb":
            args = ()
        case "cfb":
            args = rng.choice([(iv,), (iv, 16), (iv, rng.randrange(17))])
        case "ctr":
            start = rng.choice([0, -3, 2**64 - 2, 2**128 - 2, 2**130, rng.getrandbits(128)])
            args = rng.choice([(), (None,), (pyaes.Counter(start),), (Stepping(),)])
        case _:
            args = rng.choice([(), (None,), (iv,), (iv.decode("latin-1"),)])
    return pyaes.AESModesOfOperation[name](key, *args)


def maybe_cloned(thing, rng):
    protocol = rng.randrange(pickle.HIGHEST_PROTOCOL + 1)
    clones = [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it, protocol))]
    return rng.choice(clones)(thing) if rng.random() < 0.15 else thing


def blocks(pyaes, rng):
    aes = pyaes.AES(
        rng.choice([bytes, bytearray, memoryview])(rng.randbytes(rng.choice([16, 24, 32])))
    )
    for _ in range(6):
        aes = maybe_cloned(aes, rng)
        block = rng.choice([bytes, bytearray, memoryview, list, tuple])(
            rng.randbytes(some_length(rng))
        )
        yield outcome(rng.choice([aes.encrypt, aes.decrypt]), block)


def mode_calls(pyaes, rng):
    mode = some_mode(pyaes, rng)
    yield mode.name, getattr(mode, "segment_bytes", None)
    for _ in range(12):
        mode = maybe_cloned(mode, rng)
        yield outcome(rng.choice([mode.encrypt, mode.decrypt]), some_data(rng, some_length(rng)))
        if rng.random() < 0.4 and (counter := getattr(mode, "_counter", None)):
            yield copy.deepcopy(vars(counter))
            if rng.random() < 0.1:
                counter.increment()
            if rng.random() < 0.1:
                counter._counter = list(rng.randbytes(16))


def feeder_calls(pyaes, rng):
    padding = rng.choice([(), ("default",), ("none",), ("none",), ("other",)])
    feeder = rng.choice([pyaes.Encrypter, pyaes.Decrypter])(some_mode(pyaes, rng), *padding)
    for _ in range(12):
        # The real pyaes cannot unpickle a feeder.
        feeder = copy.deepcopy(feeder) if rng.random() < 0.15 else feeder
        if rng.random() < 0.8:
            yield outcome(feeder.feed, some_data(rng, some_length(rng)))
            continue
        if isinstance(feeder, pyaes.Decrypter) and feeder._buffer:
            last = outcome(copy.deepcopy(feeder._mode).decrypt, feeder._buffer)
            if last[0] is bytes and last[1][-1] == 0:
                return  # A fault of pyaes, tested below.
        yield outcome(feeder.feed, *rng.choice([(), (None,)]))


def stream_calls(pyaes, rng):
    mode, data = some_mode(pyaes, rng), rng.randbytes(rng.choice([0, 16, 160, rng.randrange(400)]))
    options = rng.choice([{}, {"block_size": rng.randrange(1, 50)}, {"padding": "none"}])
    for pump in (pyaes.encrypt_stream, pyaes.decrypt_stream):
        sink = io.BytesIO()
        result = outcome(pump, copy.deepcopy(mode), io.BytesIO(data), sink, **options)
        yield result, (data := sink.getvalue())


@pytest.mark.parametrize("script", [blocks, mode_calls, feeder_calls, stream_calls])
def test_random_call_sequences(script):
    for seed in range(300):
        expected = list(script(real, random.Random(seed)))
        assert list(script(ours, random.Random(seed))) == expected, f"seed {seed}"


ODD = [None, 5, b"", "", KEY[1:], KEY * 2, KEY * 3, "a" * 16, [1.5] * 16, list(KEY), bytearray(KEY)]


@pytest.mark.parametrize(
    "call",
    [
        lambda m, odd: m.AES(odd).encrypt(KEY),
        lambda m, odd: m.AES(key=KEY).encrypt(plaintext=odd),
        lambda m, odd: m.AES(KEY).decrypt(ciphertext=odd),
        lambda m, odd: m.Counter(initial_value=odd).value,
        lambda m, odd: m.AESModeOfOperationECB(odd).encrypt(KEY),
        lambda m, odd: m.AESModeOfOperationECB(KEY).decrypt(odd),
        lambda m, odd: m.AESModeOfOperationCBC(KEY, iv=odd).encrypt(KEY),
        lambda m, odd: m.AESModeOfOperationCBC(odd, odd).encrypt(KEY),
        lambda m, odd: m.AESModeOfOperationCFB(KEY, KEY).encrypt(odd),
        lambda m, odd: m.AESModeOfOperationCFB(KEY, KEY, odd).encrypt(bytes(80)),
        lambda m, odd: m.AESModeOfOperationOFB(KEY, odd).encrypt(KEY),
        lambda m, odd: m.AESModeOfOperationOFB(KEY).decrypt(odd),
        lambda m, odd: m.AESModeOfOperationCTR(KEY).decrypt(crypttext=odd),
        lambda m, odd: m.AESModeOfOperationCTR(KEY, odd).encrypt(KEY),
        lambda m, odd: m.Encrypter(m.AESModeOfOperationCBC(KEY)).feed(odd),
        lambda m, odd: m.aes.AESBlockModeOfOperation(KEY).encrypt(odd),
        lambda m, odd: m.util.to_bufferable(odd),
        lambda m, odd: m.util.append_PKCS7_padding(odd),
        lambda m, odd: m.util.strip_PKCS7_padding(odd),
    ],
)
def test_odd_arguments(call):
    assert [outcome(call, ours, odd) for odd in ODD] == [outcome(call, real, odd) for odd in ODD]


@pytest.mark.parametrize("path", ["pyaes", "pyaes.aes", "pyaes.blockfeeder", "pyaes.util"])
def test_names_signatures_and_bases(path):
    def shape(thing):
        if not callable(thing):
            return thing if isinstance(thing, str | int | list) else None
        arguments = [(p.name, p.default) for p in inspect.signature(thing).parameters.values()]
        return arguments, [base.__name__ for base in getattr(thing, "__mro__", ())]

    theirs, mine = sys.modules[path], sys.modules["taes." + path]
    for name in set(dir(theirs)) - {"copy", "struct", "xrange"}:
        if not name.startswith("_"):
            assert shape(getattr(mine, name)) == shape(getattr(theirs, name)), name


def test_subclasses_see_every_block():
    def run(pyaes):
        seen = []

        class Keyed(pyaes.AES):
            def __init__(self, first, second):
                super().__init__(first + second)
                self.note = "kept"

        class Watched(pyaes.AESModeOfOperationCBC):
            def encrypt(self, plaintext):
                seen.append(plaintext)
                return super().encrypt(plaintext)

        class Twice(pyaes.Counter):
            def increment(self):
                super().increment()
                super().increment()

        patched = pyaes.Counter()
        patched.increment = lambda: seen.append("increment")
        keyed = copy.deepcopy(Keyed(KEY, KEY))
        return (
            (keyed.encrypt(KEY), keyed.note, keyed.number_of_rounds),
            pyaes.Encrypter(Watched(KEY)).feed(KEY * 5),
            [pyaes.AESModeOfOperationCTR(KEY, it).encrypt(KEY * 5) for it in (Twice(), patched)],
            seen,
        )

    assert run(ours) == run(real)


def test_integers_of_other_kinds():
    for block in ([True] * 16, [*np.arange(16)], np.arange(16), range(240, 256)):
        assert ours.AES(KEY).encrypt(block) == real.AES(KEY).encrypt(block)


def test_a_feeder_pickles():
    feeder, theirs = (m.Encrypter(m.AESModeOfOperationCBC(KEY)) for m in (ours, real))
    assert feeder.feed(KEY * 3 + b"x") == theirs.feed(KEY * 3 + b"x")
    assert pickle.loads(pickle.dumps(feeder)).feed() == theirs.feed()


def test_the_faults_of_pyaes_are_not_kept():
    for lossy in (
        lambda m: m.util.strip_PKCS7_padding(bytes(32)),
        lambda m: m.AESModeOfOperationCFB(KEY, KEY, 17).encrypt(bytes(17)),
        lambda m: m.AESModeOfOperationCFB(KEY, KEY, -1).encrypt(KEY),
        lambda m: m.AES(KEY).encrypt([256] * 16),
        lambda m: m.AESModeOfOperationECB(KEY).encrypt("\u0100" * 16),
    ):
        assert outcome(lossy, real)[0] != "raised"
        assert outcome(lossy, ours)[:2] == ("raised", ValueError)
    expected = real.AESModeOfOperationCFB(KEY, bytes(16)).encrypt(KEY)
    for iv in (None, "\0" * 16):
        assert outcome(real.AESModeOfOperationCFB(KEY, iv).encrypt, KEY)[1] is TypeError
        assert ours.AESModeOfOperationCFB(KEY, iv).encrypt(KEY) == expected


TELETHON = """
import random
from pyaes.blockfeeder import BlockFeeder
from telethon.crypto import AES, AESModeCTR, aes

aes.cryptg = aes.libssl.encrypt_ige = aes.libssl.decrypt_ige = None
print(aes.pyaes.__name__, BlockFeeder.__module__)
key, iv, data = map(random.Random(0).randbytes, (32, 32, 1600))
ctr = AESModeCTR(key, iv[:8] + b"\\xff" * 8)
print(AES.encrypt_ige(data, key, iv), AES.decrypt_ige(data, key, iv))
print(ctr.encrypt(data[:5]), ctr.decrypt(data), ctr.encrypt(data[:64]))
"""


def test_telethon_runs_on_install():
    expected, got = (
        subprocess.check_output([sys.executable, "-c", start + TELETHON], text=True).splitlines()
        for start in ("", "import taes.pyaes; taes.pyaes.install()")
    )
    assert (expected[0], got[0]) == ("pyaes pyaes.blockfeeder", "taes.pyaes taes.pyaes.blockfeeder")
    assert got[1:] == expected[1:]
