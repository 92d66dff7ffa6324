#!/usr/bin/env python3
"""Time the provider with `openssl speed`, beside the default provider and our C interface.

docs/performance.md describes the method. The output is Markdown.
"""

import argparse
import subprocess
from pathlib import Path

MODES = ("T-AES", "GCM", "XTS", "CTR", "ECB", "CBC", "CFB", "OFB", "CFB8")
SYMMETRIC = ("CTR", "OFB")


def gigabytes_per_second(command: list[str]) -> float:
    """Both programs end with bytes per second."""
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return float(output.split()[-1].split(":")[-1]) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("built", type=Path, help="the folder with taes.so and `direct`")
    parser.add_argument("openssl")
    parser.add_argument("--bits", type=int, choices=(128, 256), default=128)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES)
    parser.add_argument("--runs", type=int, default=3, help="of one second each; the best counts")
    args = parser.parse_args()
    speed = [args.openssl, "speed", "-mr", "-seconds", "1", "-bytes", "16384"]
    ours = ["-provider-path", str(args.built), "-provider", "taes", "-provider", "default"]
    ours += ["-propquery", "?provider=taes"]

    print("| Cipher | GB/s | Of the default provider | Of our C interface |\n|---|--:|--:|--:|")
    for mode in args.modes:
        name = f"T-AES-{args.bits}" if mode == "T-AES" else f"AES-{args.bits}-{mode}"
        for work in [[name]] if mode in SYMMETRIC else [[name], [name, "-decrypt"]]:
            commands = {
                "ours": [*speed, *ours, "-evp", *work],
                "c": [f"{args.built}/direct", *work],
            }
            if mode != "T-AES":
                commands["default"] = [*speed, "-evp", *work]
            best = dict.fromkeys(commands, 0.0)
            for _ in range(args.runs):
                for who, command in commands.items():
                    best[who] = max(best[who], gigabytes_per_second(command))
            ratios = (
                f"{best['ours'] / best[w]:.2f}" if w in best else "" for w in ("default", "c")
            )
            print(f"| {' '.join(work)} | {best['ours']:.3g} | {' | '.join(ratios)} |", flush=True)


if __name__ == "__main__":
    main()
