"""Every mode against `cryptography`, and T-AES against its definition."""

import random

import pytest
from cryptography.hazmat.decrepit.ciphers import modes as old_modes
from cryptography.hazmat.primitives import cmac
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

import taes

KEY, IV = bytes(range(16)), bytes(range(16, 32))
LENGTHS = [0, 1, 15, 16, 17, 31, 32, 33, 255, 256, 1000, 4096, 70001]


def openssl(key, mode, data):
    encryptor = Cipher(algorithms.AES(key), mode).encryptor()
    return encryptor.update(data) + encryptor.finalize()


def padded(data):
    count = 16 - len(data) % 16
    return data + bytes([count]) * count


def xts_key(key):
    # XTS has no 192-bit keys.
    half = key if len(key) != 24 else key[:16]
    return half + half[::-1]


def xts(key, iv, data):
    sectors = [data[at : at + 512] for at in range(0, len(data), 512)]
    tweaks = [modes.XTS((7 + i).to_bytes(16, "little")) for i in range(len(sectors))]
    return b"".join(map(openssl, [xts_key(key)] * len(sectors), tweaks, sectors))


def t_aes(key, tweak, data, step=1, cs1=False):
    def block(i, plain):
        number = (int.from_bytes(tweak) + step * i) % 2**128
        return taes.AES(key, tweak=number.to_bytes(16)).encrypt_block(plain)

    whole, tail = divmod(len(data), 16)
    out = [block(i, data[16 * i : 16 * i + 16]) for i in range(whole)]
    if tail:
        stolen = out.pop()
        ending = [block(whole, data[-tail:] + stolen[tail:]), stolen[:tail]]
        out += reversed(ending) if cs1 else ending
    return b"".join(out)


MODES = {
    "taes": (taes.TAES, t_aes),
    "taes-fixed-cs1": (
        lambda k, t: taes.TAES(k, t, stealing="cs1", fixed_tweak=True),
        lambda k, t, d: t_aes(k, t, d, step=0, cs1=True),
    ),
    "ecb": (lambda k, _: taes.ECB(k), lambda k, _, d: openssl(k, modes.ECB(), padded(d))),
    "cbc": (taes.CBC, lambda k, iv, d: openssl(k, modes.CBC(iv), padded(d))),
    "cfb": (taes.CFB, lambda k, iv, d: openssl(k, old_modes.CFB(iv), d)),
    "cfb8": (taes.CFB8, lambda k, iv, d: openssl(k, old_modes.CFB8(iv), d)),
    "ofb": (taes.OFB, lambda k, iv, d: openssl(k, old_modes.OFB(iv), d)),
    "ctr": (taes.CTR, lambda k, iv, d: openssl(k, modes.CTR(iv), d)),
    "xts": (lambda k, _: taes.XTS(xts_key(k), first_sector=7), xts),
    "gcm": (
        lambda k, iv: taes.GCM(k, iv[:12], aad=iv),
        lambda k, iv, d: AESGCM(k).encrypt(iv[:12], d, iv),
    ),
}


def cases(name):
    make, oracle = MODES[name]
    rng = random.Random(name)
    for length in LENGTHS:
        if name.startswith(("taes", "xts")) and 0 < length < 16:
            continue
        key, iv, plain = map(rng.randbytes, (rng.choice([16, 24, 32]), 16, length))
        yield lambda key=key, iv=iv: make(key, iv), plain, oracle(key, iv, plain)


@pytest.mark.parametrize("name", MODES)
def test_whole_messages(name):
    for mode, plain, cipher in cases(name):
        assert mode().encrypt(plain) == cipher
        assert mode().decrypt(cipher) == plain


@pytest.mark.parametrize("name", MODES)
@pytest.mark.parametrize("shift", [0, 5, -5, 80000], ids=["in place", "ahead", "behind", "apart"])
def test_into_the_callers_buffer(name, shift):
    for mode, plain, cipher in cases(name):
        for call, given, expected in (
            (mode().encrypt_into, plain, cipher),
            (mode().decrypt_into, cipher, plain),
        ):
            memory = memoryview(bytearray(160000))
            data, out = memory[5 : 5 + len(given)], memory[5 + shift :]
            data[:] = given
            assert out[: call(data, out)] == expected


