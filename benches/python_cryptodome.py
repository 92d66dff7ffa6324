"""`taes.cryptodome` beside PyCryptodome, in every mode. `make bench-python` runs it.

A whole message, from `AES.new` to its tag, flatters us, as PyCryptodome is slow to start one. So
the modes that have no tag are also timed on an object that goes on.
"""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from Crypto.Cipher import AES as Theirs
from python_package import Work, best_times

from taes.cryptodome import AES as Ours
from taes.cryptodome import Counter

KEY, IV = os.urandom(16), os.urandom(16)
SIZES = (16, 1 << 10, 16 << 10, 1 << 20)

PLAIN: dict[str, tuple[int, dict[str, Any]]] = {
    "ECB": (Ours.MODE_ECB, {}),
    "CBC": (Ours.MODE_CBC, {"iv": IV}),
    "CFB, 8 bits": (Ours.MODE_CFB, {"iv": IV}),
    "CFB, 64 bits": (Ours.MODE_CFB, {"iv": IV, "segment_size": 64}),
    "CFB, 128 bits": (Ours.MODE_CFB, {"iv": IV, "segment_size": 128}),
    "OFB": (Ours.MODE_OFB, {"iv": IV}),
    "CTR": (Ours.MODE_CTR, {"nonce": IV[:8]}),
    "CTR, little-endian": (Ours.MODE_CTR, {"counter": Counter.new(128, little_endian=True)}),
    "OpenPGP": (Ours.MODE_OPENPGP, {"iv": IV}),
    "XTS": (Ours.MODE_XTS, {"tweak": IV}),
}
TAGGED = ("GCM", "CCM", "EAX", "OCB", "SIV", "GCM_SIV")


def start(module: Any, mode: int, options: dict[str, Any]) -> Any:
    is_double = mode in (Ours.MODE_XTS, Ours.MODE_SIV)
    return module.new(KEY + IV if is_double else KEY, mode, **options)


def whole(mode: int, options: dict[str, Any], method: str, module: Any, data: bytes) -> Work:
    args = (data,)
    if method == "decrypt_and_verify":
        args = start(Theirs, mode, options).encrypt_and_digest(data)
    elif method == "unseal":
        args = (start(Ours, mode, options).seal(data),)
    return lambda: getattr(start(module, mode, options), method)(*args)


def going_on(mode: int, options: dict[str, Any], method: str, module: Any, data: bytes) -> Work:
    return partial(getattr(start(module, mode, options), method), data)


def row(title: str, prepare: Callable[[Any, bytes], Work], sizes: tuple[int, ...] = SIZES) -> None:
    cells = []
    for size in sizes:
        data = os.urandom(size)
        ours, theirs = prepare(Ours, data), prepare(Theirs, data)
        assert ours() == theirs(), f"{title}: the contenders disagree"
        times = best_times({"ours": ours, "theirs": theirs}, turns=2)
        cells.append(f"{times['ours'] * 1e6:12,.2f} ({times['theirs'] / times['ours']:5.2f})")
    print(f"{title:38}", *cells, flush=True)


def main() -> None:
    print("Our time in us (times as fast as PyCryptodome)")
    print(f"{'bytes':38}", *(f"{size:20,}" for size in SIZES))
    for name, (mode, options) in PLAIN.items():
        for method in ("encrypt", "decrypt"):
            row(f"{name} {method}", partial(whole, mode, options, method))
            # An XTS data unit would soon be full.
            if name != "XTS":
                row(f"{name} {method}, going on", partial(going_on, mode, options, method))
    for name in TAGGED:
        for method in ("encrypt_and_digest", "decrypt_and_verify"):
            mode = getattr(Ours, f"MODE_{name}")
            row(f"{name} {method}", partial(whole, mode, {"nonce": IV[:12]}, method))
    for name in ("KW", "KWP"):
        for method in ("seal", "unseal"):
            # PyCryptodome takes seconds for a megabyte.
            row(
                f"{name} {method}",
                partial(whole, getattr(Ours, f"MODE_{name}"), {}, method),
                SIZES[:3],
            )


if __name__ == "__main__":
    main()
