"""What a forked child inherits: it repeats no nonce, waits for no lock, and spoils no file."""

import builtins
import contextlib
import ctypes
import io
import os
import threading
from pathlib import Path

import pytest
from cobblestone import CHUNK, KEY, KEY_HEADER, message, their_unseal
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from process import alone, in_child, without_nameless_files

import taes

IV = bytes(range(16))


def refused(*calls):
    for call in calls:
        with pytest.raises(taes.Error, match="before a fork"):
            call()


def beneath(kind, stack):
    if kind == "path":
        return "f"
    if kind == "file":
        return stack.enter_context(open("f", "wb", buffering=1 << 20))
    os.mkfifo("fifo")
    drain = threading.Thread(
        target=lambda: Path("f").write_bytes(Path("fifo").read_bytes()), daemon=True
    )
    drain.start()
    stack.callback(lambda parent: os.getpid() == parent and drain.join(), os.getpid())
    return "fifo"


@pytest.mark.parametrize("kind", ["path", "file", "fifo"])
@pytest.mark.parametrize("mode", ["wb", "wt"])
def test_a_writer_stays_the_parents(tmp_path, mode, kind):
    def program(mode, kind):
        x = b"x" if mode == "wb" else "x"
        with (
            contextlib.ExitStack() as stack,
            taes.open(beneath(kind, stack), mode, key=KEY) as file,
        ):
            for length in (1, 3 * CHUNK):
                file.write(x * length)
                in_child(lambda: None)
                in_child(file.abort)
                in_child(lambda: refused(lambda: file.write(x), lambda: file.write(x * CHUNK)))
                in_child(lambda: refused(file.close, lambda: file.__exit__(None, None, None)))
                assert kind != "path" or not os.path.exists("f")

    alone(program, tmp_path, mode, kind)
    assert their_unseal((tmp_path / "f").read_bytes(), KEY_HEADER) == b"x" * (3 * CHUNK + 1)


def test_a_temporary_file_with_a_name_stays_the_parents(tmp_path):
    def program():
        with taes.open("f", "wb", key=KEY) as file:
            file.write(b"kept")
            in_child(lambda: None)
            in_child(file.abort, ctypes.PyDLL(None).fork)
            print(*os.listdir())

    folder = tmp_path.resolve()
    assert alone(program, folder, prefix=without_nameless_files(folder)).startswith(".taes-")
    assert their_unseal((folder / "f").read_bytes(), KEY_HEADER) == b"kept"


def test_a_child_can_write_while_other_threads_make_temporary_files(tmp_path):
    def program():
        def churn():
            while not done.is_set():
                taes.open("churn", "wb", key=KEY).abort()

        done = threading.Event()
        for _ in range(3):
            threading.Thread(target=churn).start()
        try:
            for name in map(str, range(20)):
                in_child(lambda name=name: (taes.open(name, "wb", key=KEY).close(), os._exit(0)))
        finally:
            done.set()

    folder = tmp_path.resolve()
    alone(program, folder, prefix=without_nameless_files(folder))
    assert [their_unseal(it.read_bytes(), KEY_HEADER) for it in folder.iterdir()] == [b""] * 20


def test_a_child_may_exit_through_wrappers_or_none(tmp_path):
    def program():
        with io.TextIOWrapper(taes.open("a", "wb", key=KEY)) as text:
            text.write("kept")

            def write():
                with pytest.raises(ValueError, match="closed file"):
                    text.write("lost")

            in_child(write)
        file = taes.open("b", "wb", key=KEY)
        in_child(lambda: None)
        try:
            file.write(b"kept")
            in_child(lambda: None)
        finally:
            file.close()

    alone(program, tmp_path)
    assert [their_unseal(it.read_bytes(), KEY_HEADER) for it in tmp_path.iterdir()] == [b"kept"] * 2


