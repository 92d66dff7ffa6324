#!/usr/bin/env python3
"""Time whole `taes` processes beside cat, cp, age and openssl.

docs/performance.md describes the method. The output is Markdown.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

MIB = 1 << 20
KEY_128 = "000102030405060708090a0b0c0d0e0f"
IV = "a0a1a2a3a4a5a6a7a8a9aaabacadaeaf"

SEALED = "--key-file key"
TAES = f"--mode taes --key {KEY_128} --tweak {IV} -q"
CTR = f"--mode ctr --key {KEY_128} --iv {IV}"


@dataclass(frozen=True)
class Settings:
    size: int
    files: int
    runs: int


def shell(command: str) -> None:
    subprocess.run(command, shell=True, check=True, stdout=subprocess.DEVNULL)


def remove(name: str) -> None:
    path = Path(name)
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def race(commands: Sequence[str], runs: int) -> dict[str, float]:
    """Return each command's best time. They take turns, so noise hits all alike."""
    best = dict.fromkeys(commands, float("inf"))
    for _ in range(runs):
        for command in best:
            start = time.perf_counter()
            subprocess.run(command.split(), check=True, stdout=subprocess.DEVNULL)
            best[command] = min(best[command], time.perf_counter() - start)
            remove("out")
    return best


def race_to_disk(commands: dict[str, str], runs: int) -> dict[str, float]:
    """Return the best time of each shell command, whose `{}` becomes a new path under `out`.

    Nothing is removed between the runs: ext4 is slow to find inodes among freshly freed ones.
    """
    best = dict.fromkeys(commands, float("inf"))
    for _ in range(runs):
        for work, command in commands.items():
            Path("out").mkdir(exist_ok=True)
            output = Path(tempfile.mkdtemp(dir="out"), "new")
            os.sync()
            start = time.perf_counter()
            shell(command.format(output))
            best[work] = min(best[work], time.perf_counter() - start)
    return best


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def ratio_table(title: str) -> None:
    table(title, "Work", "Seconds", "Peer", "Its seconds", "Ours over its")


def beside(work: str, ours: float, peer: str, theirs: float) -> None:
    row(work, f"{ours:.3f}", peer, f"{theirs:.3f}", f"{ours / theirs:.2f}")


def to_null(settings: Settings) -> None:
    ratio_table(f"{settings.size} MiB to /dev/null")
    shell("age-keygen -o identity 2>&1")
    single = {
        f"T-AES-{bits} {direction}, one thread": f"taes {direction} in --threads 1 "
        f"--mode taes --key {KEY_128 * (bits // 128)} --tweak {IV} -q"
        for bits in (128, 256)
        for direction in ("encrypt", "decrypt")
    }
    parallel = {
        "T-AES-128": f"taes encrypt in {TAES}",
        "CTR-128": f"taes encrypt in {CTR}",
    }
    sealed = f"taes encrypt in {SEALED}"
    cat = "cat in"
    age = "age -e -i identity in"
    openssl = f"openssl enc -aes-128-ctr -K {KEY_128} -iv {IV} -in in"
    commands = [cat, *single.values(), *parallel.values(), openssl, sealed, age]
    best = race(commands, settings.runs)
    for work, command in single.items():
        beside(work, best[command], "cat", best[cat])
    for work, command in parallel.items():
        beside(work, best[command], "cat", best[cat])
        beside(work, best[command], "openssl enc", best[openssl])
    beside("sealed", best[sealed], "age", best[age])


