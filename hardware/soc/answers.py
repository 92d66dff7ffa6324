"""Prints a C header of answers from the `taes` package, for the firmware to check against."""

import random

import taes

# The length and first counter block of pyperformance's crypto_pyaes.
PYAES_LENGTH, PYAES_IV = 23_000, (1).to_bytes(16, "big")
LENGTHS = {"ECB": (0, 16, 176), "CTR": (0, 1, 18, 163), "TAES": (0, 16, 17, 47, 64, 165)}


def literal(data: bytes) -> str:
    return '(const uint8_t *)"' + "".join(f"\\x{byte:02x}" for byte in data) + '"'


def message(source: random.Random, mode: str, key_size: int, length: int, iv: bytes) -> str:
    key, plain = source.randbytes(key_size), source.randbytes(length)
    if mode == "ECB":
        cipher = taes.ECB(key, padding=False).encrypt(plain)
    else:
        cipher = (taes.CTR if mode == "CTR" else taes.TAES)(key, iv).encrypt(plain)
    ways = ("", "") if mode == "CTR" else ("_ENCRYPT", "_DECRYPT")
    modes = [f"TAES_HW_{mode}{way}" for way in ways]
    fields = [*modes, str(key_size), str(length), *map(literal, (key, iv, plain, cipher))]
    return "{" + ", ".join(fields) + "}"


def main() -> None:
    source = random.Random(1)
    print(f"#define PYAES_LENGTH {PYAES_LENGTH}")
    print(f"#define PYAES {message(source, 'CTR', 16, PYAES_LENGTH, PYAES_IV)}")
    print(f"#define BULK {message(source, 'ECB', 16, 16 * 64, bytes(16))}")
    messages = [
        message(source, mode, key_size, length, source.randbytes(14) + b"\xff\xfe")
        for mode, lengths in LENGTHS.items()
        for length in lengths
        for key_size in (16, 24, 32)
    ]
    print(f"#define MESSAGES {', '.join(messages)}")


if __name__ == "__main__":
    main()
