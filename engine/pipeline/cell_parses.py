"""The ways to parse a text that is one location, with and without the notes that people add to it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from ..addresses.address_locale import AddressLocale
from ..addresses.address_parser import MAX_CELL_LENGTH, parse_location, parse_names
from ..core.records import Document, Kind, Mention, Part, PartLabel
from ..geocoding.geocoder import Geocoder
from ..geocoding.offsets.offset_scanner import attach_offsets, find_offset_spans, has_offset_unit
from ..languages import list_languages, resolve_language
from ..text.sentences import find_enclosing_sentence

# A telephone number, the ".0" that a spreadsheet adds to a number, an e-mail address or a link.
_NOISE = re.compile(
    r"(?<![\w-])(?:\+?[0-9]{1,3}[ .-])?\(?[0-9]{3}[).-] ?[0-9]{3}[ .-][0-9]{4}\b|\+[0-9][0-9 ()./-]{8,}[0-9]"
    r"|(?<=[0-9])\.0(?![\w.])(?! ?(?:mi|km)\b)"
    r"|\S+@\S+\.[a-z]{2,}\b|https?://\S+"
)
_NOISE_TRIGGER = re.compile(r"[+@:]|\.0|[0-9][ .-][0-9]{4}")
_WORD = re.compile(r"[^\W\d]{2}")
# The period in the Brazilian postcode "90.010-150" and the one in "19104.0" are no decimal points.
_QUANTITY_MARK = re.compile(r"""[0-9](?:[:/][0-9]|\.(?!0$|[0-9]{3}-[0-9]{3}$)[0-9]|[°º%'"′″])|[$€£]""")
# "12 ELM 19104" is an address.
_DATE_OR_GRID_REFERENCE = re.compile(r"[0-9]{1,2} ?[A-Z]{3} ?(?![0-9]{5}$)[0-9][0-9\s]+")
_NAME_SEPARATOR = re.compile(r"[:|>\n\t]|(?<![0-9])/|(?<= )[-–—](?= )")
_NOTE_CLAUSE = re.compile(r"\([^()]*\)?|\[[^\[\]]*\]?|(?:[,;]| [-–—] )[^,;()]*")
_LEADING_NOTE = re.compile(r"\D+(?<=[\s:])(?=[0-9]+[A-Za-z]? )")
_MISSING_SPACE = re.compile(r"(?<=[a-z.])(?=[A-Z][a-z]{2})")
# The grammar depends on the value of a digit only in "1/2", ".0" and "00".
_MASKABLE_DIGIT = re.compile(r"[0-9](?<!/[0-9])(?<![.0]0)(?!/|(?<=0)0)")
_TEMPLATE_CACHE_SIZE = 32_768


class CleanText(NamedTuple):
    """A cell after cleaning, which masks characters with spaces and may insert spaces."""

    original: str
    text: str
    insertions: tuple[int, ...] = ()
    """The offsets in `original` before which a space was inserted."""

    def restore_mention(self, mention: Mention) -> Mention:
        """Return a mention of `text` with the offsets of `original`. Its words are a location by the user's word."""
        if self.text == self.original:
            mention.confidence = 1.0
            return mention

        def restore(offset: int) -> int:
            return offset - sum(inserted + index < offset for index, inserted in enumerate(self.insertions))

        parts = [Part(part.label, restore(part.start), restore(part.end), part.text) for part in mention.parts]
        start, end = restore(mention.start), restore(mention.end)
        return Mention(start, end, self.original[start:end], parts, mention.kind, 1.0, 0, len(self.original))


class CellParser:
    def __init__(self, text: str, language_code: str, locale: AddressLocale) -> None:
        language = resolve_language(language_code)
        is_too_long = len(text) > MAX_CELL_LENGTH
        self._offset_spans: list[tuple[int, int]] = []
        if not is_too_long and has_offset_unit(text):
            for other in [language] if language_code else [language, *list_languages()]:
                if spans := list(find_offset_spans(text, 0, len(text), other)):
                    self._offset_spans, language = spans, other
                    break
        self._language, self._locale = language, locale
        masked = _NOISE.sub(_mask, text) if not is_too_long and _NOISE_TRIGGER.search(text) else text
        anchor = language.get_alternation("offsets.anchor_words") if self._offset_spans else ""
        for start, end in self._offset_spans:
            link = re.match(rf"(?:\s+{anchor}\b)*", masked[end:], re.IGNORECASE)
            end += link.end() if link else 0
            masked = masked[:start] + ",".ljust(end - start) + masked[end:]
        self._clean = CleanText(text, masked)

    def parse_address(self) -> Mention | None:
        """Return the address, block, intersection, segment or street."""
        mention = parse_location(self._clean.text, self._locale)
        return mention and self._finish(mention, self._clean)

    def parse_names(self) -> list[Mention]:
        """Return the parses as names: first as areas, then with a venue."""
        clean = self._clean._replace(text=_NAME_SEPARATOR.sub(",", self._clean.text))
        mentions = sorted(parse_names(clean.text, self._locale), key=lambda mention: mention.kind == "venue")
        return [self._finish(mention, clean) for mention in mentions]

    def parse_without_notes(self, is_place_name: Callable[[str], bool]) -> Iterator[Mention]:
        """Yield the addresses that remain without the text that is neither address nor place name."""
        original, text, _ = self._clean

        def mask_note(match: re.Match[str]) -> str:
            words = match[0].lstrip(",;([-–— ").rstrip(")] ")
            # A capitalized name after a comma may be a town that no gazetteer has.
            may_be_town = match[0][0] in ",;" and (not words.islower() or text.islower())
            return match[0] if may_be_town or is_place_name(words) else _mask(match)

        variants = [CleanText(original, _NOTE_CLAUSE.sub(mask_note, text))]
        if (note := _LEADING_NOTE.match(text)) and ("/" in note[0] or not is_place_name(note[0])):
            variants.append(CleanText(original, _mask(note) + variants[0].text[note.end() :]))
        if insertions := tuple(match.start() for match in _MISSING_SPACE.finditer(text)):
            variants.append(CleanText(original, _MISSING_SPACE.sub(" ", text), insertions))
        for clean in variants:
            if clean.text != text and (mention := parse_location(clean.text, self._locale)):
                yield self._finish(mention, clean)

    def _finish(self, mention: Mention, clean: CleanText) -> Mention:
        mention = clean.restore_mention(mention)
        return attach_offsets([mention], clean.original, self._language)[0] if self._offset_spans else mention


def parse_cell_address(text: str, language_code: str, locale: AddressLocale) -> Mention | None:
    """Return `CellParser.parse_address`. Cells that differ only in their digits, as on one street, share one parse."""
    if len(text) > MAX_CELL_LENGTH:
        return None
    template = _parse_template(_MASKABLE_DIGIT.sub("1", text), language_code, locale)
    if template is None:
        return None
    kind, start, end, spans = template
    parts = [Part(label, left, right, text[left:right]) for label, left, right in spans]
    return Mention(start, end, text[start:end], parts, kind, 1.0, 0, len(text))


@lru_cache(_TEMPLATE_CACHE_SIZE)
def _parse_template(
    text: str, language_code: str, locale: AddressLocale
) -> tuple[Kind, int, int, tuple[tuple[PartLabel, int, int], ...]] | None:
    """Return the kind, start, end and labeled spans of the address in `text`."""
    mention = CellParser(text, language_code, locale).parse_address()
    if mention is None:
        return None
    return mention.kind, mention.start, mention.end, tuple((part.label, part.start, part.end) for part in mention.parts)


def is_numeric_value(text: str) -> bool:
    """Return whether `text` is a quantity, a date or invalid coordinates, whose digits must not match a postcode."""
    return bool(_DATE_OR_GRID_REFERENCE.fullmatch(text) if _WORD.search(text) else _QUANTITY_MARK.search(text.strip()))


def parse_span(document: Document, start: int, end: int, geocoder: Geocoder) -> Mention:
    """Return a span of `document` as a mention with parts: a known place name, else an address, else a venue."""
    text, language = document.text, resolve_language(document.language)
    name = text[start:end]
    parser = CellParser(name, document.language, geocoder.get_address_locale(document))
    mention = Mention(0, len(name), name, [Part("area", 0, len(name), name)], "area", 1.0, 0, len(name))
    if not geocoder.is_place_name(name):
        parses = parser.parse_names()
        is_area = parses and (len(parses[0].parts) > 1 or parses[0].kind == "postcode" or " " not in name)
        mention = parser.parse_address() or (parses[0 if is_area else -1] if parses else mention)
    parts = [replace(part, start=start + part.start, end=start + part.end) for part in mention.parts]
    return Mention(start, end, name, parts, mention.kind, 1.0, *find_enclosing_sentence(text, start, end, language))


def _mask(match: re.Match[str]) -> str:
    return " " * len(match[0])