def to_file(settings: Settings) -> None:
    ratio_table(f"{settings.size} MiB, file to file")
    shell(f"taes encrypt in {SEALED} -o sealed")
    chained = f"--key-file key --iv {IV}"
    calls = {
        "sealed encrypt": f"encrypt in {SEALED}",
        "sealed decrypt": f"decrypt sealed {SEALED}",
        "T-AES-256": f"encrypt in --mode taes --key-file key --tweak {IV}",
        "CTR-256": f"encrypt in --mode ctr {chained}",
        "XTS-128": "encrypt in --mode xts --key-file key",
        "ECB-256": "encrypt in --mode ecb --key-file key",
        "CBC-256 decrypt": f"decrypt in --mode cbc --no-padding {chained}",
        "CFB-256 decrypt": f"decrypt in --mode cfb {chained}",
    }
    commands = {work: f"taes {call} -q -o out" for work, call in calls.items()}
    best = race(["cp in out", *commands.values()], settings.runs)
    for work, command in commands.items():
        beside(work, best[command], "cp", best["cp in out"])
    remove("sealed")


def recipients(settings: Settings) -> None:
    ratio_table(f"{settings.size} MiB for a post-quantum public key")
    shell("taes keygen --identity -o me.id >me.pub && taes keygen -o new")
    shell(f"taes encrypt in -q {SEALED} -o v1 && taes encrypt in -q -R me.pub -o v2")
    encrypt = ["taes encrypt in -R me.pub", f"taes encrypt in {SEALED}"]
    decrypt = ["taes decrypt v2 -i me.id", f"taes decrypt v1 {SEALED}"]
    best = race([*encrypt, *decrypt], settings.runs)
    for work, (second, first) in {"encrypt": encrypt, "decrypt": decrypt}.items():
        beside(f"{work} to /dev/null", best[second], "version 1", best[first])
    remove("v1")
    shell("age -R me.pub -o aged in")
    pairs = {
        "encrypt to /dev/null": (encrypt[0], "age -R me.pub in"),
        "decrypt to /dev/null": (decrypt[0], "age -d -i me.id aged"),
        "rekey to a file": ("taes rekey v2 -i me.id --new-key-file new -o out", "cp v2 out"),
    }
    for work, (ours, theirs) in pairs.items():
        best = race([ours, theirs], settings.runs)
        beside(work, best[ours], theirs.split()[0], best[theirs])
    remove("aged")
    remove("v2")


