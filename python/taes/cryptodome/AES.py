"""AES in PyCryptodome's modes: see `new`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, Literal, overload

from .._errors import ParameterError
from .._types import Buffer
from ._authenticated import CcmMode, EaxMode, GcmMode, OcbMode
from ._plain import CbcMode, CfbMode, CtrMode, EcbMode, OfbMode, OpenPgpMode, XtsMode
from ._whole import GcmSivMode, KWMode, KWPMode, SivMode

MODE_ECB: Final = 1
MODE_CBC: Final = 2
MODE_CFB: Final = 3
MODE_OFB: Final = 5
MODE_CTR: Final = 6
MODE_OPENPGP: Final = 7
MODE_CCM: Final = 8
MODE_EAX: Final = 9
MODE_SIV: Final = 10
MODE_GCM: Final = 11
MODE_OCB: Final = 12
MODE_KW: Final = 13
MODE_KWP: Final = 14
MODE_GCM_SIV: Final = 15
MODE_XTS: Final = 16

block_size: Final = 16
key_size: Final = (16, 24, 32)

# Each mode's class, and the parameter that may follow the mode without its name.
_MODES: dict[int, tuple[Callable[..., Any], str | None]] = {
    MODE_ECB: (EcbMode, None),
    MODE_CBC: (CbcMode, "IV"),
    MODE_CFB: (CfbMode, "IV"),
    MODE_OFB: (OfbMode, "IV"),
    MODE_CTR: (CtrMode, None),
    MODE_OPENPGP: (OpenPgpMode, "IV"),
    MODE_CCM: (CcmMode, "nonce"),
    MODE_EAX: (EaxMode, "nonce"),
    MODE_SIV: (SivMode, "nonce"),
    MODE_GCM: (GcmMode, "nonce"),
    MODE_OCB: (OcbMode, "nonce"),
    MODE_KW: (KWMode, None),
    MODE_KWP: (KWPMode, None),
    MODE_GCM_SIV: (GcmSivMode, "nonce"),
    MODE_XTS: (XtsMode, None),
}


@overload
def new(key: Buffer, mode: Literal[1], **options: Any) -> EcbMode: ...
@overload
def new(key: Buffer, mode: Literal[2], *args: Buffer, **options: Any) -> CbcMode: ...
@overload
def new(key: Buffer, mode: Literal[3], *args: Buffer, **options: Any) -> CfbMode: ...
@overload
def new(key: Buffer, mode: Literal[5], *args: Buffer, **options: Any) -> OfbMode: ...
@overload
def new(key: Buffer, mode: Literal[6], **options: Any) -> CtrMode: ...
@overload
def new(key: Buffer, mode: Literal[7], *args: Buffer, **options: Any) -> OpenPgpMode: ...
@overload
def new(key: Buffer, mode: Literal[8], *args: Buffer, **options: Any) -> CcmMode: ...
@overload
def new(key: Buffer, mode: Literal[9], *args: Buffer, **options: Any) -> EaxMode: ...
@overload
def new(key: Buffer, mode: Literal[10], *args: Buffer, **options: Any) -> SivMode: ...
@overload
def new(key: Buffer, mode: Literal[11], *args: Buffer, **options: Any) -> GcmMode: ...
@overload
def new(key: Buffer, mode: Literal[12], *args: Buffer, **options: Any) -> OcbMode: ...
@overload
def new(key: Buffer, mode: Literal[13], **options: Any) -> KWMode: ...
@overload
def new(key: Buffer, mode: Literal[14], **options: Any) -> KWPMode: ...
@overload
def new(key: Buffer, mode: Literal[15], *args: Buffer, **options: Any) -> GcmSivMode: ...
@overload
def new(key: Buffer, mode: Literal[16], **options: Any) -> XtsMode: ...
@overload
def new(key: Buffer, mode: int, *args: Buffer, **options: Any) -> Any: ...
def new(key: Buffer, mode: int, *args: Buffer, **options: Any) -> Any:
    """A cipher for one message. An IV or nonce that is left out is random: see `.iv`, `.nonce`.

    Mode            Parameters
    ECB, KW, KWP    none
    CBC, OFB        iv
    CFB             iv, segment_size=8 (bits)
    OPENPGP         iv
    CTR             nonce and initial_value=0, or counter
    XTS             tweak; the key has 32 or 64 bytes
    GCM, EAX, OCB   nonce, mac_len=16
    CCM             nonce, mac_len=16, msg_len, assoc_len
    SIV             nonce, or none at all; the key has 32, 48 or 64 bytes
    GCM_SIV         nonce; the key has 16 or 32 bytes
    """
    if mode not in _MODES:
        raise ParameterError("the mode must be one of the AES.MODE_ constants")
    kind, name = _MODES[mode]
    if args:
        if name is None or len(args) > 1:
            raise TypeError("there are too many arguments for this mode; give them by keyword")
        if name in options:
            raise TypeError(f"{name} is given twice")
        options[name] = args[0]
    options.pop("use_aesni", None)
    return kind(key, **options)
