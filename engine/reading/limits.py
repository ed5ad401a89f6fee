"""Resource limits for one input file."""

from __future__ import annotations

from ..core.errors import InputError

MEGABYTE = 1_000_000
MAX_DOCUMENT_BYTES = 500 * MEGABYTE
MAX_TABLE_BYTES = 20_000 * MEGABYTE
MAX_UNPACKED_BYTES = 2_000 * MEGABYTE
MAX_NESTING_DEPTH = 4
MAX_MEMBER_COUNT = 100_000
MAX_TEXT_CHARACTERS = 100_000_000
MAX_COLUMN_COUNT = 1_000
MAX_PARSER_MEMORY_BYTES = 2_000 * MEGABYTE
PARSER_TIMEOUT_SECONDS = 60.0
PARSER_TIMEOUT_SECONDS_PER_MEGABYTE = 5.0
OUT_OF_MEMORY_EXIT_CODE = 86


def check_size(size: int, max_size: int, subject: str = "The file is") -> None:
    if size > max_size:
        raise InputError(f"{subject} {size // MEGABYTE:,} MB, over the limit of {max_size // MEGABYTE:,} MB. Split it.")


def check_length(text: str) -> None:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(f"The text is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters. Split it.")


def check_member_count(member_count: int) -> None:
    if member_count > MAX_MEMBER_COUNT:
        raise InputError(f"The archive holds more than the limit of {MAX_MEMBER_COUNT:,} files. Unpack it.")
