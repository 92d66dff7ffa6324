#!/usr/bin/env python3
"""Time vaults beside restic and borg, and at ten times the size.

docs/performance.md describes the method. The output is Markdown.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from files import (
    MIB,
    SEALED,
    beside,
    make_tree,
    measure,
    race,
    ratio_table,
    remove,
    row,
    shell,
    table,
)

VAULT = f"--vault -q {SEALED}"

# For each program: how to make its empty repository, to back `tree` up, and to restore it to `out`.
PROGRAMS = {
    "taes": (":", f"taes encrypt tree -o taes {VAULT}", f"taes decrypt taes -o out -q {SEALED}"),
    "restic": (
        "restic -q -r restic init",
        "restic -q -r restic backup tree",
        "restic -q -r restic restore latest -t out",
    ),
    "borg": (
        "borg init -e repokey-blake2 borg 2>/dev/null",
        "borg create -C zstd 'borg::{now:%s.%f}' tree",
        "mkdir out && cd out && borg extract ../borg::$(borg list --short --last 1 ../borg)",
    ),
}


def seconds(script: str) -> float:
    start = time.perf_counter()
    shell(script)
    return time.perf_counter() - start


def mebibytes(folder: str) -> float:
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file()) / MIB


def copy_tree(args: argparse.Namespace) -> None:
    Path("tree").mkdir()
    subprocess.run(["cp", "-a", *args.tree, "tree"], check=True)


def peers(args: argparse.Namespace) -> None:
    copy_tree(args)
    entries = sum(1 for _ in Path("tree").rglob("*"))
    title = f"{entries} entries, {int(subprocess.getoutput('du -sb tree').split()[0]) // MIB} MiB"
    best = {name: [float("inf")] * 4 for name in PROGRAMS}
    for _ in range(args.runs):
        for name, (make, back_up, restore) in PROGRAMS.items():
            shell(f"rm -rf {name} cache out && {make}")
            first, size = seconds(back_up), mebibytes(name)
            figures = [first, seconds(back_up), seconds(restore), size]
            best[name] = list(map(min, best[name], figures))
            shell("diff -r --no-dereference tree out" + ("" if name == "taes" else "/tree"))
    table(title, "Work", *PROGRAMS, "restic over taes")
    for work, *figures in zip(
        ["First backup, s", "Nothing changed, s", "Restore, s", "Stored, MiB"],
        *best.values(),
        strict=True,
    ):
        row(work, *(f"{figure:.2f}" for figure in figures), f"{figures[1] / figures[0]:.2f}")
    shell("rm -rf tree out cache " + " ".join(PROGRAMS))


def nights(args: argparse.Namespace) -> None:
    copy_tree(args)
    shell("taes rand 256M --seed 02 -q -o tree/large")
    table("What a night adds, in MiB", "Night", *PROGRAMS)
    for make, back_up, _ in PROGRAMS.values():
        shell(f"{make} && {back_up}")
    folder = Path(args.tree[0]).name
    for night, script in {
        "One byte of a file of 256 MiB": "echo | dd of=tree/large bs=1 seek=99M conv=notrunc 2>&1",
        "A large folder renamed": f"mv tree/{folder} tree/renamed",
        "`chmod -R`": "chmod -R g+w tree",
    }.items():
        before = {name: mebibytes(name) for name in PROGRAMS}
        shell(" && ".join([script, *(back_up for _, back_up, _ in PROGRAMS.values())]))
        row(night, *(f"{mebibytes(name) - before[name]:.2f}" for name in PROGRAMS))
    shell("rm -rf tree cache " + " ".join(PROGRAMS))


def large(args: argparse.Namespace) -> None:
    ratio_table("One file of 1 GiB that does not compress")
    shell("mkdir one && taes rand 1G --seed 01 -q -o one/in")
    shell(f"taes encrypt one/in -q {SEALED} -o sealed && taes encrypt one -o vault {VAULT}")
    for work, pair in {
        "Storing it": ("encrypt one --vault --allow=lost-history", "encrypt one/in"),
        "Restoring": ("decrypt vault", "decrypt sealed"),
    }.items():
        ours, single = (f"taes {call} -q {SEALED} -o out" for call in pair)
        best = race([ours, single], args.runs)
        beside(work, best[ours], "a sealed file", best[single])
    shell("rm -rf one sealed vault out cache")


def each_job(what: str, change: str) -> None:
    """Measure a vault of `tree` through its life. `change` is a script that edits the tree."""
    back_up = f"TIMED encrypt tree -o vault --delete {VAULT}"
    measure(f"{what}: a backup", back_up)
    measure("nothing changed", back_up)
    shell(change)
    measure("one change", back_up)
    measure("list the snapshots", f"TIMED list vault --snapshots {SEALED}")
    measure("verify", f"TIMED verify vault {SEALED}")
    measure("restore", f"TIMED decrypt vault -o out -q {SEALED}")
    measure("prune", f"TIMED prune vault --keep-last 1 -q {SEALED}")
    for name in ("tree", "vault", "out", "cache"):
        remove(name)


def files(_: argparse.Namespace) -> None:
    table("Ten times the files, each of which is a chunk", "Work", "Seconds", "Peak memory, MiB")
    for count in (100_000, 1_000_000):
        for number in range(count):
            if number % 100 == 0:
                Path("tree", str(number // 100)).mkdir(parents=True)
            Path("tree", str(number // 100), str(number)).write_bytes(os.urandom(100))
        each_job(f"{count} files", "echo >tree/0/0")


def chunks(_: argparse.Namespace) -> None:
    """Each 4 KiB between two holes is a chunk, and stands for one of the usual size."""
    table("Ten times the chunks, in one sparse file", "Work", "Seconds", "Peak memory, MiB")
    for gibibytes in (10, 100):
        Path("tree").mkdir()
        with Path("tree/image").open("wb") as image:
            for offset in range(0, gibibytes << 30, 600 << 10):
                os.pwrite(image.fileno(), os.urandom(4096), offset)
        each_job(f"{gibibytes} GiB", "echo | dd of=tree/image conv=notrunc status=none")


def snapshots(_: argparse.Namespace) -> None:
    table("Ten times the snapshots, of 10,000 files", "Work", "Seconds", "Peak memory, MiB")
    for count in (100, 1000):
        make_tree("tree", 10_000, 100)
        for night in range(count):
            Path("tree", str(night % 100), "log").write_bytes(os.urandom(1000))
            shell(f"taes encrypt tree -o vault {VAULT}")
        each_job(f"{count} snapshots", "echo >tree/0/0")


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    part.__name__: part for part in (peers, nights, large, files, chunks, snapshots)
}


def main() -> None:
    built = Path(__file__).resolve().parent.parent / "target/release"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="just this part")
    parser.add_argument(
        "--tree",
        nargs="+",
        type=os.path.abspath,
        default=["/usr/share", "/usr/include"],
        help="real folders",
    )
    parser.add_argument("--runs", type=int, default=3, help="the best one counts")
    parser.add_argument("--scratch", default="/dev/shm", help="a RAM-backed folder")
    parser.add_argument("--bin", type=Path, default=built, help="the folder of taes")
    args = parser.parse_args()

    os.environ["PATH"] = f"{args.bin.resolve()}{os.pathsep}{os.environ['PATH']}"
    parts = args.only or list(PARTS)
    tools = [*PROGRAMS, "time"] if {"peers", "nights"} & set(parts) else ["taes", "time"]
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        sys.exit(f"install {' and '.join(missing)} first")

    with tempfile.TemporaryDirectory(dir=args.scratch) as scratch:
        os.chdir(scratch)
        for variable in ("RESTIC_CACHE_DIR", "BORG_BASE_DIR", "XDG_STATE_HOME"):
            os.environ[variable] = str(Path("cache").absolute())
        os.environ.update(RESTIC_PASSWORD="pw", BORG_PASSPHRASE="pw")
        shell("taes keygen -o key")
        print(f"{os.cpu_count()} cores, best of {args.runs} runs")
        for name in parts:
            PARTS[name](args)


if __name__ == "__main__":
    main()
