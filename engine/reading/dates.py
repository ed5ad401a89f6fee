"""Parses dates, written in any supported language, into ISO 8601."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from typing import NamedTuple

from ..languages import build_alternation, get_language, list_language_codes, list_languages
from ..text.language_detection import detect_language

_DAY_AND_MONTH = re.compile(r"(?<![\d/.-])(\d{1,2})[/.-](\d{1,2})[/.-]\d{2}")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_CLOCK_TIME = re.compile(r"(?<!\S)([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]{1,6})?))?(?![\d:.,])")
_NOON_HOUR = 12
_MAX_DATE_LENGTH = 80
_MONTH_COUNT = 12
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = range(20_000, 80_000)
_UNIX_SECONDS = range(10**8, 10**10)
_UNIX_MILLISECONDS = range(10**11, 10**13)


class DateMatch(NamedTuple):
    """A complete date inside a text."""

    start: int
    end: int
    value: datetime
    swapped_value: datetime | None
    """For 01/02/2024, `value` has the day first and this has the month first."""

    def resolve(self, day_first: bool | None) -> datetime | None:
        if self.swapped_value is None or day_first:
            return self.value
        return None if day_first is None else self.swapped_value


def detect_day_first(value: object) -> bool | None:
    """Return whether `value` has the day before the month, or None if it does not show that."""
    match = _DAY_AND_MONTH.search(value) if isinstance(value, str) else None
    if match is None or max(int(match[1]), int(match[2])) <= _MONTH_COUNT:
        return None
    return int(match[1]) > _MONTH_COUNT


def is_ambiguous_date(value: object) -> bool:
    """Return whether `value` is like 01/02/2024."""
    match = _DAY_AND_MONTH.search(value) if isinstance(value, str) else None
    return match is not None and int(match[1]) != int(match[2]) and detect_day_first(value) is None


def is_day_first_language(language_code: str, text: str) -> bool:
    """Return whether the language, which is detected from `text` if `language_code` is empty, puts the day first."""
    code = language_code or detect_language(text)
    return code in list_language_codes() and get_language(code).get_value("dates.is_day_first")


@lru_cache(maxsize=4096)
def parse_iso_date(value: object, day_first: bool | None = None) -> str | None:
    """Return the date, with its time if it has one, or None if `value` is ambiguous, incomplete or not a date."""
    text = "" if value is None else str(value).strip()
    if not text or len(text) > _MAX_DATE_LENGTH or (day_first is None and is_ambiguous_date(text)):
        return None
    moment = None
    with suppress(ValueError, OverflowError):
        moment = _parse_number(text) or _parse_with_libraries(text, bool(day_first))
    if moment is None and len(matches := list(find_dates(text))) == 1:
        moment = matches[0].resolve(day_first)
    return format_iso_date(moment) if moment else None


def format_iso_date(moment: datetime) -> str:
    if moment.tzinfo is None and moment.time() == datetime.min.time():
        return moment.date().isoformat()
    return moment.isoformat(timespec="seconds")


def find_dates(text: str) -> Iterator[DateMatch]:
    """Yield each valid date with a day, a month and a four-digit year, and with its time if one follows."""
    # The full pattern is slow to compile and to match.
    if not _YEAR.search(text):
        return
    pattern, month_numbers = _compile_date_pattern()
    for match in pattern.finditer(text):
        fields = {name.rstrip("_"): value for name, value in match.groupdict().items() if value}
        year, day = int(fields["year"]), int(fields["day"])
        month = int(fields["month"]) if fields["month"].isdigit() else month_numbers.get(fields["month"].lower(), 0)
        hour, minute = int(fields.get("hour", 0)), int(fields.get("minute", 0))
        if meridiem := fields.get("meridiem"):
            hour = hour % 12 + (12 if meridiem.lower() == "p" else 0)
        interpretations = []
        for month_and_day in dict.fromkeys([(month, day), (day, month)] if match["month_"] else [(month, day)]):
            with suppress(ValueError):
                interpretations.append(datetime(year, *month_and_day, hour, minute))
        if interpretations:
            yield DateMatch(*match.span(), interpretations[0], interpretations[1] if len(interpretations) > 1 else None)


@cache
def _compile_date_pattern() -> tuple[re.Pattern[str], dict[str, int]]:
    """Return a pattern for all languages, whose month names do not conflict, and the number of each month name."""
    languages = list_languages()
    month_numbers = {
        name: number
        for language in languages
        for number, names in enumerate(language.get_value("dates.months").split(","), start=1)
        for name in names.split()
    }
    month = build_alternation(month_numbers)
    suffix, link = (
        build_alternation(word for language in languages for word in language.get_list(key))
        for key in ("dates.day_suffixes", "dates.linking_words")
    )
    gap, year = rf"(?:\.?,?[\s/-]+(?:{link}\s+)?|\.)?", _YEAR.pattern
    # Group names must be distinct, so each form appends another underscore.
    forms = (
        rf"(?P<year>{year})(?P<separator>[-/. ]?)(?P<month>\d\d)(?P=separator)(?P<day>\d\d)",
        rf"(?P<day_>\d\d?)(?P<separator_>[-/.])(?P<month_>\d\d?)(?P=separator_)(?P<year_>{year})",
        rf"(?P<day__>\d\d?){suffix}?{gap}(?P<month__>{month}){gap}(?P<year__>{year})",
        rf"(?P<month___>{month}){gap}(?P<day___>\d\d?){suffix}?(?!\d){gap}(?P<year___>{year})",
    )
    time = r"(?:T|,?\s+(?:\S{1,3}\s+){0,2})(?P<hour>[01]?\d|2[0-3])[:h](?P<minute>[0-5]\d)(?::\d\d)?"
    meridiem = r"\s*(?P<meridiem>[ap])\.?m\b\.?"
    return re.compile(rf"(?<!\w)(?:{'|'.join(forms)})(?!\d)(?:{time}(?:{meridiem})?)?", re.IGNORECASE), month_numbers


def _parse_number(text: str) -> datetime | None:
    if not _NUMBER.fullmatch(text):
        return None
    number = float(text)
    if int(number) in _SPREADSHEET_DAYS:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(timedelta(days=number).total_seconds()))
    if int(number) in _UNIX_SECONDS:
        return datetime.fromtimestamp(number, UTC)
    if int(number) in _UNIX_MILLISECONDS:
        return datetime.fromtimestamp(number / 1000, UTC)
    return None


def _parse_with_libraries(text: str, day_first: bool) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    matches = list(_CLOCK_TIME.finditer(text))
    if len(matches) != 1:
        return _parse_with_dateutil(text, day_first)
    # dateutil takes longer for a timestamp than geocoding its row does, so the times of one day share cached results.
    # AM and PM shift 0, 1 to 11, 12 and 13 to 23 differently, so each range of hours has its own base.
    [match] = matches
    hour, minute, seconds = int(match[1]), int(match[2]), float(match[3] or 0)
    base_hour = hour // _NOON_HOUR * _NOON_HOUR + bool(hour % _NOON_HOUR)
    moment = _parse_with_dateutil(f"{text[: match.start()]}{base_hour:02}:00:00{text[match.end() :]}", day_first)
    return moment and moment + timedelta(hours=hour - base_hour, minutes=minute, seconds=seconds)


@lru_cache(maxsize=1 << 14)
def _parse_with_dateutil(text: str, day_first: bool) -> datetime | None:
    from dateutil.parser import parse

    day_first = day_first and bool(_DAY_AND_MONTH.search(text))
    # dateutil takes missing fields from a default, so two different defaults reveal an incomplete date.
    with warnings.catch_warnings(), suppress(ValueError, OverflowError):
        warnings.simplefilter("ignore")
        defaults = datetime(2000, 1, 1), datetime(2004, 3, 3)
        first, second = (parse(text, dayfirst=day_first, default=default) for default in defaults)
        return first if first == second else None
    return None
