"""The names by which fsspec and DuckDB know a file system."""

from __future__ import annotations

from typing import Any


def protocols(store: Any) -> tuple[str, ...]:
    return (store.protocol,) if isinstance(store.protocol, str) else tuple(store.protocol)


class Protocols(tuple[str, ...]):
    """Several names, which also pass for the first of them alone.

    DuckDB hands a file system only the URLs that start with one of its names and "://", so it must
    see "taes::s3" too. To other programs, `fs.protocol` is the string "taes".
    """

    __slots__ = ()

    @classmethod
    def chained(cls, names: tuple[str, ...], store: Any) -> Protocols:
        # A cache has a name of its own, and yet gives the URLs of the store behind it.
        schemes = {*protocols(store), store.unstrip_protocol("/").partition("://")[0]}
        return cls((*names, *sorted(f"taes::{scheme}" for scheme in schemes)))

    def __str__(self) -> str:
        return self[0]

    def __eq__(self, other: object) -> bool:
        return self[0] == other if isinstance(other, str) else super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self[0])

    def __add__(self, other: Any) -> Any:
        return self[0] + other if isinstance(other, str) else super().__add__(other)

    def __radd__(self, other: Any) -> Any:
        return other + self[0] if isinstance(other, str) else NotImplemented

    def __getattr__(self, name: str) -> Any:
        return getattr(self[0], name)
