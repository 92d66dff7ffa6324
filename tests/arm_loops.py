"""Checks the AArch64 kernels in the compiler's listing, or estimates their speed.

Usage: arm_loops.py LISTING [LLVM_MCA]

ARM cores run `aese` and its `aesmc` as one instruction, but only if the two are neighbours and
write the same register. A loop that spills vectors is slower too, and leaves secrets on the stack.
The listing must have LLVM's comments, which mark loops and spills.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

MIXES = {"aesmc": "aese", "aesimc": "aesd"}
CORES = ["neoverse-v2", "ampere1b"]
# Each must have a hot loop, or the listing was misread.
KERNELS = {"ecb", "tweaked", "xts", "ctr", "gcm_long", "cbc_decrypt", "chain", "ghash"}


class Instruction(NamedTuple):
    name: str
    operands: str
    comment: str
    block: str
    # The first block of its loop, if that loop holds no other.
    loop: str | None

    def vectors(self) -> list[str]:
        """Return the numbers of the vector registers that it names, the destination first."""
        return re.findall(r"\b[vqdsb](\d+)\b", self.operands)

    def writes(self, register: str) -> bool:
        written = 0 if self.name.startswith("st") else 2 if self.name == "ldp" else 1
        return self.operands[:1] in "vqdsb{" and register in self.vectors()[:written]


Code = list[Instruction]


def functions(listing: str) -> Iterator[tuple[str, Code]]:
    """Yield each function's code, under the name of its engine's method if it has one."""
    for symbol, text in re.findall(r"^(_[RZ]\S*):(.*?)^\.Lfunc_end", listing, re.M | re.S):
        code, block, loop, innermost = [], "", None, set()
        for line in text.splitlines():
            statement, _, comment = line.partition("//")
            if start := re.match(r"(?:\.L|// %)(BB\w+|bb\.\d+):", line):
                block, loop = start[1], None
            if "Inner Loop Header" in comment:
                innermost.add(loop := block)
            elif member := re.search(r"in Loop: Header=(\w+)", comment):
                loop = member[1]
            if parts := re.match(r"\t([a-z][\w.]*)\s*(.*)", statement):
                code.append(Instruction(parts[1], parts[2].strip(), comment, block, loop))
        code = [each if each.loop in innermost else each._replace(loop=None) for each in code]
        method = re.search(r"(?:Engine|Hardware)(?:\$GT\$)?\d+([a-z]\w+?)5entry", symbol)
        yield (method[1] if method else symbol), code


def count(code: Code, *names: str) -> int:
    return sum(instruction.name in names for instruction in code)


def hot_loops(code: Code) -> dict[str, Code]:
    """Return the innermost loops that encrypt or hash."""
    loops: dict[str, Code] = {}
    for instruction in code:
        if instruction.loop:
            loops.setdefault(instruction.loop, []).append(instruction)
    return {head: loop for head, loop in loops.items() if count(loop, "aese", "aesd", "pmull")}


def fuses(first: Instruction, mix: Instruction) -> bool:
    neighbours = first.name == MIXES.get(mix.name) and first.block == mix.block
    return neighbours and mix.vectors() == first.vectors()[:1] * 2


def unfused(code: Code) -> int:
    """Count the rounds whose two instructions cannot fuse."""

    def ends_round(place: int) -> bool:
        # `aesimc` also converts keys, which come from no `aesd`.
        mix = code[place]
        sources = (code[i].name for i in reversed(range(place)) if code[i].writes(mix.vectors()[1]))
        return mix.name == "aesmc" or (mix.name == "aesimc" and next(sources, "") == "aesd")

    return sum(ends_round(i) and not fuses(code[i - 1], code[i]) for i in range(len(code)))


def faults(listing: str) -> Iterator[str]:
    for name, code in functions(listing):
        if rounds := unfused(code):
            yield f"{name}: {rounds} rounds do not fuse"
        for head, loop in hot_loops(code).items():
            if any(each.vectors() and re.search("Spill|Reload", each.comment) for each in loop):
                yield f"{name}: the loop at {head} spills"


def shortest_turn(code: Code, head: str) -> Code:
    """Return the shortest way around a loop. It is that of a 128-bit key, and of no rare case."""
    starts = {each.block: place for place, each in reversed(list(enumerate(code)))}
    ways, seen = [[starts[head]]], set()
    for way in ways:
        last = code[way[-1]]
        steps = [starts[block] for block in re.findall(r"\.L(BB\w+)", last.operands)]
        for step in steps + [way[-1] + 1] * (last.name != "b"):
            if step == starts[head]:
                return [code[place] for place in way]
            if step < len(code) and code[step].loop == head and step not in seen:
                seen.add(step)
                ways.append([*way, step])
    return []


def cycles(mca: str, core: str, code: Code) -> float:
    """Estimate one turn of a loop."""
    lines = "\n".join(f"{i.name} {i.operands}" for i in code if ".LBB" not in i.operands)
    command = [mca, "-mtriple=aarch64", "-mattr=+aes", f"-mcpu={core}", "-iterations=100"]
    report = subprocess.check_output(command, input=lines, text=True)
    return int(re.findall(r"Total Cycles: +(\d+)", report)[0]) / 100


def estimate(listing: str, mca: str) -> None:
    print(f"{'estimated cycles a block':<34}", *(f"{core:>12}" for core in CORES))
    for name, code in functions(listing):
        for head in hot_loops(code):
            turn = shortest_turn(code, head)
            # The models know no fusion, so each pair is given to them as its first instruction.
            fused = [each for i, each in enumerate(turn) if not fuses(turn[i - 1], each)]
            # Only a block's last round is no pair.
            if blocks := count(turn, "aese", "aesd") - (len(turn) - len(fused)):
                label = f"{name}, {'aesd' if count(turn, 'aesd') else 'aese'}, {blocks} at a time"
                figures = (f"{cycles(mca, core, fused) / blocks:12.1f}" for core in CORES)
                print(f"{label:<34}", *figures)


def check(listing: str) -> None:
    loops = [name for name, code in functions(listing) for _ in hot_loops(code)]
    if problems := [*faults(listing), *(f"{name}: no loop" for name in KERNELS - set(loops))]:
        sys.exit("\n".join(problems))
    print(f"every round on ARM can fuse, and none of {len(loops)} hot loops spills")


if __name__ == "__main__":
    match sys.argv[1:]:
        case [path]:
            check(Path(path).read_text())
        case [path, program]:
            estimate(Path(path).read_text(), program)
        case _:
            sys.exit(__doc__)
