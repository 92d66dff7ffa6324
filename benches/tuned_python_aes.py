"""AES-CTR in pure Python, with the three changes by which a published study sped up pyaes.

The T-table round is unrolled, two state buffers swap roles where pyaes copies, and masks that
cannot change a value are gone. It is here as a benchmark row: its table look-ups leak the key.
"""

import struct


def _double(byte: int) -> int:
    return (byte << 1) ^ (0x11B if byte & 0x80 else 0)


def _s_box() -> list[int]:
    powers = [1]
    while len(powers) < 255:
        powers.append(powers[-1] ^ _double(powers[-1]))
    inverse = {0: 0} | {power: powers[-i] for i, power in enumerate(powers)}
    # The affine map is a product with 0x1f modulo x^8 + 1, plus 0x63.
    products = [b ^ b << 1 ^ b << 2 ^ b << 3 ^ b << 4 for _, b in sorted(inverse.items())]
    return [(product ^ product >> 8 ^ 0x63) & 0xFF for product in products]


S = _s_box()
T0 = [int.from_bytes([_double(s), s, s, _double(s) ^ s]) for s in S]
T1, T2, T3 = ([(t >> n | t << 32 - n) & 0xFFFFFFFF for t in T0] for n in (8, 16, 24))


def _expand(key: bytes) -> list[list[int]]:
    size, constant = len(key) // 4, 1
    words = list(struct.unpack(f">{size}I", key))
    for i in range(size, 4 * (size + 7)):
        word = words[-1].to_bytes(4)
        if i % size == 0:
            word = bytes([S[word[1]] ^ constant, S[word[2]], S[word[3]], S[word[0]]])
            constant = _double(constant)
        elif size == 8 and i % size == 4:
            word = bytes(S[byte] for byte in word)
        words.append(words[-size] ^ int.from_bytes(word))
    return [words[i : i + 4] for i in range(0, len(words), 4)]


def _encrypt(keys: list[list[int]], block: bytes) -> list[int]:
    s = [word ^ k for word, k in zip(struct.unpack(">4I", block), keys[0], strict=True)]
    t = [0, 0, 0, 0]
    for k in keys[1:-1]:
        # fmt: off
        t[0] = T0[s[0] >> 24] ^ T1[s[1] >> 16 & 255] ^ T2[s[2] >> 8 & 255] ^ T3[s[3] & 255] ^ k[0]
        t[1] = T0[s[1] >> 24] ^ T1[s[2] >> 16 & 255] ^ T2[s[3] >> 8 & 255] ^ T3[s[0] & 255] ^ k[1]
        t[2] = T0[s[2] >> 24] ^ T1[s[3] >> 16 & 255] ^ T2[s[0] >> 8 & 255] ^ T3[s[1] & 255] ^ k[2]
        t[3] = T0[s[3] >> 24] ^ T1[s[0] >> 16 & 255] ^ T2[s[1] >> 8 & 255] ^ T3[s[2] & 255] ^ k[3]
        # fmt: on
        s, t = t, s
    output = []
    for i, word in enumerate(keys[-1]):
        output.append(S[s[i] >> 24] ^ word >> 24)
        output.append(S[s[i - 3] >> 16 & 255] ^ word >> 16 & 255)
        output.append(S[s[i - 2] >> 8 & 255] ^ word >> 8 & 255)
        output.append(S[s[i - 1] & 255] ^ word & 255)
    return output


def ctr(key: bytes, data: bytes, counter: int = 1) -> bytes:
    keys = _expand(key)
    keystream: list[int] = []
    for number in range(counter, counter + (len(data) + 15) // 16):
        keystream += _encrypt(keys, (number % 2**128).to_bytes(16))
    return bytes([byte ^ mask for byte, mask in zip(data, keystream, strict=False)])
