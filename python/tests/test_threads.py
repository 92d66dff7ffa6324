"""One object in several threads: a message's state says that it is busy, and a file waits."""

import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from cobblestone import KEY, KEY_HEADER, their_seal

import taes


@pytest.mark.parametrize("kind", ["stream", "cmac"])
def test_a_busy_message_says_so(kind):
    shared = taes.CBC(KEY, bytes(16)).encryptor() if kind == "stream" else taes.CMAC(KEY)
    data, stop, deadline = bytes(4 << 20), threading.Event(), time.monotonic() + 60

    def work():
        while not stop.is_set():
            shared.update(data)

    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        try:
            with pytest.raises(RuntimeError, match=r"another thread.*hold a lock"):
                while time.monotonic() < deadline:
                    shared.update(b"")
        finally:
            stop.set()
        working.result()


def test_a_reader_answers_while_another_thread_reads():
    inside, release = threading.Event(), threading.Event()

    class Slow(io.BytesIO):
        armed = False

        def read(self, size):
            if self.armed:
                inside.set()
                release.wait(60)
            return super().read(size)

    beneath = Slow(their_seal(bytes(100_000), KEY_HEADER))
    with taes.open(beneath, key=KEY) as file, ThreadPoolExecutor(3) as pool:
        beneath.armed = True
        reading = pool.submit(file.read)
        inside.wait(60)
        size, position = pool.submit(lambda: file.size), pool.submit(file.tell)
        time.sleep(0.05)
        release.set()
        assert (reading.result(), size.result()) == (bytes(100_000), 100_000)
        assert 0 <= position.result() <= 100_000
