#!/usr/bin/env python3
"""Time the provider with `openssl speed`, beside the default provider and our C interface.

docs/performance.md describes the method. The output is Markdown.
"""

import argparse
import subprocess
from pathlib import Path

MODES = ("T-AES", "GCM", "XTS", "CTR", "ECB", "CBC", "CFB", "OFB", "CFB8")
SYMMETRIC = ("CTR", "OFB")
SIZES = (16, 1024, 16384)


def gigabytes_per_second(command: list[str]) -> float:
    """Both programs end with bytes per second."""
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return float(output.split()[-1].split(":")[-1]) / 1e9


def fastest(commands: list[list[str]], runs: int) -> list[float]:
    """The commands take turns, so that a change in the machine's load meets all of them."""
    rounds = [[gigabytes_per_second(command) for command in commands] for _ in range(runs)]
    return [max(speeds) for speeds in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("built", type=Path, help="the folder with taes.so and `direct`")
    parser.add_argument("openssl")
    parser.add_argument("--bits", type=int, choices=(128, 256), default=128)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES)
    parser.add_argument("--runs", type=int, default=3, help="of one second each; the best counts")
    args = parser.parse_args()
    speed = [args.openssl, "speed", "-mr", "-seconds", "1"]
    ours = ["-provider-path", str(args.built), "-provider", "taes", "-provider", "default"]
    ours += ["-propquery", "?provider=taes"]

    print("| Cipher | 16 bytes | 1 KiB | 16 KiB | GB/s at 16 KiB | Of our C interface |")
    print("|---|--:|--:|--:|--:|--:|")
    for mode in args.modes:
        name = f"T-AES-{args.bits}" if mode == "T-AES" else f"AES-{args.bits}-{mode}"
        for work in [[name]] if mode in SYMMETRIC else [[name], [name, "-decrypt"]]:
            cells = [" ".join(work)]
            for size in SIZES:
                options = ["-bytes", str(size), "-evp", *work]
                default = [] if mode == "T-AES" else [[*speed, *options]]
                direct = [[f"{args.built}/direct", *work]] if size == SIZES[-1] else []
                if not default and not direct:
                    cells.append("")
                    continue
                our, *others = fastest([[*speed, *ours, *options], *default, *direct], args.runs)
                cells.append(f"{our / others[0]:.2f}" if default else "")
                if direct:
                    cells += [f"{our:.3g}", f"{our / others[-1]:.2f}"]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
