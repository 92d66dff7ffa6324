"""`taes.keywrap` beside `cryptography`: the same bytes and the same refusals."""

import inspect
import pickle
import random

import pytest
from cryptography.hazmat.primitives import keywrap as theirs

import taes
from taes import keywrap

KEY = bytes(range(16))
NAMES = [name for name in theirs.__all__ if name != "InvalidUnwrap"]


def outcome(module, name, *args):
    try:
        return getattr(module, name)(*args)
    except module.InvalidUnwrap:
        return "InvalidUnwrap"
    except (TypeError, ValueError) as error:
        return TypeError if isinstance(error, TypeError) else ValueError


def test_the_same_names_and_parameters():
    assert sorted(keywrap.__all__) == sorted(theirs.__all__)
    for name in NAMES:
        assert inspect.signature(getattr(keywrap, name)) == inspect.signature(getattr(theirs, name))


def test_the_rfcs_answers():
    wrapped = keywrap.aes_key_wrap(KEY, bytes(range(0, 256, 0x11)))
    assert wrapped.hex() == "1fa68b0a8112b447aef34bd8fb5a7b829d3e862371d2cfe5"
    key = bytes.fromhex("5840df6e29b02af1ab493b705bf16ea1ae8338f4dcc176a8")
    wrapped = keywrap.aes_key_wrap_with_padding(key, b"ForPasi")
    assert wrapped.hex() == "afbeb0f07dfbf5419200f2ccb50bb24f"


@pytest.mark.parametrize("padding", ["", "_with_padding"])
def test_the_same_bytes_and_any_change_is_refused(padding):
    rng, (wrap, unwrap) = random.Random(0), (f"aes_key_{it}{padding}" for it in ("wrap", "unwrap"))
    for length in [*range(100), 344, 4096, 70000]:
        key, plain = rng.randbytes(rng.choice([16, 24, 32])), rng.randbytes(length)
        wrapped = outcome(theirs, wrap, key, plain)
        assert outcome(keywrap, wrap, bytearray(key), memoryview(plain)) == wrapped
        if wrapped is not ValueError:
            assert outcome(keywrap, unwrap, key, wrapped) == plain
            changed = bytearray(wrapped)
            changed[rng.randrange(len(wrapped))] ^= 1 << rng.randrange(8)
            assert outcome(keywrap, unwrap, key, changed) == "InvalidUnwrap"


@pytest.mark.parametrize("name", NAMES)
def test_the_same_refusals_in_the_same_order(name):
    for key in (*map(bytes, (0, 15, 16, 17, 24, 32, 64)), "sixteen letters!", None):
        for data in (*map(bytes, range(42)), "text", None):
            assert outcome(keywrap, name, key, data) == outcome(theirs, name, key, data)


def test_a_wrong_length_or_padding_under_the_right_key():
    for length in (*range(12), 2**32 - 1):
        for body in (b"abc\0\0\0\0\0", b"abc\0\0\0\0x"):
            wrapped = taes.AES(KEY).encrypt_block(b"\xa6\x59\x59\xa6" + length.to_bytes(4) + body)
            args = "aes_key_unwrap_with_padding", KEY, wrapped
            assert outcome(keywrap, *args) == outcome(theirs, *args)


def test_invalid_unwrap_is_one_of_our_errors():
    with pytest.raises(taes.AuthenticationError, match="wrapping key") as caught:
        keywrap.aes_key_unwrap(KEY, bytes(24))
    assert type(pickle.loads(pickle.dumps(caught.value))) is keywrap.InvalidUnwrap
