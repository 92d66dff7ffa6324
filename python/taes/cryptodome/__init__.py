"""`from taes.cryptodome import AES` replaces `from Crypto.Cipher import AES`.

`AES.new` takes every mode and parameter of PyCryptodome 4.8, and its objects have the same methods,
bytes and kinds of exception. `Counter` replaces `Crypto.Util.Counter`, whose counters work too.
As there, `decrypt` gives out plaintext before `verify` has checked it, and nothing stops a nonce
from being used twice. The differences:

- Messages are worded differently, and `MessageTooLongError` is this package's own class. Like
  PyCryptodome's, it is a `ValueError` and an `OverflowError`.
- `use_aesni`, `use_clmul` and `threads` are taken, and change nothing.
- Any buffer is taken as its bytes, and any writable, contiguous one as `output`.
- A call that is refused for the length of its data has written nothing.
- CCM, SIV and GCM-SIV hold their associated data in memory until the text comes.
- Key wrap refuses a parameter that it does not know, as the other modes do.
- `Crypto.Hash.CMAC` takes this `AES` as its `ciphermod`, and `Crypto.Hash.Poly1305` does not.
"""

from . import AES, Counter
from ._base import MessageTooLongError

__all__ = ["AES", "Counter", "MessageTooLongError"]
