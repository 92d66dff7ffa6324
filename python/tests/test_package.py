"""What holds across the package: buffers, the GIL, stubs, and secrets that stay unseen."""

import array
import io
import mmap
import pickle
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import taes
from taes import pyaes

KEY, IV = b"the secret key, of 32 characters", bytes(16)
DATA = bytes(range(64))


def mapped():
    memory = mmap.mmap(-1, len(DATA))
    memory[:] = DATA
    return memory


@pytest.mark.parametrize(
    "buffer",
    [
        bytearray(DATA),
        memoryview(DATA),
        array.array("d", DATA),
        mapped(),
        np.frombuffer(DATA, np.uint32).reshape(4, 4),
        np.asfortranarray(np.frombuffer(DATA, np.uint8).reshape(8, 8)),
        np.frombuffer(DATA, np.uint8).repeat(2)[::2],
    ],
    ids=["bytearray", "memoryview", "array", "mmap", "matrix", "fortran", "strided"],
)
def test_any_buffer_is_its_bytes_in_c_order(buffer):
    assert taes.CTR(KEY, IV).encrypt(buffer) == taes.CTR(KEY, IV).encrypt(DATA)
    assert taes.CMAC(KEY, buffer).digest() == taes.CMAC(KEY, DATA).digest()
    assert taes.XTS(buffer).encrypt(DATA) == taes.XTS(DATA).encrypt(DATA)
    assert taes.unseal(taes.seal(buffer, key=KEY), key=KEY) == DATA


def test_an_array_of_objects_is_not_taken_for_its_addresses():
    words = np.array(["the", "only", "copy"], object)
    for unfit in (words, words[::2], np.zeros(2, [("x", "O")])):
        with pytest.raises(TypeError, match="Python objects"):
            taes.seal(unfit, key=KEY)
    assert taes.unseal(taes.seal(np.frombuffer(DATA, "M8[s]"), key=KEY), key=KEY) == DATA


def test_a_refused_call_does_not_spend_the_iv():
    mode, out = taes.CBC(KEY, IV, padding=False), bytearray(64)
    for data, into in (("text", out), (DATA, DATA), (DATA, bytearray(1)), (DATA[:33], out)):
        with pytest.raises((TypeError, taes.LengthError)):
            mode.encrypt_into(data, into)
    assert out == bytes(64)
    assert mode.encrypt(DATA) == taes.CBC(KEY, IV).encrypt(DATA)[:64]
    with pytest.raises(taes.ParameterError, match="has been used"):
        mode.encrypt(DATA)


def test_numpy_outputs():
    out = np.zeros((2, 4))
    assert taes.CTR(KEY, IV).encrypt_into(DATA, out) == 64
    assert out.tobytes() == taes.CTR(KEY, IV).encrypt(DATA)
    records = np.zeros(8, [("Open", "f8")])
    assert taes.CTR(KEY, IV).encrypt_into(DATA, records) == 64
    for unfit in (np.zeros(128, np.uint8)[::2], np.zeros(8, object), np.zeros(8, [("x", "O")])):
        with pytest.raises(TypeError, match="writable, contiguous"):
            taes.CTR(KEY, IV).encrypt_into(DATA, unfit)


@pytest.mark.parametrize(
    "work",
    [
        lambda data: taes.CTR(KEY, IV).encrypt(data),
        lambda data: taes.GCM(KEY, IV).encrypt_into(data[16:], data),
        lambda data: taes.CBC(KEY, IV).encryptor().update(data),
        lambda data: taes.CMAC(KEY, data),
        lambda data: taes.seal(data, key=KEY),
        lambda data: taes.aead.AESGCM(KEY).encrypt(IV, data, None),
        lambda data: taes.aead.AESGCM(KEY).encrypt_into(IV, b"", data, bytearray(16)),
        lambda data: taes.aead.AESSIV(KEY).encrypt(b"", [data]),
        lambda data: taes.keywrap.aes_key_wrap(KEY, data[:65536]),
        lambda data: taes.IGE(KEY, KEY).encrypt(data),
        lambda data: taes.HCTR2(KEY).encrypt(data, IV),
    ],
    ids=["one-shot", "into", "stream", "cmac", "seal", "aead", "aad", "siv", "wrap", "ige", "hctr"],
)
def test_large_inputs_release_the_gil(work):
    """With no forced switches, the main thread runs again only if the work lets it."""
    data, seen, done = memoryview(bytearray(4 << 20)), [], []

    def repeat():
        deadline = time.monotonic() + 20
        while not seen and time.monotonic() < deadline:
            work(data)
        done.append(True)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=repeat)
        thread.start()
        seen.append(not done)
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert seen == [True]


