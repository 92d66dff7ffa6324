"""AES, T-AES, the standard modes and sealed files.

To protect data, use `open`, `seal` and `unseal`: they detect a wrong secret and any damage.
The modes are for formats and protocols that prescribe one; `Mode` has what they share.

Buffers, threads and memory:

- An input is any buffer, read in C order. An output is any writable, contiguous one.
- From 32 KiB on, a call releases the GIL. No other thread may then write to its buffers, or use
  the same stream. In a free-threaded CPython that goes for every call.
- A result that is too large for memory raises `MemoryError`, and the call can be tried again. The
  process aborts only if it cannot get a fixed buffer of at most 256 KiB.
- Expanded keys are wiped when freed. Python's `bytes` and `str` cannot be.

Objects that were made before a fork, as by `multiprocessing`, in the child:

- A sealed writer, or a mode with an IV: encrypting raises `Error`, so that no nonce is used twice.
  The writer counts as closed, and the child's exit leaves its file alone.
- A sealed reader works if it was opened by a local path. A file object may share its position.
- `Secret`, `AES`, `CMAC`, `ECB`, `XTS`, `HCTR2` and `TAES` work.
- Objects of `taes.aead`, `taes.cryptodome` and `taes.pyaes` work, and nothing stops both
  processes from using one nonce or counter.

A virtual machine's snapshot or a raw `clone` cannot be detected.
"""

from . import aead as aead
from . import keywrap as keywrap
from ._errors import (
    AuthenticationError,
    DamagedError,
    Error,
    FormatError,
    LengthError,
    LimitError,
    PaddingError,
    ParameterError,
    WrongSecretError,
)
from ._modes import CBC, CFB, CFB8, CTR, ECB, GCM, IGE, OFB, TAES, XTS, Mode
from ._native import AES, CMAC, HCTR2, Stream, backends
from ._native import VERSION as _VERSION
from ._open import open, seal, unseal
from ._reader import Reader
from ._secret import Secret
from ._writer import TextWriter, Writer

__version__ = _VERSION

__all__ = [
    "AES",
    "CBC",
    "CFB",
    "CFB8",
    "CMAC",
    "CTR",
    "ECB",
    "GCM",
    "HCTR2",
    "IGE",
    "OFB",
    "TAES",
    "XTS",
    "AuthenticationError",
    "DamagedError",
    "Error",
    "FormatError",
    "LengthError",
    "LimitError",
    "Mode",
    "PaddingError",
    "ParameterError",
    "Reader",
    "Secret",
    "Stream",
    "TextWriter",
    "Writer",
    "WrongSecretError",
    "backends",
    "open",
    "seal",
    "unseal",
]

# Tracebacks and pickles then name what is public, and outlive a renamed private module.
for _name in __all__:
    globals()[_name].__module__ = __name__
