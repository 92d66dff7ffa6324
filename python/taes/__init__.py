"""AES, T-AES, the standard modes and sealed files.

To protect data, use `open`, `seal` and `unseal`: they detect a wrong secret and any damage.
The modes are for formats and protocols that prescribe one.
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
