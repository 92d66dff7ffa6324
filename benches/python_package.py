"""The Python package beside its peers and beside the Rust library: `make bench-python`.

The contenders of a table take turns, and each keeps its best time, so a busy machine treats them
alike. Each must first give the same bytes as the others.
"""

import json
import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import cryptg
import pyaes
import tuned_python_aes
from Crypto.Cipher import AES as PyCryptodome
from cryptography.hazmat.primitives import keywrap
from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes

import taes
import taes.pyaes

KEY, IV, ONE = os.urandom(16), os.urandom(16), (1).to_bytes(16)
TEXT = os.urandom(23_000)
MIB = 1 << 20
SIZES = (0, 16, 64, 100, 256, 1500, 4 << 10, 16 << 10, 64 << 10, 256 << 10, MIB, 64 * MIB)
FEW_SIZES = (64, 1 << 10, 16 << 10, MIB)
TURNS = 15
CALLS = 200

Work = Callable[[], object]


def best_times(contenders: dict[str, Work], turns: int = TURNS) -> dict[str, float]:
    """CPU seconds for one call, from batches of a millisecond or more.

    Wall time would flatter us: a busy machine interrupts every long call, but not every short one.
    """
    timers = {name: timeit.Timer(work, timer=time.thread_time) for name, work in contenders.items()}
    best = {name: timer.timeit(1) for name, timer in timers.items()}
    for _ in range(turns):
        for name, timer in timers.items():
            calls = max(1, round(1e-3 / best[name]))
            best[name] = min(best[name], min(timer.repeat(20 if calls > 1 else 1, calls)) / calls)
    return best


def compare(title: str, contenders: dict[str, Work]) -> None:
    results = [work() for work in contenders.values()]
    assert all(result == results[0] for result in results), f"{title}: the contenders disagree"
    times = best_times(contenders)
    print(f"\n{title}\n{'':24}{'time, us':>12}{'x pyaes':>12}{'/ taes.pyaes':>14}")
    for name, took in times.items():
        faster, slower = times["pyaes"] / took, took / times["taes.pyaes"]
        print(f"{name:24}{took * 1e6:12,.3f}{faster:12,.2f}{slower:14,.2f}")


# pyperformance's `crypto_pyaes`: AES-128-CTR there and back, with a new object each way.
def with_pyaes(module: Any) -> tuple[bytes, bytes]:
    cipher = module.AESModeOfOperationCTR(KEY).encrypt(TEXT)
    return cipher, module.AESModeOfOperationCTR(KEY).decrypt(cipher)


def with_tuned_python() -> tuple[bytes, bytes]:
    cipher = tuned_python_aes.ctr(KEY, TEXT)
    return cipher, tuned_python_aes.ctr(KEY, cipher)


def with_pycryptodome() -> tuple[bytes, bytes]:
    cipher = PyCryptodome.new(KEY, PyCryptodome.MODE_CTR, nonce=b"", initial_value=1).encrypt(TEXT)
    back = PyCryptodome.new(KEY, PyCryptodome.MODE_CTR, nonce=b"", initial_value=1)
    return cipher, back.decrypt(cipher)


def with_cryptography() -> tuple[bytes, bytes]:
    cipher = Cipher(algorithms.AES(KEY), modes.CTR(ONE)).encryptor().update(TEXT)
    return cipher, Cipher(algorithms.AES(KEY), modes.CTR(ONE)).decryptor().update(cipher)


def rust_times(mode: str) -> dict[str, float]:
    """Seconds for 1 MiB in place, by direction, as `taes speed` times the same build in Rust."""
    command = [sys.executable, "-m", "taes", "speed", "--json", "--mode", mode, "--bits", "128"]
    command += ["--bytes", str(MIB), "--backend", taes.backends()[0], "--iterations", str(CALLS)]
    rows = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    return {r["direction"]: r["min_ns"] / 1e9 for r in rows if r["implementation"] == "taes"}


def python_times(mode: Callable[[bytes], taes.Mode]) -> dict[str, float]:
    """The same work from Python, timed likewise: single calls, each under a new IV or tweak."""
    buffer = memoryview(bytearray(MIB + 16))
    data, times = buffer[:MIB], dict.fromkeys(("encrypt", "decrypt"), float("inf"))
    for _ in range(CALLS):
        iv = os.urandom(16)
        start = time.perf_counter()
        count = mode(iv).encrypt_into(data, buffer)
        middle = time.perf_counter()
        mode(iv).decrypt_into(buffer[:count], buffer)
        end = time.perf_counter()
        times["encrypt"] = min(times["encrypt"], middle - start)
        times["decrypt"] = min(times["decrypt"], end - middle)
    return times


def against_rust(name: str, mode: Callable[[bytes], taes.Mode]) -> None:
    turns = [(python_times(mode), rust_times(name)) for _ in range(5)]
    for direction in ("encrypt", "decrypt"):
        python, rust = (min(turn[side][direction] for turn in turns) for side in (0, 1))
        speeds = f"{MIB / python / 1e9:12.2f}{MIB / rust / 1e9:12.2f}"
        print(f"{name + ' ' + direction:24}{speeds}{rust / python:14.2f}")


