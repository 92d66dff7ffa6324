"""Under a cap on memory, a call too large for it raises `MemoryError`, and nothing aborts."""

import contextlib
import io
import os
import resource
import sys
from pathlib import Path

import pytest
from cobblestone import KEY
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from process import alone

import taes
import taes.pyaes

IV, SIZE = bytes(16), 48 << 20
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@contextlib.contextmanager
def running_out(spare=SIZE // 2):
    used = int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (used + spare, before[1]))
    try:
        with pytest.raises(MemoryError):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


class Generous(io.BytesIO):
    def read(self, size):
        return self.getvalue()


@pytest.mark.parametrize(
    "call",
    [
        "taes.GCM(KEY, IV).decryptor().update(data)",
        "taes.GCM(KEY, IV).decryptor().update_into(data, bytearray())",
        "taes.GCM(KEY, IV).encryptor().update(data)",
        "taes.GCM(KEY, IV, aad=data)",
        "taes.GCM(KEY, data)",
        "taes.CTR(KEY, IV).encrypt(data)",
        "taes.CTR(KEY, IV).encrypt_into(view[:-1], view[1:])",
        "taes.CTR(KEY, IV).encryptor().update_into(view, view)",
        "taes.CMAC(KEY, view[::-1])",
        "taes.aead.AESGCM(KEY).decrypt(IV, data, None)",
        "taes.aead.AESGCM(KEY).encrypt_into(IV, b'', view, view[:16])",
        "taes.seal(data, key=KEY)",
        "taes.unseal(sealed, key=KEY)",
        "taes.open(io.BytesIO(sealed), key=KEY).read()",
        "taes.open(Generous(sealed), key=KEY)",
        "taes.seal(b'', password=text)",
        "taes.seal(b'', password='Argon2id takes 64 MiB')",
        "taes.pyaes.AESModeOfOperationCTR(KEY).encrypt(data)",
    ],
)
def test_a_call_that_needs_too_much(tmp_path, call):
    def program(call):
        data, text, view = bytes(SIZE), "x" * SIZE, memoryview(bytearray(SIZE))  # noqa: F841
        sealed = taes.seal(data, key=KEY)  # noqa: F841
        with running_out():
            eval(call)
        print("refused")

    assert alone(program, tmp_path, call) == "refused\n"


def test_a_second_allocation_and_going_on_afterwards(tmp_path):
    def program():
        plain = bytes(SIZE)
        padded = taes.CBC(KEY, IV).encrypt(plain)
        with running_out(spare=3 * SIZE // 2):
            taes.CBC(KEY, IV).decrypt(padded)

        mode = taes.GCM(KEY, IV)
        with running_out():
            mode.encrypt(plain)
        cipher = mode.encrypt(plain)
        assert cipher == AESGCM(KEY).encrypt(IV, plain, None)

        stream, rest = mode.decryptor(), memoryview(cipher)[5:]
        stream.update(cipher[:5])
        with running_out():
            stream.update(rest)
        stream.update(rest)
        print(stream.finalize() == plain)

    assert alone(program, tmp_path) == "True\n"
