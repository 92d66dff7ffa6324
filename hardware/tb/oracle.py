"""Expected values, all from the software: the `taes` command and the `taes` package."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import taes

KEY_SIZES = (16, 24, 32)


def command(*arguments):
    program = Path(sys.executable).with_name("taes")
    return subprocess.run([program, *arguments], check=True, stdout=subprocess.PIPE).stdout.decode()


def schedule(key):
    """The round keys, exported as a host would export them."""
    return bytes.fromhex(command("schedule", "--key", key.hex()))


@dataclass
class Round:
    number: int
    last: bool
    addend: bytes
    before: bytes
    after: bytes


def trace(key, block, tweak):
    """Every round of the reference implementation but the whitening."""
    options = ["--key", key.hex(), "--block", block.hex(), "--tweak", tweak.hex()]
    rounds = json.loads(command("trace", "--json", *options))["rounds"]
    states = [bytes.fromhex(each["steps"][-1]["state"]) for each in rounds]
    return [
        Round(
            number=n,
            last=n == len(rounds) - 1,
            addend=tweak if rounds[n]["tweak_enters"] else bytes(16),
            before=states[n - 1],
            after=states[n],
        )
        for n in range(1, len(rounds))
    ]


def answer(mode, key, iv, data):
    """What a mode makes of the data. A name that ends in "_inverse" decrypts."""
    name, _, inverse = mode.partition("_")
    if name == "ecb":
        cipher = taes.ECB(key, padding=False)
    else:
        cipher = {"ctr": taes.CTR, "taes": taes.TAES}[name](key, iv)
    return cipher.decrypt(data) if inverse else cipher.encrypt(data)


def carrying_tweaks(key):
    """Tweaks whose sum with the middle round key carries through every bit, or through none."""
    keys = schedule(key)
    middle = int.from_bytes(keys[len(keys) // 2 - 8 :][:16], "little")
    return [((total - middle) % 2**128).to_bytes(16, "little") for total in (0, -1)]