@pytest.mark.parametrize("name", MODES)
def test_streams_in_random_pieces(name):
    rng = random.Random(1)
    for mode, plain, cipher in cases(name):
        for stream, rest, expected in (
            (mode().encryptor(), plain, cipher),
            (mode().decryptor(), cipher, plain),
        ):
            output = b""
            while rest:
                count = rng.choice([0, 1, 15, 16, 17, 100, 513, 40000])
                piece, rest = rest[:count], rest[count:]
                if rng.random() < 0.5:
                    output += stream.update(piece)
                else:
                    out = memoryview(bytearray(piece + bytes(31)))
                    output += out[: stream.update_into(out[: len(piece)], out)]
            assert output + stream.finalize() == expected
            with pytest.raises(taes.Error, match="ended"):
                stream.update(b"")


@pytest.mark.parametrize("backend", taes.backends())
def test_fips_197_example(backend):
    aes = taes.AES(KEY, backend=backend)
    plain = bytes.fromhex("00112233445566778899aabbccddeeff")
    cipher = bytes.fromhex("69c4e0d86a7b0430d8cdb78070b4c55a")
    assert (aes.encrypt_block(plain), aes.decrypt_block(cipher)) == (cipher, plain)
    assert taes.ECB(aes, padding=False).encrypt(plain) == cipher
    assert aes.round_keys()[10].hex() == "13111d7fe3944a17f307a78b4d2b30c5"
    assert (aes.bits, aes.backend) == (128, backend)


@pytest.mark.parametrize("size", [16, 24, 32])
def test_a_tweak_is_added_to_the_middle_round_key(size):
    key, tweak = bytes(range(size)), b"\xff" * 15 + b"\x7f"
    expected = taes.AES(key).round_keys()
    middle = len(expected) // 2
    total = int.from_bytes(expected[middle], "little") + int.from_bytes(tweak, "little")
    expected[middle] = (total % 2**128).to_bytes(16, "little")
    assert taes.AES(key, tweak=tweak).round_keys() == expected


def test_cmac():
    ours, theirs = taes.CMAC(KEY, b"start"), cmac.CMAC(algorithms.AES(KEY))
    theirs.update(b"start")
    for length in LENGTHS:
        piece = random.Random(length).randbytes(length)
        ours.update(piece)
        theirs.update(piece)
        tag = theirs.copy().finalize()
        assert ours.digest() == tag
        ours.verify(tag)
    with pytest.raises(taes.AuthenticationError):
        ours.verify(bytes(16))
    with pytest.raises(taes.Error):
        ours.verify(b"")


def test_gcm_releases_nothing_from_a_forgery():
    gcm = taes.GCM(KEY, IV)
    sealed = gcm.encrypt(b"attack at dawn" * 5000)
    for forged in (sealed[:-1], sealed[:15], b"", bytes([sealed[0] ^ 1]) + sealed[1:]):
        apart, in_place = bytearray(b"?" * len(sealed)), bytearray(forged)
        stream = gcm.decryptor()
        assert stream.update(forged) == b""
        with pytest.raises(taes.AuthenticationError):
            stream.finalize()
        with pytest.raises(taes.AuthenticationError):
            gcm.decrypt(forged)
        for data, out in ((forged, apart), (in_place, in_place)):
            with pytest.raises(taes.AuthenticationError):
                gcm.decrypt_into(data, out)
        assert (apart, in_place) == (b"?" * len(sealed), forged)


