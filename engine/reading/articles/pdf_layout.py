"""Orders the positioned text runs of PDF pages into paragraphs."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from ...languages import build_alternation, get_language, list_language_codes
from ...text.line_wrapping import detect_wrapped_lines, ends_sentence

_MARGIN_FRACTION = 0.15
"""The fraction of a page's height, at the top and at the bottom, that may hold running heads."""
_MIN_RUNNING_HEAD_PAGE_FRACTION = 0.3
_PARAGRAPH_LEADING_RATIO = 1.3
"""Leading of this multiple of the median separates paragraphs."""
_MAX_LEADING_RATIO = 2.4
_FONT_SIZE_CHANGE_RATIO = 1.2
_MIN_CELL_GAP_RATIO = 3
_MIN_COLUMN_LINE_COUNT = 2
_MIN_PROSE_WORD_COUNT = 3
_NUMBER = re.compile(r"\d{1,6}")
_SEPARATORS = "|•·–—"
_HYPHENATED_WORD = re.compile(r"(\w{1,40})-$")
_WORD = re.compile(r"\w+(?:-\w+)*")


@dataclass(eq=False)
class Run:
    """Adjacent words on one line. Coordinates are measured from the top left of the page."""

    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def is_on_same_line(self, other: Run) -> bool:
        return min(self.bottom, other.bottom) - max(self.top, other.top) >= min(self.height, other.height) / 2


@dataclass
class Page:
    runs: list[Run]
    height: float


class _PagePatterns(NamedTuple):
    label: re.Pattern[str]
    total: re.Pattern[str]
    number: re.Pattern[str]


def join_pages(pages: list[Page]) -> tuple[str, list[int]]:
    """Return the text, and the offset of each page in it."""
    repeated_runs, first_runs = _find_running_heads(pages)
    lines: list[str] = []
    first_lines = []
    for page in pages:
        first_lines.append(len(lines))
        body = [run for run in page.runs if run not in repeated_runs]
        page_lines = list(_build_lines(_sort_reading_order(body)))
        # A running head is read once, between paragraphs, so that it splits no sentence that spans two pages.
        if heads := [line for run in page.runs if run in first_runs for line in (run.text, "")]:
            last_break = max((index + 1 for index, line in enumerate(page_lines) if not line), default=0)
            page_lines[last_break:last_break] = heads
        lines += page_lines
    pieces = list(_append_separators(lines))
    offsets = [0]
    for piece in pieces:
        offsets.append(offsets[-1] + len(piece))
    text = "".join(pieces).rstrip()
    return text, [min(offsets[line], len(text)) for line in first_lines]


def _find_running_heads(pages: list[Page]) -> tuple[set[Run], set[Run]]:
    """Return every run that repeats in the page margins, and the first occurrence of each but page numbers."""
    occurrences: dict[tuple[bool, str], dict[int, Run]] = defaultdict(dict)
    for number, page in enumerate(pages):
        for run in page.runs:
            is_head = run.bottom < _MARGIN_FRACTION * page.height
            if is_head or run.top > (1 - _MARGIN_FRACTION) * page.height:
                for key in _list_repeat_keys(run.text, number):
                    occurrences[is_head, key].setdefault(number, run)
    min_page_count = max(2, _MIN_RUNNING_HEAD_PAGE_FRACTION * len(pages))
    series = [list(runs.values()) for runs in occurrences.values()]
    series = [runs for runs in series if len(runs) >= min_page_count or _is_page_number(runs[0])]
    repeated_runs = {run for runs in series for run in runs}
    for page in pages:
        body = [run for run in page.runs if run not in repeated_runs]
        # A run that adjoins the body, or is the page's only text, is body text however often it repeats.
        repeated_runs -= {
            run for run in page.runs if run in repeated_runs and (not body or any(_are_adjacent(run, b) for b in body))
        }
    first_runs = {runs[0] for runs in series if runs[0] in repeated_runs and not _is_page_number(runs[0])}
    # A running head may differ on one page, such as the first, but has the same baseline.
    baselines = {round(run.bottom) for run in repeated_runs}
    if len(repeated_runs) >= len(pages) - 1:
        for page in pages:
            body = [run for run in page.runs if round(run.bottom) not in baselines]
            variants = [run for run in page.runs if round(run.bottom) in baselines and run not in repeated_runs]
            first_runs.update(run for run in variants if body and not any(_are_adjacent(run, other) for other in body))
    return repeated_runs | first_runs, first_runs


def _list_repeat_keys(text: str, page_index: int) -> Iterator[str]:
    """Yield `text`, and variants that are equal between pages if a number in it counts the pages.

    The number must be marked as a page number or set apart: house numbers on consecutive pages also count up.
    """
    yield text
    for number in _NUMBER.finditer(text):
        before, after = text[: number.start()], text[number.end() :]
        is_set_apart = all(
            not side.strip() or side.strip()[end] in _SEPARATORS for side, end in ((before, -1), (after, 0))
        )
        if is_set_apart or _compile_page_patterns().label.search(before) or _compile_page_patterns().total.match(after):
            yield f"{before}<{int(number[0]) - page_index}>{after}"


def _is_page_number(run: Run) -> bool:
    return bool(_compile_page_patterns().number.fullmatch(run.text))


