"""Runs a command on a pseudo-terminal, and answers its prompts as a reader would."""

import os
import re
import select
import signal
import subprocess
import termios
import time

PASSWORD = "correct horse battery staple"
# The terminal may hide what is typed only after it has shown the prompt, and drop what came before.
HIDDEN_PROMPT = re.compile(rb"pass(word|phrase)[^\n]*: ?\Z", re.IGNORECASE)
CRYPTSETUP_PROMPT = b"(Type 'yes' in capital letters): "


def run(command, folder, environment, seconds=1800):
    """Returns the exit status, and all that the terminal showed."""
    terminal, its_end = os.openpty()
    process = subprocess.Popen(
        command, cwd=folder, env=environment, preexec_fn=lambda: os.login_tty(its_end)
    )
    os.close(its_end)
    shown, unanswered, deadline = b"", b"", time.monotonic() + seconds
    while True:
        if time.monotonic() > deadline:
            os.killpg(process.pid, signal.SIGKILL)
            break
        if select.select([terminal], [], [], 0.02)[0]:
            try:
                more = os.read(terminal, 65536)
            except OSError:  # This is how Linux reports that the terminal has closed.
                break
            shown, unanswered = shown + more, (unanswered + more)[-1000:]
        elif unanswered.endswith(CRYPTSETUP_PROMPT):
            os.write(terminal, b"YES\n")
            unanswered = b""
        elif HIDDEN_PROMPT.search(unanswered) and not termios.tcgetattr(terminal)[3] & termios.ECHO:
            os.write(terminal, f"{PASSWORD}\n".encode())
            unanswered = b""
    status = process.wait()
    os.close(terminal)
    return status, shown.decode(errors="replace")
