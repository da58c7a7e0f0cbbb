"""A checksum inside the file that it covers, in any format that has a field for text."""

import hashlib

_MARK = b"crack_mm-sha256:"
_DIGITS = 64
BLANK_SEAL = _MARK.decode() + "0" * _DIGITS


def seal(content: bytes) -> bytes:
    """Fills in the `BLANK_SEAL` that `content` holds."""
    start = content.index(_MARK) + len(_MARK)
    before, after = memoryview(content)[:start], memoryview(content)[start + _DIGITS :]
    digest = hashlib.sha256(before)
    digest.update(after)
    return b"".join([before, digest.hexdigest().encode(), after])


def check_seal(content: bytes) -> bytes:
    """`content`, unless it was sealed and has changed since."""
    if _MARK in content and seal(content) != content:
        raise ValueError("The checksum does not match.")
    return content
