"""The console, which Wine makes of a terminal."""

import os
import re
import select
import subprocess
from pathlib import Path

import pytest
from programs import KEY, PATIENCE, hidden_files, noise, wait_until

PASSWORD = "grün пароль"


class Console:
    def __init__(self, program, *args):
        self.keys, device = os.openpty()
        self.bytes = b""
        command = ["setsid", "--ctty", "--wait", *program.command, *args]
        self.process = subprocess.Popen(command, stdin=device, stdout=device, stderr=device)
        self.device = device

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        os.close(self.keys)
        os.close(self.device)

    def screen(self):
        """What has been shown, less the spaces and the moves of the cursor that stand for them."""
        while select.select([self.keys], [], [], 0)[0]:
            self.bytes += os.read(self.keys, 4096)
        return re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]|\s", "", self.bytes.decode(errors="replace"))

    def answer(self, prompt, keys):
        import termios

        wait_until(lambda: re.search(prompt, self.screen()))
        # Until Wine takes the terminal over, that would echo the keys, and make Enter a Ctrl-J.
        wait_until(lambda: not termios.tcgetattr(self.device)[3] & termios.ICANON)
        os.write(self.keys, keys.encode())

    def status(self):
        return self.process.wait(PATIENCE)


@pytest.fixture(autouse=True)
def plain(folder, wine):
    Path("f").write_text("grüße, мир\n")


def test_a_password_is_asked_for_twice_and_not_shown(taes, linux):
    with Console(taes, "encrypt", "f", "-o", "sealed") as console:
        console.answer("assword.*:", PASSWORD + "\r")
        console.answer("gain.*:", PASSWORD + "\r")
        assert console.status() == 0
        assert "grün" not in console.screen()
    assert linux("decrypt", "sealed", "--password", PASSWORD) == Path("f").read_bytes()


def test_plaintext_is_shown_in_its_own_letters(taes, linux):
    linux("encrypt", "f", "-o", "sealed", "--password", PASSWORD)
    with Console(taes, "decrypt", "sealed") as console:
        console.answer("assword.*:", PASSWORD + "\r")
        assert console.status() == 0
        wait_until(lambda: "grüße,мир" in console.screen())


def test_a_typed_line_is_read_as_utf_8(taes, linux):
    """Wine passes no Ctrl-Z on, so only an input that ends with its line can be tried."""
    options = ("--mode", "cbc", "--pass", "stdin", "--allow=odd-password")
    linux("encrypt", "f", "-o", "sealed", *options, input=PASSWORD.encode() + b"\r\n")
    with Console(taes, "decrypt", "sealed", "-o", "plain", *options) as console:
        console.answer("", PASSWORD + "\r")
        assert console.status() == 0
    assert Path("plain").read_bytes() == Path("f").read_bytes()


def test_ciphertext_is_kept_from_the_console(taes):
    with Console(taes, "encrypt", "f", *KEY) as console:
        assert console.status() == 2
        wait_until(lambda: "notwrittentoaterminal" in console.screen())


def test_ctrl_c_leaves_no_hidden_file(taes, linux):
    linux("encrypt", "-o", "sealed", "--password", PASSWORD, input=noise(1000))
    with Console(taes, "decrypt", "sealed", "-o", "plain") as console:
        wait_until(hidden_files)
        console.answer("assword.*:", "\x03")
        assert console.status() != 0
    assert not hidden_files() and not Path("plain").exists()
