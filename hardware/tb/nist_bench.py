"""taes_core against NIST's ECB encryption vectors, in the folder that TAES_VECTORS names."""

import os
import re
from pathlib import Path

import cocotb
from host import Host, Reply

import taes

CASES = {128: 294, 192: 360, 256: 415}


def cases(bits):
    for kind in ("GFSbox", "KeySbox", "VarKey", "VarTxt", "MMT"):
        path = Path(os.environ["TAES_VECTORS"], "ECB", f"ECB{kind}{bits}.rsp")
        encryptions = path.read_text().partition("[DECRYPT]")[0]
        pattern = r"KEY = (\w+)\s+PLAINTEXT = (\w+)\s+CIPHERTEXT = (\w+)"
        for fields in re.findall(pattern, encryptions):
            yield [bytes.fromhex(field) for field in fields]


@cocotb.test
@cocotb.parametrize(bits=list(CASES))
async def known_answers(dut, bits):
    all_cases = list(cases(bits))
    assert len(all_cases) == CASES[bits]
    by_key = {}
    for key, plaintext, ciphertext in all_cases:
        inputs, outputs = by_key.get(key, (b"", b""))
        by_key[key] = (inputs + plaintext, outputs + ciphertext)

    host = await Host.start(dut)
    for key, (plaintext, ciphertext) in by_key.items():
        # From the package: starting the command for each of some 600 keys would take longer.
        await host.load(b"".join(taes.AES(key).round_keys()))
        assert await host.run("ecb", bytes(16), plaintext) == Reply(ciphertext), key.hex()
