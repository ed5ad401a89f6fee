"""Finds offsets by rule, and joins each to the mention that it is measured from.

The tagger marks common offsets. This also covers several legs, travel times and an offset after its anchor.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from ...core.records import Mention, Part
from ...languages import Language, build_alternation, list_languages
from ...text.normalization import fold_text
from .offset_parser import OffsetVocabulary, load_vocabulary

_MAX_GAP_LENGTH = 16
_MAX_LOOK_BEHIND = 40
_SEPARATOR = re.compile(r"\s*[,;(]\s*")
_UNACCENTED_LETTERS = {code: fold_text(chr(code)) for code in range(0xC0, 0x100) if len(fold_text(chr(code))) == 1}
_WORD = re.compile(r"\w+")


def _list_units(language: Language) -> list[str]:
    # "600 block N 53rd St" is an address.
    return [word for word in load_vocabulary(language).units if word != "block"]


@cache
def _compile_patterns(language: Language) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Return the patterns of a unit that a direction follows, and of a sequence of legs."""
    vocabulary = load_vocabulary(language)
    unit = build_alternation(_list_units(language))
    direction = vocabulary.direction.pattern
    word = build_alternation([*vocabulary.amounts, *vocabulary.factors, *vocabulary.fractions])
    filler = build_alternation(vocabulary.filler_words | vocabulary.walking_words)
    link = build_alternation(vocabulary.sum_words | vocabulary.range_words)
    amount = rf"(?:[0-9]{{1,6}}(?:[.,/][0-9]{{1,3}})?|[½¼¾]|{word}\b)"
    amounts = rf"{amount}(?:[ -](?:(?:{link}|{filler}) ){{0,2}}{amount}){{0,3}}"
    bearing = rf"{direction}(?:[ -]?{direction}){{0,2}}\b(?![-'’])"
    tail = rf"{unit}(?:\.|['’]s?)? (?:(?:{filler}|{link})[ '’]){{0,3}}{bearing}"
    leg = rf"{amounts} ?(?:{filler} ){{0,2}}{tail}"
    return (
        re.compile(rf"(?<![^\W\d]){tail}", re.IGNORECASE),
        re.compile(rf"(?<![\w.]){leg}(?:(?:,|,? {link})? {leg}){{0,3}}", re.IGNORECASE),
    )


@cache
def _compile_any_unit() -> re.Pattern[str]:
    units = build_alternation(unit for language in list_languages() for unit in _list_units(language))
    return re.compile(rf"[ 0-9½¼¾]{units}\b\W+\w")


def has_offset_unit(text: str) -> bool:
    """Return whether `text` has a unit of distance or time in any language, which is much faster than a scan."""
    text = text.lower()
    return bool(_compile_any_unit().search(text if text.isascii() else text.translate(_UNACCENTED_LETTERS)))


def find_offset_spans(text: str, start: int, end: int, language: Language) -> Iterator[tuple[int, int]]:
    """Yield the span of each offset with a direction in `text[start:end]`."""
    tail, legs = _compile_patterns(language)
    # The margins let the patterns see the adjacent characters.
    shift = max(0, start - 1)
    folded = text[shift : end + 1]
    folded = folded if folded.isascii() else folded.translate(_UNACCENTED_LETTERS)
    position = start - shift
    while match := tail.search(folded, position):
        offset = legs.search(folded, max(position, match.start() - _MAX_LOOK_BEHIND))
        is_found = offset is not None and offset.start() < match.end() and shift + offset.end() <= end
        if offset and is_found:
            yield shift + offset.start(), shift + offset.end()
        position = offset.end() if offset and is_found else match.end()


def attach_offsets(mentions: Sequence[Mention], text: str, language: Language) -> list[Mention]:
    """Return `mentions`, each extended over an offset that is inside it, leads up to it or directly follows it."""
    vocabulary = load_vocabulary(language)
    attached: list[Mention] = []
    for index, mention in enumerate(mentions):
        start = max(attached[-1].end if attached else 0, mention.start - 2 * _MAX_LOOK_BEHIND)
        limit = mentions[index + 1].start if index + 1 < len(mentions) else len(text)
        end = max(mention.end, min(limit, mention.end + _MAX_LOOK_BEHIND))
        spans = find_offset_spans(text, start, end, language) if has_offset_unit(text[start:end]) else ()
        span = next((span for span in spans if _is_anchor(mention, span, text, vocabulary)), None)
        attached.append(_extend_mention(mention, span, text) if span else mention)
    return attached


def _is_anchor(mention: Mention, span: tuple[int, int], text: str, vocabulary: OffsetVocabulary) -> bool:
    start, end = span
    if end <= mention.start:
        words = set(_WORD.findall(fold_text(text[end : mention.start])))
        is_linked = words <= vocabulary.anchor_words | vocabulary.filler_words and "," not in text[end : mention.start]
        return mention.start - end <= _MAX_GAP_LENGTH and is_linked
    if start >= mention.end:
        # An offset that goes on to "of" has another anchor.
        return bool(_SEPARATOR.fullmatch(text, mention.end, start)) and not text[end : end + 2].strip().isalpha()
    # In "8 Mile N Road" the words are part of a name.
    return not any(part.label != "offset" and part.start < end < part.end for part in mention.parts)


def _extend_mention(mention: Mention, span: tuple[int, int], text: str) -> Mention:
    parts = mention.parts or [Part("area", mention.start, mention.end, mention.text)]
    names = [part for part in parts if part.label != "offset" and (part.end <= span[0] or part.start >= span[1])]
    if not names or any(part.label == "offset" and part.start <= span[0] and span[1] <= part.end for part in parts):
        return mention
    parts = sorted([*names, Part("offset", *span, text[slice(*span)])], key=lambda part: part.start)
    start, end = min(mention.start, span[0]), max(mention.end, span[1])
    return replace(
        mention,
        start=start,
        end=end,
        text=text[start:end],
        parts=parts,
        kind="offset",
        sentence_start=min(start, mention.sentence_start),
        sentence_end=max(end, mention.sentence_end),
    )
