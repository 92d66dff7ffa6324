"""Has S3 itself refuse an upload over an object that has changed since it was read."""

from __future__ import annotations

from typing import Any

from ._targets import Target

# What s3fs carries over to the object that an append makes.
_HEADERS = {
    *("CacheControl", "Expires", "Metadata", "StorageClass", "WebsiteRedirectLocation"),
    *("ContentDisposition", "ContentEncoding", "ContentLanguage", "ContentType"),
    *("BucketKeyEnabled", "ServerSideEncryption", "SSECustomerAlgorithm", "SSEKMSKeyId"),
    *("ObjectLockLegalHoldStatus", "ObjectLockMode", "ObjectLockRetainUntilDate"),
}
_PUBLISHING = {"PutObject", "CompleteMultipartUpload"}
_UNMET = {"PreconditionFailed", "412"}
_CHANGED = {*_UNMET, "ConditionalRequestConflict", "NoSuchKey"}
_NOT_KNOWN = {"NotImplemented", "501", "InvalidArgument", "InvalidRequest"}


def _refusal(error: BaseException | None) -> tuple[str, str]:
    """The request that S3 refused, and its code. s3fs keeps them only in an error's causes."""
    while error is not None and not hasattr(error, "operation_name"):
        error = error.__cause__
    response = getattr(error, "response", {})
    return getattr(error, "operation_name", ""), response.get("Error", {}).get("Code", "")


def tells_of_change(error: OSError) -> bool:
    return _refusal(error)[1] in _CHANGED


class S3Object:
    """An object of s3fs as it is now, or its absence."""

    def __init__(self, store: Any, path: str) -> None:
        self._store, self._path = store, path
        self._head = self._read_head()

    def _read_head(self) -> dict[str, Any]:
        bucket, key, _ = self._store.split_path(self._path)
        try:
            return dict(self._store.call_s3("head_object", Bucket=bucket, Key=key))
        except FileNotFoundError:
            return {}

    def headers(self) -> dict[str, Any]:
        """The options that give a new object this one's headers."""
        kept = _HEADERS - self._store.s3_additional_kwargs.keys()
        return {name: it for name, it in self._head.items() if name in kept}

    def replace(self, upload: Target) -> None:
        """Commit `upload` on the condition that the object is still the same."""
        file, tag = upload.file, self._head.get("ETag")
        plain = file.s3_additional_kwargs
        # s3fs gives each request those of these options that it takes, so only the last gets this.
        condition = {"IfMatch": tag} if tag else {} if self._head else {"IfNoneMatch": "*"}
        file.s3_additional_kwargs = plain | condition
        try:
            upload.commit()
        except OSError as error:
            request, code = _refusal(error)
            is_misjudged = code in _UNMET and self._read_head().get("ETag") == tag
            if request not in _PUBLISHING or not (code in _NOT_KNOWN or is_misjudged):
                raise
            # This store does not know the condition. The file still holds all that it was given.
            file.s3_additional_kwargs = plain
            file.commit()
            self._store.invalidate_cache(self._path)
