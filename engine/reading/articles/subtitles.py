"""SRT and WebVTT: the cues as continuous text, since a sentence or an address often spans two of them."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from html import unescape

from pysubs2 import SSAFile

from ...core.errors import InputError
from ...text.line_wrapping import ends_sentence
from ..decoding import read_text
from ..inputs import InputFile, ReadOptions
from ..reader_results import Article

_BLANK_LINES = re.compile(r"\n{2,}")
_CUE = re.compile(r"^.*-->(?s:.*)", re.MULTILINE)
_WORD_TIMESTAMP = re.compile(r"<[\d:.]+>")
_ROLL_UP_LINE_COUNT = 2


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Article]:
    source = read_text(file, options.encoding)
    if "-->" not in source:
        raise InputError("The file has no subtitle cues. If it is plain text, name it .txt.")
    if file.suffix == ".vtt":
        # pysubs2 would append comments, styles and cue identifiers to the cue before them.
        cues = filter(None, map(_CUE.search, _BLANK_LINES.split(_WORD_TIMESTAMP.sub("", source))))
        source = "\n\n".join(cue[0] for cue in cues)
    pieces = []
    # Roll-up captions repeat each line in the next cues.
    recent_lines: deque[str] = deque(maxlen=_ROLL_UP_LINE_COUNT)
    for cue in SSAFile.from_string(source, format_=file.suffix.removeprefix(".")):
        for line in map(str.strip, unescape(cue.plaintext).splitlines()):
            if line and line not in recent_lines:
                recent_lines.append(line)
                pieces.append(line + ("\n" if ends_sentence(line) else " "))
    yield Article("".join(pieces).rstrip())