@pytest.mark.parametrize("mode", [taes.CBC, taes.CFB, taes.CFB8, taes.OFB, taes.CTR, taes.GCM])
def test_an_iv_is_required_and_encrypts_once(mode):
    with pytest.raises(TypeError):
        mode(KEY)
    once = mode(KEY, IV)
    cipher = once.encrypt(b"first")
    for again in (lambda: once.encrypt(b"second"), once.encryptor):
        with pytest.raises(taes.ParameterError, match="new IV"):
            again()
    assert once.decrypt(cipher) == once.decrypt(cipher) == b"first"


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (taes.ParameterError, lambda: taes.AES(bytes(17))),
        (taes.ParameterError, lambda: taes.AES(KEY, tweak=b"short")),
        (taes.ParameterError, lambda: taes.AES(KEY, backend="abacus")),
        (taes.ParameterError, lambda: taes.CTR(KEY, bytes(12))),
        (taes.ParameterError, lambda: taes.GCM(KEY, b"")),
        (taes.ParameterError, lambda: taes.TAES(KEY, IV, stealing="cs3")),
        (taes.ParameterError, lambda: taes.XTS(KEY)),
        (taes.ParameterError, lambda: taes.XTS(KEY + IV, sector_size=0)),
        (taes.ParameterError, lambda: taes.XTS(KEY + IV, first_sector=-1)),
        (taes.ParameterError, lambda: taes.XTS((KEY, KEY)).encrypt(bytes(16))),
        (taes.LengthError, lambda: taes.TAES(KEY, IV).encrypt(bytes(15))),
        (taes.LengthError, lambda: taes.CBC(KEY, IV, padding=False).encrypt(bytes(17))),
        (taes.LengthError, lambda: taes.CBC(KEY, IV).decrypt(bytes(17))),
        (taes.LengthError, lambda: taes.CBC(KEY, IV).encrypt_into(bytes(16), bytearray(31))),
        (taes.PaddingError, lambda: taes.CBC(KEY, IV).decrypt(bytes(16))),
        (taes.PaddingError, lambda: taes.CBC(KEY, IV).decrypt(b"")),
        (TypeError, lambda: taes.AES("a sixteen-letter")),
        (TypeError, lambda: taes.CTR(KEY, IV).encrypt("text")),
        (TypeError, lambda: taes.CTR(KEY, IV).encrypt_into(b"x", b"y")),
        (TypeError, lambda: taes.CTR(KEY, IV).encrypt_into(b"x", None)),
    ],
)
def test_bad_calls(error, call):
    with pytest.raises(error):
        call()


@pytest.mark.parametrize("offset", [0, 1, 15, 16, 17, 4097, 2**70 + 3, 2**128 - 1])
def test_ctr_from_an_offset(offset):
    iv, data = b"\xff" * 15 + b"\xf0", random.Random(0).randbytes(1000)
    counter, skip = (int.from_bytes(iv) + offset // 16) % 2**128, offset % 16
    expected = openssl(KEY, modes.CTR(counter.to_bytes(16)), bytes(skip) + data)[skip:]
    mode = taes.CTR(KEY, iv, offset=offset)
    assert (mode.encrypt(data), mode.decrypt(expected)) == (expected, data)
    stream = mode.decryptor()
    assert stream.update(expected[:7]) + stream.update(expected[7:]) + stream.finalize() == data


@pytest.mark.parametrize("length", [4, 8, 12, 13, 14, 15, 16])
def test_gcm_with_a_shorter_tag(length):
    def gcm():
        return taes.GCM(KEY, IV, aad=b"aad", tag_length=length)

    def streamed(stream, data):
        return stream.update(data[:3]) + stream.update(data[3:]) + stream.finalize()

    def in_place(data):
        buffer = bytearray(data)
        return buffer[: gcm().decrypt_into(buffer, buffer)]

    for plain in (b"", bytes(range(100))):
        sealed = AESGCM(KEY).encrypt(IV, plain, b"aad")[: len(plain) + length]
        assert gcm().encrypt(plain) == streamed(gcm().encryptor(), plain) == sealed
        for decrypt in (gcm().decrypt, in_place, lambda it: streamed(gcm().decryptor(), it)):
            assert decrypt(sealed) == plain
            for wrong in (sealed[:-1], sealed + b"x", sealed[:-1] + bytes([sealed[-1] ^ 1])):
                with pytest.raises(taes.AuthenticationError):
                    decrypt(wrong)


def test_an_offset_or_a_tag_length_out_of_range():
    for offset in (-1, 2**128):
        with pytest.raises(taes.ParameterError, match="offset"):
            taes.CTR(KEY, IV, offset=offset)
    for length in (-1, 0, 3, 5, 11, 17, 2**70):
        with pytest.raises(taes.ParameterError, match="4, 8, or 12 to 16"):
            taes.GCM(KEY, IV, tag_length=length)
