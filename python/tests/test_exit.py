"""The interpreter exits cleanly, whatever its daemon threads and last finalisers are doing."""

import io
import os
import threading
import time

import pytest
from cobblestone import CHUNK, KEY, KEY_HEADER, their_unseal
from process import alone, without_nameless_files

import taes


class Yielding(io.BytesIO):
    """A file that gives up the GIL in each call, as a real one does."""

    def write(self, data):
        time.sleep(0)
        return len(data)

    def read(self, size):
        time.sleep(0)
        return super().read(size)

    def seek(self, *args):
        time.sleep(0)
        return super().seek(*args)


class Lingering:
    """Keeps the interpreter in its last phase until every daemon thread has asked for the GIL."""

    def __del__(self, sleep=time.sleep):
        sleep(0.2)


def works():
    data, sealed = bytes(20 * CHUNK), taes.seal(bytes(20 * CHUNK), key=KEY)
    files = [taes.open(it, "wb", key=KEY) for it in ("f", os.devnull, Yielding(), Yielding())]
    return [
        *(lambda file=file: file.write(data) for file in files[:3]),
        lambda: files[3].write(bytearray(CHUNK)),
        lambda: taes.open(Yielding(sealed), key=KEY).read(),
        lambda: taes.open(Yielding(sealed), key=KEY).seek(CHUNK),
        lambda: taes.open(Yielding(), "wb", password="hashing").abort(),
        lambda: taes.unseal(sealed, key=KEY),
        lambda: taes.CTR(KEY, KEY[:16]).encrypt(data),
        lambda: taes.aead.AESGCM.generate_key(128),
    ]


@pytest.mark.parametrize("linger", [True, False])
@pytest.mark.parametrize("attempt", range(3))
def test_daemon_threads_at_work(tmp_path, linger, attempt):
    def program(linger):
        def repeat(work, started):
            started.set()
            while True:
                work()

        for work in works():
            threading.Thread(
                target=repeat, args=(work, up := threading.Event()), daemon=True
            ).start()
            up.wait()
        time.last_to_go = linger and Lingering()

    (tmp_path / "f").write_bytes(b"the only copy")
    alone(program, tmp_path, linger)
    assert [it.read_bytes() for it in tmp_path.iterdir()] == [b"the only copy"]


def test_a_daemon_threads_temporary_file_is_removed(tmp_path):
    def program():
        def write():
            with taes.open("f", "wb", key=KEY):
                opened.set()
                threading.Event().wait()

        opened = threading.Event()
        threading.Thread(target=write, daemon=True).start()
        opened.wait()
        print(*os.listdir())

    folder = tmp_path.resolve()
    assert alone(program, folder, prefix=without_nameless_files(folder)).startswith(".taes-")
    assert os.listdir(folder) == []


def test_what_a_killed_process_left_is_removed_by_the_next(tmp_path):
    def killed():
        with taes.open("f", "wb", key=KEY):
            os._exit(0)

    def next_one():
        taes.open("g", "wb", key=KEY).close()

    folder = tmp_path.resolve()
    alone(killed, folder, prefix=without_nameless_files(folder))
    assert [name[:6] for name in os.listdir(folder)] == [".taes-"]
    alone(next_one, folder)
    assert os.listdir(folder) == ["g"]


def test_a_last_finaliser_can_write(tmp_path):
    def program():
        class Log:
            file, data = taes.open("f", "wb", key=KEY), bytes(20 * CHUNK)

            def __del__(self):
                self.file.write(self.data)
                self.file.close()

        time.last_to_go = Log()

    alone(program, tmp_path)
    assert their_unseal((tmp_path / "f").read_bytes(), KEY_HEADER) == bytes(20 * CHUNK)


def test_a_last_finaliser_does_not_wait_for_a_daemon_thread(tmp_path):
    def program():
        class Stalled:
            def write(self, data):
                if len(data) > CHUNK:
                    stalled.set()
                    threading.Event().wait()

        class Closer:
            def __del__(self, error=taes.Error, say=os.write):
                try:
                    self.file.close()
                except error as refusal:
                    say(1, str(refusal).encode())

        stalled, time.last_to_go = threading.Event(), Closer()
        time.last_to_go.file = file = taes.open(Stalled(), "wb", key=KEY)
        threading.Thread(target=file.write, args=(bytes(CHUNK),), daemon=True).start()
        stalled.wait()

    assert "discarded, as a daemon thread was writing" in alone(program, tmp_path)
