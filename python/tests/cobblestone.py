"""Sealed files made of `cryptography`'s Cobblestone-256, which shares no code with ours."""

import random

from cryptography.cobblestone import Cobblestone256Decryptor, Cobblestone256Encryptor

CHUNK = 16384
KEY = bytes(range(32))
KEY_HEADER = b"TAES\r\n\1\0"
# Every length within a tag and a byte of a chunk boundary.
LENGTHS = [n * CHUNK + d for n in (0, 1, 2) for d in range(-17, 18) if n or d >= 0]


def message(length):
    return random.Random(length).randbytes(length)


def their_seal(plain, header, key=KEY):
    encryptor = Cobblestone256Encryptor(key, header)
    return header + encryptor.update(plain) + encryptor.finalize()


def their_unseal(sealed, header, key=KEY):
    assert sealed.startswith(header)
    decryptor = Cobblestone256Decryptor(key, header)
    return decryptor.update(sealed[len(header) :]) + decryptor.finalize()
