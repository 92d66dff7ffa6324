"""taes_core against NIST's ECB vectors, in the folder that TAES_VECTORS names.

The plain core gets the encryptions. The full one gets the decryptions, and expands their keys.
"""

import os
import re
from pathlib import Path

import cocotb
from host import Host, Reply

import taes

CASES = {128: 294, 192: 360, 256: 415}


def cases(bits, inverse):
    for kind in ("GFSbox", "KeySbox", "VarKey", "VarTxt", "MMT"):
        path = Path(os.environ["TAES_VECTORS"], "ECB", f"ECB{kind}{bits}.rsp")
        section = path.read_text().split("[DECRYPT]")[inverse]
        # In both sections the input comes before the answer.
        for fields in re.findall(r"KEY = (\w+)\s+\w+TEXT = (\w+)\s+\w+TEXT = (\w+)", section):
            yield [bytes.fromhex(field) for field in fields]


@cocotb.test
@cocotb.parametrize(bits=list(CASES))
async def known_answers(dut, bits):
    inverse = int(dut.INVERSE.value)
    all_cases = list(cases(bits, inverse))
    assert len(all_cases) == CASES[bits]
    by_key = {}
    for key, given, answer in all_cases:
        inputs, outputs = by_key.get(key, (b"", b""))
        by_key[key] = (inputs + given, outputs + answer)

    host = await Host.start(dut)
    for key, (given, answer) in by_key.items():
        # From the package: starting the command for each of some 600 keys would take longer.
        await host.load(key if dut.KEY_EXPANSION.value else b"".join(taes.AES(key).round_keys()))
        await host.settle()
        reply = await host.run("ecb_inverse" if inverse else "ecb", bytes(16), given)
        assert reply == Reply(answer), key.hex()