@cache
def _compile_page_patterns() -> _PagePatterns:
    """A PDF's language is not known until its text is extracted, so the patterns cover all languages."""
    languages = [get_language(code) for code in list_language_codes()]
    page, total_separator = (
        build_alternation(word for language in languages for word in language.get_list(key))
        for key in ("page_numbers.labels", "page_numbers.total_words")
    )
    total = rf"\s*(?:{total_separator}|/)\s*\d+"
    patterns = (rf"\b{page}\.?\s*$", rf"{total}\W*$", rf"\W*(?:{page}\.?\s*)?\d{{1,3}}(?:{total})?\W*")
    return _PagePatterns(*(re.compile(pattern, re.IGNORECASE) for pattern in patterns))


def _are_adjacent(one: Run, other: Run) -> bool:
    gap = max(one.top, other.top) - min(one.bottom, other.bottom)
    return gap < one.height / 2 and one.left < other.right and other.left < one.right


def _sort_reading_order(runs: list[Run]) -> list[Run]:
    """Sort columns left to right in each band between spanning lines. Within a column, keep the drawing order."""
    gutter = _find_gutter(runs)
    if gutter is None:
        return runs
    spanning_tops = sorted(run.top for run in runs if run.left < gutter < run.right)
    blocks: dict[tuple[int, bool, bool], list[Run]] = defaultdict(list)
    for run in runs:
        blocks[bisect_left(spanning_tops, run.top), run.left < gutter < run.right, run.left >= gutter].append(run)
    return [run for _, block in sorted(blocks.items()) for run in _sort_reading_order(block)]


def _find_gutter(runs: list[Run]) -> float | None:
    """Return the x that the fewest runs cross and that has prose on both sides. Table cells are not prose."""
    best, min_crossing_count = None, len(runs)
    for gutter in sorted({int(run.left) - 1 for run in runs if _is_prose(run)}):
        left = [run for run in runs if run.right <= gutter]
        right = [run for run in runs if run.left >= gutter]
        crossing_count = len(runs) - len(left) - len(right)
        if crossing_count < min_crossing_count and _are_columns(left, right):
            best, min_crossing_count = gutter, crossing_count
    return best


def _are_columns(left: list[Run], right: list[Run]) -> bool:
    if not all(
        len(side) >= _MIN_COLUMN_LINE_COUNT and 2 * sum(map(_is_prose, side)) > len(side) for side in (left, right)
    ):
        return False
    return max(min(run.top for run in side) for side in (left, right)) < min(
        max(run.bottom for run in side) for side in (left, right)
    )


def _is_prose(run: Run) -> bool:
    return run.text.count(" ") + 1 >= _MIN_PROSE_WORD_COUNT


def _build_lines(runs: list[Run]) -> Iterator[str]:
    """Yield a page's lines, with an empty one after each paragraph."""
    lines: list[Run] = []
    for run in runs:
        if lines and lines[-1].is_on_same_line(run) and run.left >= lines[-1].left:
            # Justified prose has wide spaces too, but a table's cells lie further apart.
            space = "\t" if run.left - lines[-1].right > _MIN_CELL_GAP_RATIO * run.height else " "
            lines[-1] = replace(lines[-1], text=lines[-1].text + space + run.text, right=run.right)
        else:
            lines.append(run)
    steps = [below.bottom - line.bottom for line, below in pairwise(lines)]
    median_step = median([step for step in steps if step > 0] or [0.0])
    for line, below in pairwise(lines):
        yield line.text
        step = below.bottom - line.bottom
        is_spaced = step > min(_PARAGRAPH_LEADING_RATIO * median_step, _MAX_LEADING_RATIO * line.height)
        if ends_sentence(line.text):
            is_last = is_spaced or step < 0 or _differ_in_size(line, below)
        else:
            is_last = (is_spaced or _differ_in_size(line, below)) and not below.text[0].islower()
        if is_last:
            yield ""
    if lines:
        yield lines[-1].text
        if ends_sentence(lines[-1].text) or (len(lines) == 1 and not _is_prose(lines[0])):
            yield ""


def _differ_in_size(one: Run, other: Run) -> bool:
    return max(one.height, other.height) > _FONT_SIZE_CHANGE_RATIO * min(one.height, other.height)


def _append_separators(lines: list[str]) -> Iterator[str]:
    """Yield each line with its separator: a line break, a space, or nothing within a word."""
    vocabulary = {word.lower() for line in lines for word in _WORD.findall(line)}
    for (line, following), wraps in zip(pairwise([*lines, ""]), detect_wrapped_lines(lines), strict=True):
        hyphenated, rest = line.endswith("-") and _HYPHENATED_WORD.search(line), _WORD.match(following)
        if hyphenated and rest:
            yield line if _keeps_hyphen(hyphenated[1], rest[0], vocabulary) else line[:-1]
        else:
            # Lines in narrow columns are too uneven to be judged by their length.
            is_continued = bool(line) and following[:1].islower() and not ends_sentence(line)
            yield line + (" " if wraps or is_continued else "\n")


def _keeps_hyphen(start: str, rest: str, vocabulary: set[str]) -> bool:
    """Return True for Wilkes-Barre and I-95, and False for Phila-delphia."""
    if (start + rest).lower() in vocabulary and start.isalpha():
        return False
    return f"{start}-{rest}".lower() in vocabulary or "-" in rest or not (start.isalpha() and rest[0].islower())
