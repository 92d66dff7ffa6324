"""What `cryptography` sees of AES, for programs.sh. Debian's build uses the system's OpenSSL."""

from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

KEY = bytes(range(32))
IV = bytes(16)


def run(context, text):
    return context.update(text) + context.finalize()


def failure(kind, work):
    try:
        work()
    except kind as error:
        print(repr(error))
    else:
        raise AssertionError("it did not fail")


sealed = AESGCM(KEY).encrypt(IV, b"message", b"header")
print("with" if "/taes.so" in Path("/proc/self/maps").read_text() else "without")
print(sealed.hex())
aes = algorithms.AES(KEY)
failure(InvalidTag, lambda: AESGCM(KEY).decrypt(IV, sealed, b"other"))
failure(InvalidTag, lambda: run(Cipher(aes, modes.GCM(IV, bytes(16))).decryptor(), b"message"))
failure(ValueError, lambda: run(Cipher(aes, modes.CBC(IV)).decryptor(), b"message"))
failure(ValueError, lambda: Cipher(algorithms.AES(bytes(32)), modes.XTS(IV)).encryptor())
for mode in modes.CBC, modes.CFB, modes.CFB8, modes.OFB, modes.CTR, modes.XTS:
    print(run(Cipher(aes, mode(IV)).encryptor(), KEY).hex())
