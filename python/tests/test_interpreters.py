"""A second interpreter, and threads that run without the GIL."""

import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor

import pytest
from cobblestone import KEY, KEY_HEADER, their_unseal
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from process import alone

import taes
from taes import pyaes

SECOND = """
import sys
sys.path[:] = {!r}
try:
    import taes
except ImportError as error:
    print(error, flush=True)
"""


def in_another_interpreter(code):
    """One that shares the GIL and takes any extension, as those of mod_wsgi do."""
    if sys.version_info < (3, 13):
        import _xxsubinterpreters as interpreters

        other = interpreters.create(isolated=False)
    else:
        import _interpreters as interpreters

        other = interpreters.create("legacy")
    assert interpreters.run_string(other, code) is None
    interpreters.destroy(other)


@pytest.mark.skipif(
    bool(sysconfig.get_config_var("Py_GIL_DISABLED")), reason="Python itself refuses it there"
)
def test_a_second_interpreter_is_refused(tmp_path):
    def program():
        in_another_interpreter(SECOND.format(sys.path))
        with pytest.raises(taes.aead.InvalidTag):
            taes.aead.AESGCM(KEY).decrypt(bytes(12), bytes(16), None)

    assert "only one interpreter" in alone(program, tmp_path)


def test_the_import_leaves_the_gil_as_it_was():
    has_gil = getattr(sys, "_is_gil_enabled", lambda: True)()
    assert has_gil == (not sysconfig.get_config_var("Py_GIL_DISABLED"))


def test_threads_share_a_writer_keys_and_blocks(tmp_path):
    gcm, aes, block = taes.aead.AESGCM(KEY), pyaes.AES(KEY), [0] * 16
    expected = AESGCM(KEY).encrypt(bytes(12), b"x", None), aes.encrypt(block)

    def work(number):
        for _ in range(2000):
            file.write(b"%7d\n" % number)
            block[:] = [0] * 16
            assert (gcm.encrypt(bytes(12), b"x", None), aes.encrypt(block)) == expected

    with taes.open(tmp_path / "f", "wb", key=KEY) as file, ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
        assert file.tell() == 64000
    lines = their_unseal((tmp_path / "f").read_bytes(), KEY_HEADER).split()
    assert sorted(map(int, lines)) == sorted([*range(4)] * 2000)
