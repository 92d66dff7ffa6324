"""Measure every in-memory speed target, and print the results as Markdown tables.

Each ratio compares two rows of one run of `taes speed`. Run this on a quiet machine.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

BOTH = ("encrypt", "decrypt")
BITS = (128, 256)
LONG = (4096, 65536)
MODES = ("taes", "ecb", "cbc", "cfb", "cfb8", "ofb", "ctr", "xts", "gcm", "cmac")
START, END = "<!-- speed-targets: start -->", "<!-- speed-targets: end -->"


@dataclass(frozen=True)
class Case:
    mode: str
    direction: str
    size: int

    def cells(self) -> list[str]:
        size = f"{self.size >> 10} KiB" if self.size >= 1024 else f"{self.size} B"
        return [f"`{self.mode}` {self.direction}", size]


class Run:
    """One run of `taes speed`."""

    def __init__(self, command: Sequence[str], options: str) -> None:
        print(f"Measuring {options}", file=sys.stderr)
        call = [*command, "--json", *options.split()]
        done = subprocess.run(call, capture_output=True, text=True, check=False)
        self.rows = json.loads(done.stdout or "[]")
        if not any(row["implementation"] == "openssl" for row in self.rows):
            sys.exit(f"{shlex.join(call)} gave nothing to compare:\n{done.stderr}")
        self.setting = dict(re.findall(r"^(\w+): +(.*)$", done.stderr, re.MULTILINE))

    def best(self, who: str, case: Case, bits: int) -> float | None:
        """The best time in nanoseconds, where there is such a row."""
        mode = "xts" if (who, case.mode) == ("openssl", "taes") else case.mode
        wanted = (who, mode, case.direction, case.size, bits)
        fields = ("implementation", "mode", "direction", "bytes", "bits")
        rows = (row for row in self.rows if tuple(row[field] for field in fields) == wanted)
        return next((float(row["min_ns"]) for row in rows), None)

    def judge(
        self, case: Case, rival: str, target: float, key_sizes: Sequence[int] = BITS
    ) -> list[str]:
        """A line of a table: our speed as a multiple of the rival's, beside the target."""
        speeds, ratios = [], []
        for bits in key_sizes:
            ours, theirs = self.best("taes", case, bits), self.best(rival, case, bits)
            if ours and theirs:
                speeds.append(f"{case.size / ours:.2f}")
                ratios.append(theirs / ours)
        name = "the limit" if rival == "limit" else " ".join(self.setting["OpenSSL"].split()[:2])
        verdict = "met" if ratios and min(ratios) >= target else "**missed**"
        measured = ", ".join(f"{ratio:.3f}" for ratio in ratios)
        return [
            *case.cells(),
            ", ".join(speeds),
            name,
            f"{target:g}",
            measured,
            verdict,
        ]


