"""taes_round128 against each round of the reference trace."""

import random

import cocotb
import oracle
from cocotb.triggers import RisingEdge
from ports import ROUND_LATENCY, bus, power_up, program


@cocotb.test
@cocotb.parametrize(size=oracle.KEY_SIZES, gaps=(0, 0.4))
async def follows_the_trace(dut, size, gaps):
    await power_up(dut, dut.valid_in, dut.rk_we)
    lanes = int(dut.LANES.value)
    key = random.randbytes(size)
    await program(dut, oracle.schedule(key))
    waiting = []
    for tweak in [random.randbytes(16), *oracle.carrying_tweaks(key)]:
        waiting += oracle.trace(key, random.randbytes(16), tweak)
    random.shuffle(waiting)

    due = {}
    cycle = next_ready = 0
    while waiting or due:
        offered = bool(waiting) and random.random() >= gaps
        dut.valid_in.value = offered
        if offered:
            dut.state_in.value = bus(waiting[-1].before)
            dut.round.value = waiting[-1].number
            dut.last_round.value = waiting[-1].last
            dut.rk_addend.value = bus(waiting[-1].addend)
        await RisingEdge(dut.clk)
        assert bool(dut.ready_in.value) == (cycle >= next_ready)
        assert bool(dut.valid_out.value) == (cycle in due)
        if cycle in due:
            assert int(dut.state_out.value) == bus(due.pop(cycle).after)
        if offered and cycle >= next_ready:
            due[cycle + ROUND_LATENCY[lanes]] = waiting.pop()
            next_ready = cycle + 4 // lanes
        cycle += 1
