"""Counts the cycles that `make synth` reports, and writes them to the file that CYCLES names."""

import json
import os
import random
from pathlib import Path

import cocotb
import oracle
from host import Host, Reply


@cocotb.test
async def count_cycles(dut):
    host = await Host.start(dut)
    await host.wait(65)
    figures = {}

    # pyperformance's crypto_pyaes: a new cipher for each direction, so the key goes in twice.
    key, iv, plaintext = random.randbytes(16), (1).to_bytes(16, "big"), random.randbytes(23_000)
    ciphertext = oracle.answer("ctr", key, iv, plaintext)
    start = host.cycle
    for data, expected in ((plaintext, ciphertext), (ciphertext, plaintext)):
        await host.set_key(key)
        assert await host.run("ctr", iv, data) == Reply(expected)
    figures["crypto_pyaes"] = host.cycle - start

    for size in oracle.KEY_SIZES:
        key, data = random.randbytes(size), random.randbytes(16 * 80)
        await host.set_key(key)
        assert await host.run("taes", iv, data) == Reply(oracle.answer("taes", key, iv, data))
        figures[f"block_{8 * size}"] = (host.out_cycles[70] - host.out_cycles[10]) / 60

    Path(os.environ["CYCLES"]).write_text(json.dumps(figures))
