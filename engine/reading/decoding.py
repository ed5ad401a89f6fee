"""Decodes bytes into text, and reports every decoding that may be wrong."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from io import TextIOWrapper
from typing import TextIO

from ..core.errors import InputError
from ..core.records import UNSTORABLE_CHARACTER
from . import limits
from .inputs import InputFile

UNDECODABLE_PROBLEM = (
    "Some characters could not be decoded, and appear as \ufffd. The file may mix encodings: "
    "name its encoding in ENCODING, or save it again as UTF-8."
)

_DEFAULT_CODE_PAGE = "cp1252"
_CANDIDATE_ENCODINGS = [
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1250", "cp1251", "cp1252", "cp1253",
    "cp1254", "cp1255", "cp1256", "mac-roman", "cp850", "koi8-r", "cp932", "gb18030", "big5", "cp949",
]  # fmt: skip
_DEFAULT_CODE_PAGE_MARGIN = 0.8
"""Windows-1252 is by far the most common code page, so it is chosen at this fraction of the best confidence."""
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BLOCK_BYTES = 1 << 20
_SAMPLE_BYTES = 1 << 16
_MAX_NUL_FRACTION = 0.02
# An accented Latin letter or a typographic mark in UTF-8. Text in a Western code page has no such bytes.
_UTF8_SEQUENCE = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80[\x90-\xbf]|(?<=[ -~])[\xc2\xc4\xc5][\x80-\xbf](?=[ -~])")
_NON_ASCII_CONTEXT = re.compile(rb"[\x80-\xff](?:[\0-\x7f]{0,40}[\x80-\xff]){0,200}")
_CONTEXT_BYTES = 20
_DECLARATION_BYTES = 8192
_ENCODING_DECLARATION = re.compile(rb"""<(?:meta|\?xml)[^<>]+(?:charset|encoding) *= *["']?([\w-]+)""", re.IGNORECASE)


def check_encoding_name(encoding: str | None) -> None:
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise InputError(f"ENCODING={encoding} is unknown. Give a name such as utf-8, cp1251 or shift_jis.") from None


def detect_encoding(file: InputFile, requested_encoding: str | None) -> str:
    """Return the encoding of `file`. A byte order mark overrules `requested_encoding`, which applies to all files."""
    start = file.read_bytes(_SAMPLE_BYTES)
    has_nuls = start.count(0) > 1 + _MAX_NUL_FRACTION * len(start)
    if start.startswith(_BYTE_ORDER_MARKS) or (has_nuls and not requested_encoding):
        encoding = next(iter(_rank_encodings(start)), "")
        if not encoding.startswith("utf-") or (has_nuls and encoding.startswith("utf-8")):
            raise InputError("The file holds binary data. If it is text, name its encoding in ENCODING.")
        return encoding
    if requested_encoding:
        return requested_encoding
    sample = _sample_unless_utf8(file)
    if sample is None:
        return "utf-8"
    confidences = _rank_encodings(sample)
    best = next(iter(confidences), _DEFAULT_CODE_PAGE)
    if sample.decode(best, "replace") == sample.decode(_DEFAULT_CODE_PAGE, "replace"):
        return _DEFAULT_CODE_PAGE
    is_close = confidences.get(_DEFAULT_CODE_PAGE, -1) >= _DEFAULT_CODE_PAGE_MARGIN * confidences[best]
    encoding = _DEFAULT_CODE_PAGE if is_close else best
    file.problems.append(
        f"The encoding is uncertain: the file was read as {encoding}, but may be "
        f"{best if is_close else _DEFAULT_CODE_PAGE} or another. Name it in ENCODING, or save the file as UTF-8."
    )
    return encoding


def read_declared_encoding(file: InputFile) -> str | None:
    """Return the encoding that an HTML or XML file declares, unless it is one that detection handles."""
    match = _ENCODING_DECLARATION.search(file.read_bytes(_DECLARATION_BYTES))
    try:
        encoding = codecs.lookup(match[1].decode()).name if match else ""
    except LookupError:
        return None
    # A page keeps these declarations when it is saved again in another encoding.
    return None if encoding.startswith(("utf", "ascii")) or encoding in ("", "cp1252", "iso8859-1") else encoding


def open_text(file: InputFile, encoding: str, newline: str | None = None) -> TextIO:
    """Open `file` so that an invalid byte costs one character. Callers report U+FFFD with `UNDECODABLE_PROBLEM`."""
    return TextIOWrapper(file.open_binary(), encoding=encoding, errors="replace", newline=newline)


def read_text(file: InputFile, requested_encoding: str | None) -> str:
    with open_text(file, detect_encoding(file, requested_encoding)) as stream:
        text = stream.read(limits.MAX_TEXT_CHARACTERS + 1)
    limits.check_length(text)
    return text


def iter_lines(stream: TextIO) -> Iterator[str]:
    while line := stream.readline(limits.MAX_TEXT_CHARACTERS + 1):
        limits.check_length(line)
        yield line


def join_surrogates(text: str) -> str:
    """Combine the UTF-16 surrogate pairs that RTF and PDF use for an emoji, and replace unpaired surrogates."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def sanitize_text(text: str) -> str:
    """Replace each character that a layer cannot store with a space, which preserves offsets."""
    return text if text.isascii() and "\0" not in text else UNSTORABLE_CHARACTER.sub(" ", text)


def _rank_encodings(sample: bytes) -> dict[str, float]:
    # Importing the detector takes longer than reading most UTF-8 files.
    import chardet

    results = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_CANDIDATE_ENCODINGS)
    return {codecs.lookup(name).name: result["confidence"] for result in results if (name := result["encoding"])}


def _sample_unless_utf8(file: InputFile) -> bytes | None:
    """Return the words around the first non-ASCII bytes, or None if all or part of `file` is UTF-8."""
    sample = b""
    with file.open_binary() as stream:
        while block := stream.read(_BLOCK_BYTES) + stream.readline(_BLOCK_BYTES):
            if block.isascii():
                continue
            text = block.decode(errors="replace")
            invalid_count = text.count("\ufffd")
            valid_count = len(text) - len(text.encode("ascii", "ignore")) - invalid_count
            is_mostly_ascii = 4 * (valid_count + invalid_count) < len(text)
            if valid_count > invalid_count or (valid_count and is_mostly_ascii and _UTF8_SEQUENCE.search(block)):
                return None
            if len(sample) < _SAMPLE_BYTES:
                spans = (match.span() for match in _NON_ASCII_CONTEXT.finditer(block))
                sample += b" ".join(
                    block[max(0, start - _CONTEXT_BYTES) : end + _CONTEXT_BYTES] for start, end in spans
                )
    return sample[:_SAMPLE_BYTES] or None
