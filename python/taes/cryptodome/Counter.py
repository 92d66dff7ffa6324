"""The layout of a counter block, for `AES.new(key, AES.MODE_CTR, counter=…)`."""

from typing import TypedDict

from .._errors import ParameterError


class CounterParams(TypedDict):
    counter_len: int
    prefix: bytes
    suffix: bytes
    initial_value: int
    little_endian: bool


def new(
    nbits: int,
    prefix: bytes = b"",
    suffix: bytes = b"",
    initial_value: int = 1,
    little_endian: bool = False,
    allow_wraparound: bool = False,
) -> CounterParams:
    """A counter of `nbits` between `prefix` and `suffix`. `allow_wraparound` changes nothing."""
    if nbits % 8:
        raise ParameterError(f"nbits must be a multiple of 8, not {nbits}")
    if initial_value.bit_length() > nbits:
        raise ParameterError(f"the initial value does not fit a counter of {nbits} bits")
    return CounterParams(
        counter_len=nbits // 8,
        prefix=prefix,
        suffix=suffix,
        initial_value=initial_value,
        little_endian=little_endian,
    )
