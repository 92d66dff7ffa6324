"""The `taes` command, and `python -m taes`."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's handler only sets a flag, which nothing would look at until the work had ended.
    # A SIGINT that the parent process chose to ignore stays ignored.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run(["taes", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
