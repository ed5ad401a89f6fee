"""Labelled text and its two notations: braces, and JSON Lines with spans."""

from __future__ import annotations

import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from placelens.engine.core.errors import InputError
from placelens.engine.languages import Language, resolve_language
from placelens.engine.tagging.iob_decoding import PART_LABELS
from placelens.engine.text.language_detection import detect_language
from placelens.engine.text.sentences import split_windows

PART_LABEL_BY_LETTER = {
    "v": "venue", "n": "number", "s": "street", "a": "area", "g": "natural", "z": "postcode", "d": "offset",
}  # fmt: skip
_MENTION = re.compile(r"\{([^{}]+)\}")
_PART = re.compile(r"\[([a-z])\s([^\[\]]+)\]")


class Span(NamedTuple):
    start: int
    end: int
    label: str
    parts: tuple[Span, ...] = ()

    def shift(self, offset: int) -> Span:
        return Span(
            self.start + offset, self.end + offset, self.label, tuple(part.shift(offset) for part in self.parts)
        )

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


@dataclass
class Example:
    text: str
    spans: list[Span]

    def crop(self, start: int, end: int) -> Example:
        """Return `text[start:end]` with the spans that it contains entirely."""
        inside = [span.shift(-start) for span in self.spans if start <= span.start and span.end <= end]
        return Example(self.text[start:end], inside)

    def replace_span(self, target: Span, replacement: str) -> Example:
        """Return a copy with `replacement` as the text of `target`, and every span adjusted to it."""
        growth = len(replacement) - (target.end - target.start)

        def adjust_span(span: Span) -> Span:
            start, end = (offset + growth * (offset >= target.end) for offset in (span.start, span.end))
            return Span(start, end, span.label, tuple(map(adjust_span, span.parts)))

        text = self.text[: target.start] + replacement + self.text[target.end :]
        return Example(text, list(map(adjust_span, self.spans)))

    def detect_language(self) -> Language:
        return resolve_language(detect_language(self.text))

    def split_sentences(self, language: Language) -> Iterator[Example]:
        """Yield the tagger's windows, except those whose boundary falls inside a span."""
        for window in split_windows(self.text, language):
            if not any(span.start < offset < span.end for span in self.spans for offset in (window.start, window.end)):
                yield self.crop(window.start, window.end)


def parse_braces(line: str) -> Example:
    """Parse `at {[n 12] [s Elm St.]}`. A mention's parts may be left unmarked."""
    text = ""
    spans = []
    for index, segment in enumerate(_MENTION.split(line)):
        if index % 2 == 0:
            if "{" in segment or "}" in segment:
                raise ValueError("unbalanced braces")
            text += segment
            continue
        start = len(text)
        parts = []
        prefix, *groups = _PART.split(segment)
        text += prefix
        for letter, name, link in zip(groups[::3], groups[1::3], groups[2::3], strict=True):
            if letter not in PART_LABEL_BY_LETTER:
                raise ValueError(f"unknown part letter {letter!r}; expected one of {', '.join(PART_LABEL_BY_LETTER)}")
            parts.append(Span(len(text), len(text) + len(name), PART_LABEL_BY_LETTER[letter]))
            text += name + link
        if "[" in text[start:] or "]" in text[start:]:
            raise ValueError("malformed part; expected [letter words]")
        spans.append(Span(start, len(text), "mention", tuple(parts)))
    return Example(text, spans)


def parse_spans(text: str, spans: list[dict[str, Any]]) -> Example:
    def parse_span(span: dict[str, Any], start: int, end: int) -> Span:
        if not start <= span["start"] < span["end"] <= end:
            raise ValueError(f"span {span['start']}-{span['end']} is outside the range {start}-{end}")
        parts = tuple(sorted(parse_span(part, span["start"], span["end"]) for part in span.get("parts") or ()))
        if unknown := {part.label for part in parts} - set(PART_LABELS):
            raise ValueError(f"unknown part label {unknown.pop()!r}; expected one of {', '.join(PART_LABELS)}")
        return Span(int(span["start"]), int(span["end"]), span.get("label", "mention"), parts)

    return Example(text, sorted(parse_span(span, 0, len(text)) for span in spans))


def read_lines(path: Path) -> Iterator[str]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig") as lines:
        yield from lines


def read_records(path: Path) -> Iterator[dict[str, Any]]:
    return (json.loads(line) for line in read_lines(path) if line.strip())


def read_examples(path: Path) -> list[Example]:
    """Read a plain or gzipped file. The notation is detected for each line."""
    try:
        lines = list(read_lines(path))
    except (OSError, EOFError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read ({error}). Labelled sentences must be saved as UTF-8.") from error
    examples = []
    for line_number, line in enumerate(map(str.strip, lines), start=1):
        try:
            if re.match(r'\{\s*"', line):
                record = json.loads(line)
                examples.append(parse_spans(record["text"], record["spans"]))
            elif line:
                examples.append(parse_braces(line))
        except KeyError as error:
            raise InputError(f"Line {line_number} of {path} lacks the field {error}.") from error
        except (ValueError, TypeError) as error:
            raise InputError(f"Line {line_number} of {path} is invalid: {error}.") from error
    return examples