def table(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    rule = ["---"] * len(header)
    return "\n".join(f"| {' | '.join(line)} |" for line in (header, rule, *lines))


def targets(lines: Iterable[Sequence[str]]) -> str:
    return table(["Work", "Size", "GB/s", "Against", "Target", "Measured", "Result"], lines)


def cpu_has(feature: str) -> bool:
    info = Path("/proc/cpuinfo")
    return info.exists() and feature in info.read_text().split()


def taes(old: Run, new: Run) -> str:
    goals = {
        "encrypt": (0.90, 2.2, 1.0),
        "decrypt": (0.87 if cpu_has("gfni") else 0.80, 1.9, 0.95),
    }
    rivals = ((new, "limit"), (old, "openssl"), (new, "openssl"))
    return targets(
        run.judge(Case("taes", direction, 4096), rival, target)
        for direction in BOTH
        for (run, rival), target in zip(rivals, goals[direction], strict=True)
    )


def standard_modes(run: Run) -> str:
    # OpenSSL 4 has VAES code for XTS, GCM and CFB, all of it for AVX-512.
    their_vaes = cpu_has("vaes") and cpu_has("avx512f")
    goals: list[tuple[str, str, str, float]] = []
    for mode, direction in [
        *product(("ecb", "ctr"), BOTH),
        ("cbc", "decrypt"),
        ("cfb", "decrypt"),
    ]:
        goals.append((mode, direction, "limit", 0.88))
        if not (their_vaes and mode == "cfb"):
            goals.append((mode, direction, "openssl", 1.7))
    for mode, direction in product(("xts", "gcm"), BOTH):
        goals.append((mode, direction, "openssl", 1.0 if their_vaes else 1.5))
    goals += [(mode, "encrypt", "openssl", 1.0) for mode in ("cbc", "cfb", "ofb", "cmac")]
    goals.append(("cfb8", "decrypt", "openssl", 10))
    lines = [
        run.judge(Case(mode, direction, size), rival, target)
        for (mode, direction, rival, target), size in product(goals, LONG)
    ]
    lines.append(run.judge(Case("ctr", "encrypt", LONG[-1]), "limit", 1.05, [128]))
    return targets(lines)


def short_calls(run: Run) -> str:
    cases = (Case(*case) for case in product(MODES, BOTH, (16, 64)))
    return targets(run.judge(case, "openssl", 1) for case in cases if run.best("taes", case, 128))


def software(bitsliced: Run, tables: Run) -> str:
    lines = []
    for run, mode, target, their_code in [
        (bitsliced, "taes", 1.0, "without AES-NI"),
        (tables, "ecb", 1.5, "table code"),
    ]:
        for direction in BOTH:
            line = run.judge(Case(mode, direction, 4096), "openssl", target, [128])
            line[0] = f"`{run.setting['Backend']}`: {line[0]}"
            line[3] += f", {their_code}"
            lines.append(line)
    return targets(lines)


def key_setup(run: Run) -> str:
    lines: dict[str, list[str]] = {}
    for row in run.rows:
        name = f"`{row['mode']}`, {row['implementation']} `{row['backend']}`"
        lines.setdefault(name, []).append(f"{row['min_ns']:.0f}")
    header = ["Best time in ns", "128 bits", "192 bits", "256 bits"]
    return table(header, ([name, *cells] for name, cells in lines.items()))


def report(speed: Sequence[str], old_openssl: str, new_openssl: str, quick: bool) -> str:
    def run(options: str, seconds: int, library: str = new_openssl) -> Run:
        effort = f"--seconds {max(1, seconds // 8) if quick else seconds}"
        return Run([*speed, "--openssl", library], f"{options} {effort}")

    every_mode = f"--mode {','.join(MODES)} --bits 128,256"
    new = run("--mode taes --bits 128,256", 8)
    sections = {
        "T-AES": taes(run("--mode taes --bits 128,256", 8, old_openssl), new),
        "The standard modes": standard_modes(run(f"{every_mode} --bytes 4K,64K", 32)),
        "Short calls": short_calls(run(f"{every_mode} --bytes 16,64", 16)),
        "Software backends": software(
            run("--mode taes --bits 128 --backend bitsliced", 4),
            run("--mode ecb --bits 128 --backend table", 4),
        ),
        "Key set-up": key_setup(run("--mode key-setup,tweak-setup --backend auto,bitsliced", 2)),
    }
    setting = "Measured on {CPU}, with backend `{Backend}` and {OpenSSL}.".format(**new.setting)
    return "\n\n".join([setting, *(f"### {title}\n\n{text}" for title, text in sections.items())])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speed", default="target/release/taes speed", help="the command to run")
    parser.add_argument("--old-openssl", default="libcrypto.so.3", help="Debian's libcrypto")
    parser.add_argument("--new-openssl", required=True, help="the libcrypto of OpenSSL 4")
    parser.add_argument("--quick", action="store_true", help="take a rough look, in 20 seconds")
    parser.add_argument("--update", type=Path, metavar="PAGE", help="also replace the tables there")
    args = parser.parse_args()

    page = args.update.read_text() if args.update else START + END
    if START not in page or END not in page:
        sys.exit(f"{args.update} needs the lines {START} and {END} around its tables")
    text = report(shlex.split(args.speed), args.old_openssl, args.new_openssl, args.quick)
    print(text)
    if args.update:
        before, after = page.partition(START)[0], page.partition(END)[2]
        args.update.write_text(f"{before}{START}\n{text}\n{END}{after}")


if __name__ == "__main__":
    main()
