"""taes_round_unit against each round of the reference trace."""

import random

import cocotb
import oracle
from cocotb.triggers import RisingEdge
from ports import bus, power_up, program

LATENCY = 3


def shift_rows(state):
    return bytes(state[4 * ((column + row) % 4) + row] for column in range(4) for row in range(4))


async def check_rounds(dut, rounds, gaps):
    """Each result must come exactly LATENCY cycles after its input, with zeros in between."""
    width = 4 * int(dut.LANES.value)
    cycles = []
    for each in rounds:
        for offset in range(0, 16, width):
            while random.random() < gaps:
                cycles.append(None)
            cycles.append((each, offset))

    expected = [(0, 0)] * LATENCY
    for cycle in cycles + [None] * LATENCY:
        dut.valid_in.value = cycle is not None
        if cycle is None:
            for signal in (dut.tidx, dut.rk_sel, dut.last_round, dut.rk_addend):
                signal.value = random.getrandbits(len(signal))
            expected.append((0, 0))
        else:
            each, offset = cycle
            columns = slice(offset, offset + width)
            dut.tidx.value = bus(shift_rows(each.before)[columns])
            dut.rk_sel.value = 4 * each.number + offset // 4
            dut.last_round.value = each.last
            dut.rk_addend.value = bus(each.addend[columns])
            expected.append((1, bus(each.after[columns])))
        await RisingEdge(dut.clk)
        assert (int(dut.valid_out.value), int(dut.mixout.value)) == expected.pop(0), cycle


@cocotb.test
@cocotb.parametrize(size=oracle.KEY_SIZES, gaps=(0, 0.4))
async def follows_the_trace(dut, size, gaps):
    await power_up(dut, dut.valid_in, dut.rk_we)
    key = random.randbytes(size)
    await program(dut, oracle.schedule(key))
    for tweak in [bytes(16), random.randbytes(16), *oracle.carrying_tweaks(key)]:
        await check_rounds(dut, oracle.trace(key, random.randbytes(16), tweak), gaps)


@cocotb.test
async def every_entry_of_every_table(dut):
    """The first round of a block of equal bytes, under a zero key, reads one entry everywhere."""
    await power_up(dut, dut.valid_in, dut.rk_we)
    zero = bytes(16)
    await program(dut, oracle.schedule(zero))
    rounds = [oracle.trace(zero, bytes([index] * 16), zero)[0] for index in range(256)]
    await check_rounds(dut, rounds, gaps=0)
