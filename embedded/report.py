"""Run the firmware images under QEMU, check them, and report what the cipher costs.

Usage: report.py FOLDER_OF_IMAGES
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

QEMU = ["qemu-system-arm", "-M", "mps2-an386", "-display", "none", "-semihosting"]
UNWANTED = re.compile(r"panic|unwind|alloc|core::fmt")
# One line of QEMU's register dump: the stack pointer, the return address, the instruction's.
REGISTERS = re.compile(r"R13=(\w+) R14=(\w+) R15=(\w+)")


class Cost(NamedTuple):
    """What one call took, with everything that it called."""

    instructions: int
    stack: int


def run(*command: str | Path) -> str:
    """Return a command's output, or end the report if it fails."""
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, timeout=120
        )
    except FileNotFoundError:
        sys.exit(f"{command[0]} is missing: install qemu-system-arm and gcc-arm-none-eabi")
    except subprocess.TimeoutExpired:
        sys.exit(f"{command[-1]} did not finish")
    if done.returncode != 0:
        sys.exit(f"{done.stdout}{command[-1]}: {command[0]} exited with {done.returncode}")
    return done.stdout


def symbols(image: Path) -> dict[str, int]:
    """Return the address of each of an image's symbols."""
    lines = run("arm-none-eabi-nm", "--demangle", "--defined-only", image).splitlines()
    fields = (line.split(maxsplit=2) for line in lines)
    return {name: int(address, 16) for address, _, name in fields}


def unwanted(image: Path) -> list[str]:
    """Return the symbols that show panics, formatting or a heap to be linked in."""
    return [name for name in symbols(image) if UNWANTED.search(name)]


def sizes(image: Path) -> tuple[int, int]:
    """Return an image's bytes of flash and of static RAM."""
    text, data, bss = map(int, run("arm-none-eabi-size", image).splitlines()[1].split()[:3])
    return text + data, data + bss


def trace(image: Path) -> Iterator[tuple[int, int, int]]:
    """Run an image, and yield SP, LR and PC before each instruction."""
    with tempfile.NamedTemporaryFile("r") as log:
        # QEMU 8.1 gave this option a new name.
        old = "-singlestep" in run(QEMU[0], "-help")
        step = ["-singlestep"] if old else ["-accel", "tcg,one-insn-per-tb=on"]
        run(*QEMU, *step, "-d", "cpu,nochain", "-D", log.name, "-kernel", image)
        for sp, lr, pc in REGISTERS.findall(log.read()):
            yield int(sp, 16), int(lr, 16), int(pc, 16)


def costs(image: Path) -> dict[str, Cost]:
    """Return the cost of each function named `measure_...`, from its entry to its return."""
    entries = {
        address: match[1]
        for name, address in symbols(image).items()
        if (match := re.search(r"::measure_(\w+)", name))
    }
    found = {}
    steps = trace(image)
    for top, link, entry in steps:
        if entry in entries:
            count, lowest = 1, top
            for sp, _, pc in steps:
                # The lowest bit of a return address only marks it as Thumb code.
                if pc == link & ~1:
                    break
                count, lowest = count + 1, min(lowest, sp)
            found[entries[entry]] = Cost(count, top - lowest)
    return found


def check(folder: Path) -> None:
    """End the report if an answer is wrong, or if `compact` drags in what it should not."""
    for name in ["known_answers", "constant_time"]:
        print(run(*QEMU, "-kernel", folder / name), end="")
    for name in ["known_answers", "costs", "flash_all"]:
        if found := unwanted(folder / name):
            sys.exit(f"{name} has panic machinery or a heap: {', '.join(found)}")
    # This image calls `expect`, which shows that the search above can find something.
    if not unwanted(folder / "constant_time"):
        sys.exit("the search for panic machinery finds none in an image that has it")
    print("ok    no panic machinery and no heap with `compact`")


def report(folder: Path) -> bool:
    """Print the figures, and return whether all are within their limits."""
    cost = costs(folder / "costs") | costs(folder / "constant_time") | costs(folder / "peer")
    base_flash, base_ram = sizes(folder / "flash_none")

    def flash(name: str) -> int:
        return sizes(folder / name)[0] - base_flash

    ram = cost["everything"].stack + sizes(folder / "flash_all")[1] - base_ram
    limited = [
        ("instructions, key schedule", cost["rows_key"].instructions, 450),
        ("instructions, encryption", cost["rows_encrypt"].instructions, 1100),
        ("instructions, decryption", cost["rows_decrypt"].instructions, 1500),
        ("flash, both directions", flash("flash_blocks"), 2048),
        ("flash, CTR alone", flash("flash_ctr"), 1228),
        ("RAM, key schedule and stack", ram, 320),
    ]
    print(f"\n{'compact::Aes128':<32}{'measured':>9}{'limit':>9}")
    for label, value, limit in limited:
        print(f"{label:<32}{value:>9}{limit:>9}{'  OVER' * (value > limit)}")
    print(f"{'flash, with tweak and CTR too':<32}{flash('flash_all'):>9}")

    print(f"\n{'instructions (not cycles)':<32}{'rows':>9}{'columns':>9}{'ratio':>9}")
    for step in ["key", "encrypt", "decrypt"]:
        rows, columns = (cost[f"{layout}_{step}"].instructions for layout in ["rows", "columns"])
        print(f"{step:<32}{rows:>9}{columns:>9}{rows / columns:>9.2f}")

    def bitsliced(who: str) -> list[int]:
        block, ctr = cost[f"{who}_block"], cost[f"{who}_ctr"]
        return [block.instructions, ctr.instructions // 16, flash(f"flash_{who}"), ctr.stack]

    labels = [
        "instructions, one block",
        "instructions, CTR, each of 16",
        "flash, CTR",
        "stack, CTR",
    ]
    ours, limits = bitsliced("bitsliced"), [2600, 1400, 6144, 640]
    print(f"\n{'constant time, 128-bit key':<32}{'taes':>9}{'limit':>9}{'aes':>9}")
    for label, value, limit, peer in zip(labels, ours, limits, bitsliced("peer"), strict=True):
        print(f"{label:<32}{value:>9}{limit:>9}{peer:>9}{'  OVER' * (value > limit)}")
        limited.append((label, value, limit))
    for label, name, limit in [
        ("T-AES encryption, each of 16", "bitsliced_16_blocks", 1400),
        ("T-AES decryption, each of 16", "bitsliced_16_decrypted", 2000),
    ]:
        value = cost[name].instructions // 16
        print(f"{label:<32}{value:>9}{limit:>9}{'  OVER' * (value > limit)}")
        limited.append((label, value, limit))
    return all(value <= limit for _, value, limit in limited)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    check(Path(sys.argv[1]))
    if not report(Path(sys.argv[1])):
        sys.exit("a figure is over its limit")