def aead_calls(gcm: Any, plain: bytes) -> dict[str, partial[Any]]:
    """The nonce repeats, which nothing but a benchmark may do."""
    nonce, header = IV[:12], ONE[:13]
    sealed = gcm.encrypt(nonce, plain, header)
    out = memoryview(bytearray(len(sealed)))
    return {
        "encrypt": partial(gcm.encrypt, nonce, plain, header),
        "decrypt": partial(gcm.decrypt, nonce, sealed, header),
        "encrypt_into": partial(gcm.encrypt_into, nonce, plain, header, out),
        "decrypt_into": partial(gcm.decrypt_into, nonce, sealed, header, out[: len(plain)]),
    }


def output(call: partial[Any]) -> bytes:
    """What a call returns, or what it writes to its last argument."""
    result = call()
    return result if isinstance(result, bytes) else bytes(call.args[-1][:result])


def beside(ours: Work, theirs: Work) -> str:
    times = best_times({"ours": ours, "theirs": theirs})
    return f"{times['ours'] * 1e6:13,.3f} ({times['theirs'] / times['ours']:.2f})"


def against_aesgcm(key: bytes) -> None:
    kinds = (taes.aead.AESGCM, aead.AESGCM)
    print(f"\nAESGCM, {8 * len(key)} bits: our time in us (times as fast as cryptography)")
    print(f"{'bytes':>12}", *(f"{name:>20}" for name in aead_calls(aead.AESGCM(key), b"")))
    for size in SIZES:
        plain = os.urandom(size)
        ours, theirs = (aead_calls(kind(key), plain) for kind in kinds)
        assert all(output(ours[it]) == output(theirs[it]) for it in ours), "the contenders disagree"
        print(f"{size:12,}", *(beside(ours[name], theirs[name]) for name in ours))
    print(f"{'a new key':>12}", beside(*(partial(kind, key) for kind in kinds)))


def row(title: str, call: Callable[[Any, bytes], Work], ours: object, theirs: object) -> None:
    """Print a table's row. `call` takes a module and a plaintext, and returns what to time."""
    cells = []
    for size in FEW_SIZES:
        plain = os.urandom(size)
        works = call(ours, plain), call(theirs, plain)
        assert works[0]() == works[1](), f"{title}: the contenders disagree"
        cells.append(beside(*works))
    print(f"{title:28}", *cells)


def other_aead(name: str, method: str, module: Any, plain: bytes) -> Work:
    if name != "AESSIV":
        return aead_calls(getattr(module, name)(KEY), plain)[method]
    siv, headers = module.AESSIV(KEY + IV), [ONE[:13]]
    data = plain if method == "encrypt" else siv.encrypt(plain, headers)
    return partial(getattr(siv, method), data, headers)


def key_wrap(name: str, module: Any, plain: bytes) -> Work:
    wrap = getattr(module, name.replace("unwrap", "wrap"))
    return partial(getattr(module, name), KEY, wrap(KEY, plain) if "unwrap" in name else plain)


def ige(name: str, module: Any, data: bytes) -> Work:
    return partial(getattr(module, name), data, KEY + IV, IV + ONE)


def other_ciphers() -> None:
    print("\nOur time in us (times as fast as cryptography, or for IGE as cryptg)")
    print(f"{'bytes':28}", *(f"{size:20,}" for size in FEW_SIZES))
    for name in ("AESGCMSIV", "AESSIV", "AESCCM", "AESOCB3"):
        for method in ("encrypt", "decrypt"):
            row(f"{name} {method}", partial(other_aead, name, method), taes.aead, aead)
    for name in taes.keywrap.__all__[1:]:
        row(name, partial(key_wrap, name), taes.keywrap, keywrap)
    for name in ("encrypt_ige", "decrypt_ige"):
        # What `taes.telethon` hands to Telethon.
        row(name, partial(ige, name), taes._native, cryptg)


def sealing(key: bytes) -> None:
    print(f"\nSealed files in memory, us\n{'bytes':>12}{'seal':>14}{'unseal':>14}{'ratio':>8}")
    for size in SIZES:
        plain = os.urandom(size)
        seal = partial(taes.seal, plain, key=key)
        unseal = partial(taes.unseal, seal(), key=key)
        assert unseal() == plain
        there, back = best_times({"seal": seal, "unseal": unseal}).values()
        print(f"{size:12,}{there * 1e6:14,.2f}{back * 1e6:14,.2f}{back / there:8.2f}")


def main() -> None:
    print(f"Python {sys.version.split()[0]}, backend {taes.backends()[0]}")
    compare(
        "crypto_pyaes: 23,000 bytes of AES-128-CTR, there and back",
        {
            "pyaes": partial(with_pyaes, pyaes),
            "tuned pure Python": with_tuned_python,
            "PyCryptodome": with_pycryptodome,
            "cryptography": with_cryptography,
            "taes.pyaes": partial(with_pyaes, taes.pyaes),
        },
    )
    for kind in (list, bytes, bytearray):
        compare(
            f"AES.encrypt of one block, given as {kind.__name__}",
            {m.__name__: partial(m.AES(KEY).encrypt, kind(IV)) for m in (pyaes, taes.pyaes)},
        )

    print(f"\n1 MiB into the caller's buffer, GB/s\n{'':24}{'Python':>12}{'Rust':>12}{'ratio':>14}")
    aes = taes.AES(KEY)
    against_rust("taes", partial(taes.TAES, aes))
    against_rust("ctr", partial(taes.CTR, aes))
    against_rust("gcm", lambda iv: taes.GCM(aes, iv[:12]))

    against_aesgcm(KEY)
    against_aesgcm(os.urandom(32))
    other_ciphers()
    sealing(os.urandom(32))


if __name__ == "__main__":
    main()
