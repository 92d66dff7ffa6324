"""What every bench does to a design's ports."""

import random

from cocotb.clock import Clock
from cocotb.handle import ArrayObject, HierarchyArrayObject, HierarchyObject
from cocotb.triggers import ClockCycles, RisingEdge

# Cycles through taes_round128, by lane count.
ROUND_LATENCY = {1: 8, 2: 6, 4: 3}


def bus(data):
    """The value of a bus that carries these bytes: byte 0 is the lowest."""
    return int.from_bytes(data, "little")


def words(data):
    return [bus(data[i : i + 4]) for i in range(0, len(data), 4)]


def stored_words(scope):
    """Every aligned 32-bit word of every signal and memory in the design, but for the tables."""
    for child in scope:
        if isinstance(child, HierarchyObject | HierarchyArrayObject | ArrayObject):
            if child._name != "rom":
                yield from stored_words(child)
        elif not child.is_const and len(bits := str(child.value)) >= 32:
            for end in range(len(bits), 31, -32):
                if set(word := bits[end - 32 : end]) <= {"0", "1"}:
                    yield int(word, 2)


def stalls(probability):
    """For each cycle, whether one of cocotbext-axi's channels pauses."""
    while True:
        yield random.random() < probability


async def power_up(dut, *idle_inputs):
    for signal in idle_inputs:
        signal.value = 0
    dut.rst.value = 1
    Clock(dut.clk, 10, "ns").start(start_high=False)
    await ClockCycles(dut.clk, 2)
    dut.rst.value = 0


async def program(dut, schedule):
    """Writes a schedule through the round unit's programming port."""
    for address, word in enumerate(words(schedule)):
        dut.rk_we.value = 1
        dut.rk_addr.value = address
        dut.rk_data.value = word
        await RisingEdge(dut.clk)
    dut.rk_we.value = 0
