"""Link the C tests with a firmware library, run them under QEMU, and report what is linked.

Usage: check.py FOLDER_OF_LIBRARY FOLDER_OF_CASES
"""

import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).parent / "tests"
C_FLAGS = "-std=gnu11 -Os -Wall -Wextra -Werror -ffreestanding -nostdlib -Wl,--gc-sections"
ARM_LAYOUT = "-Wl,--section-start=.vectors=0,-Ttext=0x100,-Tdata=0x20000000,-u,vectors"
ARM_QEMU = "qemu-system-arm -M mps2-an386 -display none -semihosting -kernel"
# For each target: its tools' prefix, its flags, and what runs an image.
TARGETS = {
    "thumbv7em-none-eabihf": (
        "arm-none-eabi-",
        f"-mcpu=cortex-m4 -mfloat-abi=hard {ARM_LAYOUT} -z noexecstack",
        ARM_QEMU,
    ),
    "riscv32imac-unknown-none-elf": (
        "riscv64-unknown-elf-",
        "-march=rv32imac -mabi=ilp32 -Wl,--no-relax,--no-warn-rwx-segments",
        "qemu-riscv32",
    ),
}
# What a program calls, beside `taes_key_init`.
USES = {
    "blocks": "block_encrypt block_decrypt",
    "CTR": "ctr_init ctr_encrypt",
    "CBC": "cbc_init cbc_encrypt cbc_decrypt",
    "T-AES": "taes_init taes_encrypt taes_decrypt",
    "CMAC": "cmac_init cmac_update cmac_finish",
    "GCM": "gcm_init gcm_encrypt gcm_decrypt",
}


def run(*command: str | Path) -> str:
    """Return a command's output, or end the check if it fails."""
    try:
        return subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True, timeout=120)
    except (OSError, subprocess.SubprocessError) as error:
        sys.exit(f"{error}\nmake/embedded.mk lists the tools that this needs")


def check(library: Path, cases: Path, image: Path) -> None:
    """Check one library. Its folder is named after its cipher, in one named after its target."""
    name, compact = f"{library.parent.name}, {library.name}", library.name == "compact"
    tools, flags, qemu = TARGETS[library.parent.name]

    def link(*inputs: str | Path) -> None:
        options = [*C_FLAGS.split(), *flags.split(), f"-I{library}", f"-I{cases}"]
        run(f"{tools}gcc", *options, *inputs, library / "libtaes.a", "-o", image)

    def path(seed: int) -> str:
        link(TESTS / "secrets.c", f"-DSEED={seed}u")
        log, (program, *options) = image.with_suffix(".log"), qemu.split()
        run(program, "-d", "exec,nochain", "-D", log, *options, image)
        return " ".join(line.split("/")[1] for line in log.read_text().splitlines() if "/" in line)

    link(TESTS / "answers.c")
    run(*qemu.split(), image)
    print(f"ok    {name}: answers, refusals and wiping")

    if not compact:
        paths = {path(seed) for seed in [0, 0xFFFFFFFF, 0x9E3779B9]}
        if len(paths) != 1 or len(paths.pop()) < 10000:
            sys.exit(f"{name}: a branch depends on a secret, or QEMU gave no trace")
        print(f"ok    {name}: the same branches under three secrets")

    flash = {}
    for use, calls in USES.items():
        link("-Wl,-e,taes_key_init", *(f"-Wl,-u,taes_{call}" for call in calls.split()))
        text, data, bss = map(int, run(f"{tools}size", image).splitlines()[1].split()[:3])
        flash[use], symbols = text, run(f"{tools}nm", "--demangle", image)
        unwanted = {
            "decrypt": use in ("CTR", "CMAC"),
            "INV_SBOX" if compact else "pair::decrypt": use in ("CTR", "CMAC", "GCM"),
            "ghash": use != "GCM",
            "bitsliced" if compact else "SBOX": True,
        }
        found = [word for word, applies in unwanted.items() if applies and word in symbols]
        if found or data or bss >= 4:
            sys.exit(f"{name}: {use} links {found or 'static RAM'}")
    print("      bytes of flash:", ", ".join(f"{use} {size}" for use, size in flash.items()))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(sys.argv[1]), Path(sys.argv[2]), Path(scratch) / "image")
