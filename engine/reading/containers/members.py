"""Names the files inside an archive or an e-mail."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import PureWindowsPath

from ..inputs import InputFile
from ..reader_results import Member


class MemberNames:
    """Makes names distinct, which neither ZIP nor MIME requires, so that each member has its own `source`."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def deduplicate(self, name: str) -> str:
        self._counts[name] += 1
        return name if self._counts[name] == 1 else f"{self._counts[name]}/{name}"


def create_attachments(message_file: InputFile, attachments: Iterable[tuple[str, bytes]]) -> Iterator[Member]:
    """Yield a member for each pair of name and content."""
    names = MemberNames()
    for name, content in attachments:
        # Some mail programs send the file's full path on the sender's machine.
        yield Member(message_file.create_member(names.deduplicate(PureWindowsPath(name).name or "attachment"), content))