def test_a_fork_that_python_does_not_hear_of(tmp_path):
    def program():
        with taes.open("f", "wb", key=KEY) as file:

            def attempt():
                refused(lambda: file.write(bytes(CHUNK)))
                with pytest.raises(OSError, match="earlier error"):
                    file.close()

            in_child(attempt, ctypes.PyDLL(None).fork)
            in_child(lambda: refused(file.close), ctypes.PyDLL(None).fork)
            file.write(b"parent")

    alone(program, tmp_path)
    assert their_unseal((tmp_path / "f").read_bytes(), KEY_HEADER) == b"parent"


def test_only_one_process_encrypts_under_an_iv(tmp_path):
    def program():
        for kind in (taes.CBC, taes.CFB, taes.CFB8, taes.OFB, taes.CTR, taes.GCM):
            cipher, unused = kind(KEY, IV).encrypt(b"one message"), [kind(KEY, IV) for _ in "abc"]
            there, back = kind(KEY, IV).encryptor(), kind(KEY, IV).decryptor()
            start = there.update(b"one ")

            def child(kind=kind, cipher=cipher, unused=unused, there=there, back=back):
                refused(lambda: there.update(b"other"), there.finalize, unused[0].encryptor)
                refused(lambda: there.update_into(b"other", bytearray(99)))
                refused(lambda: unused[1].encrypt(b"other"))
                refused(lambda: unused[2].encrypt_into(b"other", bytearray(99)))
                assert unused[0].decrypt(cipher) == b"one message"
                assert back.update(cipher) + back.finalize() == b"one message"
                assert kind(KEY, IV).encrypt(b"one message") == cipher

            in_child(child)
            assert start + there.update(b"message") + there.finalize() == cipher
            assert unused[0].encrypt(b"one message") == cipher
            print(kind.__name__)

    assert len(alone(program, tmp_path).split()) == 6


def test_what_holds_no_nonce_serves_both(tmp_path):
    def program():
        modes = [taes.ECB(KEY), taes.XTS(KEY), taes.TAES(KEY, IV)]
        ciphers = [mode.encrypt(KEY) for mode in modes]
        gcm, secret = taes.aead.AESGCM(KEY), taes.Secret(key=KEY)

        def use():
            assert [mode.encrypt(KEY) for mode in modes] == ciphers
            assert gcm.encrypt(IV, b"", None) == AESGCM(KEY).encrypt(IV, b"", None)
            print(taes.seal(b"", secret=secret).hex(), gcm.generate_key(128).hex(), flush=True)

        use()
        in_child(use)
        in_child(use)
        use()

    assert len(set(alone(program, tmp_path).split())) == 8, "salts and keys must all differ"


def test_each_process_reads_from_its_own_position(tmp_path):
    def program():
        plain = message(40 * CHUNK)
        Path("f").write_bytes(taes.seal(plain, key=KEY))
        with taes.open("f", key=KEY) as file:
            assert file.read(5) == plain[:5]

            def read_on():
                print(file.read() == plain[5:], flush=True)

            in_child(read_on)
            read_on()

    assert alone(program, tmp_path) == "True\nTrue\n"


@pytest.mark.parametrize("work", ["hash", "write", "fail"])
def test_a_child_waits_for_no_other_thread(tmp_path, work):
    def program(work):
        class Stalled(io.BytesIO):
            def write(self, data):
                return super().write(data) if not self.tell() or forked.wait() else 0

        def write():
            with contextlib.suppress(taes.Error):
                file.write(bytes(CHUNK))

        def hash():
            assert taes.unseal(taes.seal(b"x", secret=secret), secret=secret) == b"x"

        def stalled_import(*args, real=builtins.__import__):
            if threading.current_thread() is thread and os.getpid() == parent:
                forked.wait()
            return real(*args)

        def fail():
            # An exception's class would be imported on first use, under a lock.
            builtins.__import__ = stalled_import
            with contextlib.suppress(taes.LengthError):
                taes.XTS(KEY).encrypt(b"short")

        secret, forked = taes.Secret(password="shared"), threading.Event()
        parent = os.getpid()
        with taes.open(Stalled(), "wb", key=KEY) as file:
            (thread := threading.Thread(target=globals()[work])).start()
            forked.wait(0.01)
            in_child(globals()[work])
            forked.set()
            thread.join()
        print("ended")

    assert alone(program, tmp_path, work) == "ended\n"
