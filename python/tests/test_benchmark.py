"""The benchmark's pure-Python row computes AES."""

import runpy
from pathlib import Path

import pytest

ctr = runpy.run_path(Path(__file__).parents[2] / "benches/tuned_python_aes.py")["ctr"]


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        (16, "69c4e0d86a7b0430d8cdb78070b4c55a"),
        (24, "dda97ca4864cdfe06eaf70a0ec0d7191"),
        (32, "8ea2b7ca516745bfeafc49904b496089"),
    ],
)
def test_fips_197_appendix_c(size, expected):
    assert ctr(bytes(range(size)), bytes(16), 0x00112233445566778899AABBCCDDEEFF).hex() == expected


def test_sp_800_38a_ctr():
    key = bytes.fromhex("2b7e151628aed2a6abf7158809cf4f3c")
    plain = bytes.fromhex("6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb7")
    expected = "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617"
    assert ctr(key, plain, 0xF0F1F2F3F4F5F6F7F8F9FAFBFCFDFEFF).hex() == expected
