"""The exceptions, which the native module raises by these names, and warnings."""

import sys
import warnings


class Error(ValueError):
    """The base of this package's exceptions."""


class ParameterError(Error):
    """A key, password, IV, tweak or option is not acceptable."""


class LengthError(Error):
    """The mode cannot take data of this length, or the output buffer is too small."""


class PaddingError(Error):
    """Decrypted data does not end in PKCS#7 padding: a wrong key, or damage."""


class FormatError(Error):
    """The input is not a sealed file, or not one that this version opens."""


class LimitError(FormatError):
    """A sealed file is past a limit of the format, such as the cost of its password hash."""


class AuthenticationError(Error):
    """A tag does not match."""


class InvalidTag(AuthenticationError):
    """The key, nonce, data or associated data is not what was encrypted."""

    __module__ = "taes.aead"


class InvalidUnwrap(AuthenticationError):
    """The wrapping key is wrong, or the wrapped key has been changed."""

    __module__ = "taes.keywrap"


class WrongSecretError(AuthenticationError):
    """The key or password does not open this sealed file, or its header is damaged."""


class DamagedError(AuthenticationError):
    """A sealed file is damaged or cut short."""


def add_to_message(error: BaseException, text: str) -> None:
    """Say more in another's exception, which keeps its class."""
    if isinstance(error, OSError) and error.strerror:
        error.strerror += f"; {text}"
    elif error.args == (str(error),):
        error.args = (f"{error}; {text}",)
    else:
        error.add_note(text)


def warn(message: str) -> None:
    """Warn at the nearest caller outside this package. Unlike `warnings.warn`, do so each time."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    module = frame.f_globals.get("__name__", "")
    warnings.warn_explicit(
        message, RuntimeWarning, frame.f_code.co_filename, frame.f_lineno or 0, module
    )
