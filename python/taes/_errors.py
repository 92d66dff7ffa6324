"""The exceptions. The native module raises them by these names."""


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


class AuthenticationError(Error):
    """A tag does not match."""


class InvalidTag(AuthenticationError):
    """The key, nonce, data or associated data is not what was encrypted."""

    __module__ = "taes.aead"


class WrongSecretError(AuthenticationError):
    """The key or password does not open this sealed file, or its header is damaged."""


class DamagedError(AuthenticationError):
    """A sealed file is damaged or cut short."""
