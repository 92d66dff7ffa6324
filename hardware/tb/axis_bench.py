"""taes_core's three streams under cocotbext-axi's models, which share no code with host.py."""

import random

import cocotb
import oracle
from cocotb.triggers import RisingEdge
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource
from host import OPS
from ports import bus, power_up, stalls


@cocotb.test(timeout_time=1, timeout_unit="ms")
@cocotb.parametrize((("size", "stalling"), [(16, 0.2), (24, 0.6), (32, 0.9)]))
async def every_mode(dut, size, stalling):
    await power_up(dut, dut.cmd_valid, dut.s_key_tvalid, dut.s_axis_tvalid)
    keys, source, sink = ends = [
        kind(AxiStreamBus.from_prefix(dut, prefix), dut.clk, dut.rst)
        for kind, prefix in (
            (AxiStreamSource, "s_key"),
            (AxiStreamSource, "s_axis"),
            (AxiStreamSink, "m_axis"),
        )
    ]
    for end in ends:
        end.set_pause_generator(stalls(stalling))

    key = random.randbytes(size)
    await keys.send(key)
    await keys.wait()
    for mode in (mode for mode in OPS if mode != "clear"):
        length = 16 * random.randrange(1, 14) + (0 if "ecb" in mode else random.randrange(16))
        iv, data = random.randbytes(16), random.randbytes(length)
        await source.send(data)
        dut.cmd_op.value, dut.cmd_iv.value, dut.cmd_valid.value = OPS[mode], bus(iv), 1
        await RisingEdge(dut.clk)
        while not dut.cmd_ready.value:
            await RisingEdge(dut.clk)
        dut.cmd_valid.value = 0
        frame = await sink.recv()
        assert (bytes(frame.tdata), frame.tuser) == (oracle.answer(mode, key, iv, data), 0), mode
