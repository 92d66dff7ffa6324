"""HCTR2 against an answer of its designers, and against its definition on `cryptography`'s AES."""

import random

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

import taes

KEY = bytes(range(32))
MODULUS = 1 << 128 | 1 << 127 | 1 << 126 | 1 << 121 | 1


def number(data):
    return int.from_bytes(data, "little")


def polyval(h, data):
    total = 0
    for at in range(0, len(data), 16):
        factor, total = total ^ number(data[at : at + 16]), 0
        for bit in range(128):
            total ^= h * (factor >> bit & 1)
            total = (total ^ MODULUS * (total & 1)) >> 1
    return total


def by_definition(key, data, tweak):
    ecb = Cipher(algorithms.AES(key), modes.ECB()).encryptor()

    def aes(block):
        return number(ecb.update(block.to_bytes(16, "little")))

    def digest(rest):
        partial = len(rest) % 16 > 0
        first = (16 * len(tweak) + 2 + partial).to_bytes(16, "little")
        return polyval(aes(0), first + tweak + bytes(-len(tweak) % 16) + rest + b"\1" * partial)

    mm = number(data[:16]) ^ digest(data[16:])
    seed = mm ^ aes(mm) ^ aes(1)
    stream = b"".join(aes(seed ^ i).to_bytes(16, "little") for i in range(1, len(data) // 16 + 1))
    rest = bytes(a ^ b for a, b in zip(data[16:], stream, strict=False))
    return (aes(mm) ^ digest(rest)).to_bytes(16, "little") + rest


def test_a_known_answer():
    key, tweak = bytes.fromhex("8171c4d67e21d6a250235be986da8e3f"), bytes.fromhex("10")
    plain = bytes.fromhex("5477797774f15a78b691d443b14be3560b88f5b95977549508e85ebd7f31bb")
    cipher = bytes.fromhex("0a999af4e64b89473ae7ce0c1e06a03275e74f5640af8f15af291e04a097cd")
    assert taes.HCTR2(key).encrypt(plain, tweak) == by_definition(key, plain, tweak) == cipher
    assert taes.HCTR2(key).decrypt(cipher, tweak=tweak) == plain


@pytest.mark.parametrize("length", [16, 17, 31, 32, 255, 512, 4096, 33001])
def test_every_backend_follows_the_definition(length):
    dice = random.Random(length)
    for key_length in (16, 24, 32):
        key, plain, tweak = map(dice.randbytes, (key_length, length, dice.randrange(70)))
        cipher = by_definition(key, plain, tweak)
        for backend in taes.backends():
            hctr2 = taes.HCTR2(taes.AES(key, backend=backend))
            assert hctr2.encrypt(plain, tweak) == cipher
            assert hctr2.decrypt(cipher, tweak) == plain


@pytest.mark.parametrize("shift", [0, 5, 100])
def test_the_output_may_overlap_the_data_and_the_tweak(shift):
    hctr2, before = taes.HCTR2(KEY), bytes(range(200))
    memory = memoryview(bytearray(before))
    out = memory[shift:]
    assert hctr2.encrypt_into(memory[:100], memory[90:110], out) == 100
    assert out[:100] == by_definition(KEY, before[:100], before[90:110])
    assert hctr2.decrypt_into(out[:100], before[90:110], out) == 100
    assert out == before[:100] + before[100 + shift :]


def test_refusals_write_nothing():
    hctr2, out = taes.HCTR2(KEY), bytearray(16)
    for length in (0, 15, 17):
        with pytest.raises(taes.LengthError):
            hctr2.encrypt_into(bytes(length), b"", out)
    with pytest.raises(taes.LengthError, match="at least 16 bytes"):
        hctr2.decrypt(b"", b"")
    for tweak, into in ((7, out), ("text", out), (b"", None), (b"", bytes(16))):
        with pytest.raises(TypeError):
            hctr2.encrypt_into(bytes(16), tweak, into)
    with pytest.raises(taes.ParameterError, match="16, 24 or 32"):
        taes.HCTR2(KEY * 2)
    assert out == bytes(16)