def test_the_stubs_match_the_module(tmp_path):
    command = [sys.executable, "-m", "mypy.stubtest", "taes._native"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode == 0, result.stdout


TYPED = """
import gzip, shutil, typing, taes

def fill(file: typing.BinaryIO) -> None:
    file.write(b"x")

writer: taes.Writer = taes.open("f", "wb", password="")
text: taes.TextWriter = taes.open("f", "wt", password="")
lines: typing.TextIO = text
with taes.open("f", password="") as reader, taes.open("g", "wb", password="") as copy:
    typing.assert_type(reader, taes.Reader)
    typing.assert_type(reader.size, int)
    source: typing.BinaryIO = reader
    fill(copy)
    shutil.copyfileobj(reader, gzip.GzipFile(fileobj=copy))
    copy.commit()
"""


def test_a_typed_program_passes(tmp_path):
    command = [sys.executable, "-m", "mypy", "--strict", "-c", TYPED]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode == 0, result.stdout


def test_the_package_needs_no_other():
    code = "import sys; before = set(sys.modules); "
    code += "import taes, taes.cryptodome, taes.pyaes, taes.telethon; "
    code += "print({m.split('.')[0] for m in set(sys.modules) - before} - sys.stdlib_module_names)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "{'taes'}\n"


def raised(call):
    with pytest.raises((TypeError, ValueError)) as caught:
        call()
    return [caught.value, caught.value.__context__, caught.value.__cause__]


def test_no_repr_or_error_holds_a_secret():
    password, sealed = KEY.decode(), taes.seal(b"", key=KEY)
    modes = (taes.TAES, taes.CBC, taes.CFB, taes.CFB8, taes.OFB, taes.CTR, taes.GCM)
    with taes.open(io.BytesIO(), "wt", key=KEY) as writer:
        things = [
            *(mode(KEY, IV) for mode in modes),
            *(mode(KEY, IV).decryptor() for mode in modes),
            *(taes.AES(KEY), taes.ECB(KEY), taes.XTS(KEY), taes.HCTR2(KEY), taes.CMAC(KEY)),
            *(getattr(taes.aead, name)(KEY) for name in taes.aead.__all__ if "AES" in name),
            *(taes.IGE(KEY, KEY), taes.IGE(KEY, KEY).decryptor()),
            *raised(lambda: taes.keywrap.aes_key_unwrap(KEY, KEY)),
            *raised(lambda: taes.aead.AESGCM(KEY + b"!")),
            *(taes.Secret(key=KEY), taes.Secret(password=password)),
            *(writer, writer.buffer, taes.open(io.BytesIO(sealed), key=KEY)),
            *(pyaes.AES(KEY), pyaes.Encrypter(pyaes.AESModeOfOperationCTR(KEY))),
            *raised(lambda: taes.AES(KEY + b"!")),
            *raised(lambda: taes.AES(password)),
            *raised(lambda: taes.seal(b"", key=password)),
            *raised(lambda: taes.seal(b"", password=KEY)),
            *raised(lambda: taes.seal(b"", secret=password)),
            *raised(lambda: taes.seal(b"", password=password + "\ud800")),
            *raised(lambda: taes.unseal(sealed, password=password)),
        ]
        shown = " ".join(f"{it!r} {it} {getattr(it, '__dict__', '')}" for it in things)
    for form in (password[:10], KEY[:5].hex(), str(list(KEY[:4]))[1:-1]):
        assert form not in shown


def test_exceptions_cross_processes():
    error = raised(lambda: taes.unseal(b"TAES", key=KEY))[0]
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), copy.args) == (taes.DamagedError, error.args)


def test_the_examples_in_the_docs_run(tmp_path):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(examples) == 5
    subprocess.run([sys.executable, "-c", "\n".join(examples)], cwd=tmp_path, check=True)