def make_tree(name: str, files: int, typical_size: int) -> None:
    """Make a tree with 100 files in each folder, whose sizes are within 20% of the typical one."""
    sizes = random.Random(1)
    block = os.urandom(2 * typical_size)
    for number in range(files):
        path = Path(name, str(number // 100), str(number))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(block[: int(typical_size * sizes.uniform(0.8, 1.2))])


def folder(settings: Settings) -> None:
    make_tree("tree", settings.files, 500 << 10)
    ratio_table(f"{settings.files} files of about 500 KiB, sealed with a key")
    shell(f"taes encrypt tree -q -o done {SEALED}")
    copy = "cp -r tree out"
    commands = {
        "encrypt": f"taes encrypt tree -q -o out {SEALED}",
        "decrypt": f"taes decrypt done -q -o out {SEALED}",
    }
    best = race([copy, *commands.values()], settings.runs)
    for work, command in commands.items():
        beside(work, best[command], "cp -r", best[copy])
    remove("done")
    remove("tree")


def small_files(settings: Settings) -> None:
    """Time a folder until it is stored. Give this part a --scratch on a disk."""
    make_tree("tree", 5 * settings.files, 4 << 10)
    title = f"{5 * settings.files} files of about 4 KiB, flushed"
    table(title, "Work", "Seconds", "Against cp -r and sync")
    shell(f"taes encrypt tree -q -o done {SEALED}")
    commands = {
        "cp -r and sync": "cp -r tree {} && sync",
        "encrypt": f"taes encrypt tree -q -o {{}} {SEALED}",
        "decrypt": f"taes decrypt done -q -o {{}} {SEALED}",
    }
    best = race_to_disk(commands, settings.runs)
    for work, seconds in best.items():
        row(work, f"{seconds:.3f}", f"{seconds / best['cp -r and sync']:.2f} as long")
    for name in ("out", "done", "tree"):
        remove(name)


def folder_modes(settings: Settings) -> None:
    make_tree("tree", settings.files, 500 << 10)
    title = f"{settings.files} files as `openssl enc` files, 256-bit keys, in seconds"
    table(title, "Mode", "Encrypt", "Decrypt", "Encrypt, --iter 1", "Decrypt, --iter 1")
    for mode in ("cbc", "cfb8", "ofb", "ctr"):
        cells: list[float] = []
        for iterations in (10000, 1):
            options = f"-q --mode {mode} --password pw --iter {iterations}"
            for call in ("encrypt tree -o done", "decrypt done -o out"):
                cells += race([f"taes {call} {options}"], 1).values()
            remove("done")
        row(mode, *(f"{seconds:.2f}" for seconds in cells))
    remove("tree")


def measure(work: str, script: str) -> None:
    """Report on the one process of a shell script that is marked `TIMED`."""
    start = time.perf_counter()
    shell(script.replace("TIMED", "env time -f %M -o peak taes"))
    seconds = time.perf_counter() - start
    row(work, f"{seconds:.2f}", f"{int(Path('peak').read_text()) / 1024:.1f}")


def scaling(settings: Settings) -> None:
    table("Ten times the work", "Work", "Seconds", "Peak memory, MiB")
    for size in (settings.size, 10 * settings.size):
        zeros = f"head -c {size * MIB} /dev/zero"
        seal = f"encrypt {SEALED}"
        measure(f"seal a stream of {size} MiB", f"{zeros} | TIMED {seal}")
        measure("open it", f"{zeros} | taes {seal} | TIMED decrypt {SEALED}")
        measure("T-AES on it", f"{zeros} | TIMED encrypt {TAES}")
    for files in (settings.files, 10 * settings.files):
        make_tree("tree", files, 50 << 10)
        script = f"TIMED encrypt tree -q -o out {SEALED}"
        measure(f"seal {files} files of about 50 KiB", script)
        remove("tree")
        remove("out")
    measure(f"T-AES on a file of {settings.size} MiB", f"TIMED encrypt in {TAES}")
    measure("the same with --threads 256", f"TIMED encrypt in {TAES} --threads 256")


PARTS: dict[str, Callable[[Settings], None]] = {
    "null": to_null,
    "file": to_file,
    "folder": folder,
    "recipients": recipients,
    "small": small_files,
    "modes": folder_modes,
    "scaling": scaling,
}


def main() -> None:
    built = Path(__file__).resolve().parent.parent / "target/release"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="just this part")
    parser.add_argument("--size", type=int, default=1024, help="of the input, in MiB")
    parser.add_argument("--files", type=int, default=2000, help="in the folder")
    parser.add_argument("--runs", type=int, default=7, help="the best one counts")
    parser.add_argument("--scratch", default="/dev/shm", help="a RAM-backed folder")
    parser.add_argument("--bin", type=Path, default=built, help="the folder of taes")
    args = parser.parse_args()

    if not (args.bin / "taes").exists():
        sys.exit(f"{args.bin} holds no taes; run `make` first")
    os.environ["PATH"] = f"{args.bin.resolve()}{os.pathsep}{os.environ['PATH']}"
    needs = {
        "null": ("age", "openssl"),
        "recipients": ("age",),
        "scaling": ("time",),
    }
    tools = [tool for name in args.only or PARTS for tool in needs.get(name, ())]
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        sys.exit(f"install {' and '.join(missing)} first")

    with tempfile.TemporaryDirectory(dir=args.scratch) as scratch:
        os.chdir(scratch)
        shell(f"taes keygen -o key && taes rand {args.size}M --seed 01 -q -o in")
        backend = subprocess.check_output(["taes", "backends"], text=True).split()[0]
        print(f"{os.cpu_count()} cores, backend {backend}, best of {args.runs} runs")
        for name in args.only or PARTS:
            PARTS[name](Settings(args.size, args.files, args.runs))


if __name__ == "__main__":
    main()
