"""Runs one cocotb bench under Icarus Verilog: simulate.py BENCH LANES [full].

"full" turns on the inverse cipher and key expansion.
"""

import os
import sys
from pathlib import Path

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

HARDWARE = Path(__file__).resolve().parent.parent
TOPS = {"unit": "taes_round_unit", "round128": "taes_round128", "axil": "taes_axil"}
VARIANTS = {"": {}, "full": {"INVERSE": 1, "KEY_EXPANSION": 1}}


def main(bench: str, lanes: str, variant: str = "") -> None:
    name = "-".join(filter(None, (bench, lanes, variant)))
    if bench == "nist" and not os.environ.get("TAES_VECTORS"):
        if os.environ.get("TAES_NO_SKIPS"):
            sys.exit("nist: set TAES_VECTORS to the folder of NIST's files")
        print(f"{name}: SKIPPED, because TAES_VECTORS is not set", file=sys.stderr)
        return

    top = TOPS.get(bench, "taes_core")
    folder = HARDWARE / "build" / name
    log = folder / "simulation.log"
    runner = get_runner("icarus")
    runner.build(
        sources=sorted((HARDWARE / "rtl").glob("*.sv"), key=lambda path: path.stem != "taes_pkg"),
        hdl_toplevel=top,
        parameters={"LANES": lanes, **VARIANTS[variant]},
        timescale=("1ns", "1ns"),
        build_dir=folder,
        always=True,
    )
    results = runner.test(
        test_module=f"{bench}_bench",
        hdl_toplevel=top,
        seed=os.environ.get("SEED", "1"),
        log_file=log,
    )
    if not results.exists():
        sys.exit(f"{log.read_text()}\n{name}: the bench did not run")
    tests, failures = get_results(results)
    if failures or not tests:
        sys.exit(f"{log.read_text()}\n{name}: {failures} of {tests} tests FAILED")
    print(f"{name}: {tests} passed")


if __name__ == "__main__":
    main(*sys.argv[1:])
