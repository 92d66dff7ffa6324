"""IGE against cryptg, and Telethon on it, with no connection."""

import random

import cryptg
import pytest
from process import alone

import taes

KEY, IV = bytes(range(32)), bytes(range(32, 64))


def test_openssls_answer():
    assert taes.IGE(KEY[:16], KEY).encrypt(bytes(32)).hex() == (
        "1a8519a6557be652e9da8e43da4ef4453cf456b4ca488aa383c79c98b34797cb"
    )


@pytest.mark.parametrize("backend", taes.backends())
def test_whole_in_place_and_in_pieces(backend):
    rng = random.Random(0)
    for blocks in [*range(20), 3000]:
        key, iv, plain = map(rng.randbytes, (32, 32, 16 * blocks))
        aes, cipher = taes.AES(key, backend=backend), cryptg.encrypt_ige(plain, key, iv)
        for action, data, expected in (("encrypt", plain, cipher), ("decrypt", cipher, plain)):
            assert getattr(taes.IGE(aes, iv), action)(data) == expected
            buffer = bytearray(data)
            count = getattr(taes.IGE(aes, iv), f"{action}_into")(buffer, buffer)
            assert (count, buffer) == (len(data), expected)
            stream, out, at = getattr(taes.IGE(aes, iv), f"{action}or")(), b"", 0
            while at < len(data):
                out += stream.update(data[at : (at := at + rng.randrange(50))])
            assert out + stream.finalize() == expected


def test_refusals():
    with pytest.raises(taes.ParameterError, match="32 bytes, not 16"):
        taes.IGE(KEY, IV[:16])
    mode = taes.IGE(KEY, IV)
    for call in (mode.encrypt, mode.decrypt):
        with pytest.raises(taes.LengthError, match="16-byte blocks"):
            call(bytes(17))
    stream = mode.encryptor()
    assert len(stream.update(bytes(17))) == 16
    with pytest.raises(taes.LengthError, match="16-byte blocks"):
        stream.finalize()
    with pytest.raises(taes.ParameterError, match="has been used"):
        mode.encrypt(bytes(16))


def test_telethon_uses_it_and_gets_its_own_bytes(tmp_path):
    def program():
        import collections
        import logging
        import os
        import sys

        from telethon.crypto import AES, AESModeCTR, AuthKey, aes
        from telethon.network.mtprotostate import MTProtoState

        import taes.telethon

        def results():
            os.urandom = (rng := random.Random(0)).randbytes
            data, ctr = rng.randbytes(1600), AESModeCTR(KEY, IV[:8] + b"\xff" * 8)
            loggers = collections.defaultdict(logging.getLogger)
            state = MTProtoState(AuthKey(rng.randbytes(256)), loggers)
            return [
                state.encrypt_message_data(data),
                AES.encrypt_ige(data[:99], KEY, IV),
                AES.decrypt_ige(data, KEY, IV),
                ctr.encrypt(data[:5]) + ctr.decrypt(data),
            ]

        aes.cryptg = aes.libssl.encrypt_ige = aes.libssl.decrypt_ige = None
        expected = results()
        taes.telethon.install()
        # Nothing else is left that could do the work.
        aes.pyaes = sys.modules["pyaes"].AESModeOfOperationCTR = None
        print(results() == expected, sys.modules["cryptg"] is cryptg)

    assert alone(program, tmp_path) == "True True\n"
