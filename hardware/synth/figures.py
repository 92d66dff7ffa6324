"""Prints the figures of `make synth` as a Markdown table: figures.py BUILD_FOLDER LANES..."""

import json
import re
import sys
from pathlib import Path


def figures(build: Path, lanes: str) -> dict[str, str]:
    cycles = json.loads((build / f"cycles-{lanes}.json").read_text())
    routed = json.loads((build / f"routed-{lanes}.json").read_text())
    used = {cell: count["used"] for cell, count in routed["utilization"].items()}
    (mhz,) = (clock["achieved"] for clock in routed["fmax"].values())
    # The packer's count includes the LUTs that carry chains and distributed RAM take up.
    (luts,) = re.findall(r"Total LUT4s: +(\d+)", (build / f"routed-{lanes}.log").read_text())
    per_block = [cycles[f"block_{bits}"] for bits in (128, 192, 256)]
    return {
        "Lanes": lanes.replace("-", ", "),
        "Cycles per block, AES-128 / 192 / 256": " / ".join(f"{n:g}" for n in per_block),
        "LUT4s": f"{int(luts):,}",
        "Flip-flops": f"{used['TRELLIS_FF']:,}",
        "Block RAMs": f"{used['DP16KD']}",
        "Fmax, MHz": f"{mhz:.1f}",
        "AES-128 at Fmax, Gbit/s": f"{128 * mhz / per_block[0] / 1000:.2f}",
        "`crypto_pyaes`, cycles": f"{cycles['crypto_pyaes']:,}",
        "`crypto_pyaes` at Fmax, µs": f"{cycles['crypto_pyaes'] / mhz:,.0f}",
    }


def main(build: str, *lane_counts: str) -> None:
    columns = [figures(Path(build), lanes) for lanes in lane_counts]
    rows = [f"| {name} | {' | '.join(each[name] for each in columns)} |" for name in columns[0]]
    print(rows[0], "|---|" + "--:|" * len(columns), *rows[1:], sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
