"""The options of the file system: which are ours, which are the store's, and which are secret."""

from __future__ import annotations

import difflib
import os
from typing import Any

import fsspec

from . import _callers
from ._secret import Secret, resolve

_SECRET_OPTIONS = ("password", "key", "key_file", "bare")
_SECRETS = ("secret", "password", "key", "key_file")
# The local disk would take any other option too, and ignore it.
_FOR_THE_DISK = {
    *("auto_mkdir", "asynchronous", "skip_instance_cache"),
    *("use_listings_cache", "listings_expiry_time", "max_paths"),
}


class HidingSecrets(type(fsspec.AbstractFileSystem)):  # type: ignore[misc]
    """Turns a password or key into a `Secret`, since fsspec stores and hashes the arguments."""

    def __call__(cls, *args: Any, **options: Any) -> Any:
        _callers.refuse_cache()
        is_printable = any(options.get(name) is not None for name in ("password", "key"))
        options = fsspec.config.apply_config(cls, options)
        if options.keys() & {"recipients", "identities"}:
            raise TypeError("give public keys as secret=taes.Secret(recipients=…, identities=…)")
        if "context" in options:
            raise TypeError("the file system binds no context; pass context= to taes.open")
        _check_secrets(options)
        if is_printable:
            _callers.refuse_dask()
        password, key, key_file, bare = (options.pop(name, None) for name in _SECRET_OPTIONS)
        if key_file is not None and options.get("secret") is None and password is None:
            # Read once, since it may be a pipe.
            options["secret"] = Secret(key=key, key_file=key_file, bare=bool(bare))
        else:
            resolve(password, key, bool(bare), options.get("secret"), key_file)
            options["secret"] = options.get("secret") or Secret(
                password=password, key=key, bare=bool(bare)
            )
        if options.get("skip_instance_cache") and options.get("fs") is None:
            # fsspec removes this option before `__init__`, but only the store is ever cached.
            given = options.get("target_options") or {}
            options["target_options"] = given | {"skip_instance_cache": True}
        # `None` keeps fsspec from filling these in again from its configuration.
        fs = super().__call__(*args, **options, **dict.fromkeys(_SECRET_OPTIONS))
        if key_file is not None:
            fs._for_json |= {"key_file": os.path.abspath(os.fsdecode(key_file)), "bare": bool(bare)}
        return fs


def _check_secrets(options: dict[str, Any]) -> None:
    """Name the slips that come of sharing one set of options with the store."""
    if any(isinstance(options.get(name), str) for name in ("key", "secret")):
        raise TypeError(
            "taes takes no text as key= or secret=. S3's own go under its name, as in "
            '"s3": {"key": …, "secret": …}. To seal with a password, give '
            "secret=taes.Secret(password=…), and with a key from `taes keygen`, key_file=PATH"
        )
    if all(options.get(name) is None for name in _SECRETS):
        for name in options.keys() - _SECRETS:
            if meant := difflib.get_close_matches(name.lower(), _SECRETS, 1, 0.75):
                raise TypeError(f"no secret was given; is the option {name} meant as {meant[0]}?")


def _check_store(protocol: str, others: dict[str, Any]) -> None:
    """Options for another store show that the URL is not the one that was meant."""
    is_local = protocol in ("file", "local")
    where = "the local disk" if is_local else protocol
    for name, value in others.items():
        if isinstance(value, dict) and name in fsspec.available_protocols():
            raise TypeError(
                f"there are options for {name}, but the URL is for {where}; write it as "
                f"taes::{name}://…, or drop those options"
            )
    if is_local and (unused := sorted(others.keys() - _FOR_THE_DISK)):
        raise TypeError(
            f"the URL is for the local disk, which takes no {', '.join(unused)}; name the store, "
            "as in taes::s3://bucket/file, or drop or correct those options"
        )


def open_store(
    fs: Any, protocol: str | None, given: dict[str, Any] | None, others: dict[str, Any]
) -> Any:
    """The store, with its `given` options and all `others` that are not ours.

    An option that cannot reach the store is refused, never dropped.
    """
    others = {name: it for name, it in others.items() if name not in ("fo", *_SECRET_OPTIONS)}
    if fs is not None:
        if protocol or given or others:
            names = [
                *others,
                *["target_protocol"] * bool(protocol),
                *["target_options"] * bool(given),
            ]
            raise TypeError(f"fs= is made already, so it cannot take {', '.join(names)}")
        store = fs
    else:
        protocol, given = protocol or "file", given or {}
        named = others.pop(protocol) if isinstance(others.get(protocol), dict) else {}
        _check_store(protocol, others)
        if others and "target_protocol" in given:
            raise TypeError(
                f"it is unclear which store of this chain takes {', '.join(others)}; put each "
                f"option under its store's name, as in {given['target_protocol']}={{…}}"
            )
        for name, value in (*named.items(), *others.items()):
            if name in given and given[name] != value:
                raise TypeError(f"the store's option {name} has two values; give one")
            given = given | {name: value}
        store = fsspec.filesystem(protocol, **given)
    if getattr(store, "asynchronous", False):
        raise TypeError("taes makes blocking calls, so its store cannot be asynchronous=True")
    return store


def without_secrets(store: dict[str, Any]) -> dict[str, Any]:
    """A store's `to_dict`, less any password or key of ours.

    A cache or an archive holds the options of the next file system, which may be one of ours.
    """
    store = {name: without_secrets(it) if type(it) is dict else it for name, it in store.items()}
    if store.get("target_protocol") == "taes":
        for name in ("password", "key"):
            (store.get("target_options") or {}).pop(name, None)
    return store
