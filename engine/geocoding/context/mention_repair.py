"""Corrects the tagger's mentions where the gazetteer shows that a well-known place was missed or joined to another."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from ...core.records import Mention, Part
from ...languages import Language
from ...text.normalization import normalize_cached
from ...text.sentences import find_enclosing_sentence
from ..candidates.generator import CandidateGenerator
from ..candidates.hierarchy import DIVISION_TYPES
from ..candidates.toponyms import ToponymParser
from .lexical_cues import split_camel_case
from .windows import MAX_SHORT_TEXT_LENGTH

_INFORMAL_NAME = re.compile(r"(?<=#)[^\W\d_]{4,30}\b|\b[A-Z][a-z]{4,20}s\b(?= [a-z])")
_JOINED_PAIR = re.compile(r"([A-Z][^-–/]{2,40})[-–/]([A-Z][^-–/]{2,40})")
_MIN_PROMINENCE = 4
_MAX_LEG_GAP = len(", and ")
_INFORMAL_CONFIDENCE = 0.85


class MentionRepairer:
    def __init__(self, generator: CandidateGenerator, parser: ToponymParser, common_words: frozenset[str]) -> None:
        self._generator, self._parser, self._common_words = generator, parser, common_words

    def repair_mentions(self, mentions: Sequence[Mention], text: str, language: Language) -> list[Mention]:
        # An offset alone is the first leg of the next mention's, which `attach_offsets` adds to that mention.
        repaired = [
            item
            for mention, following in zip_longest(mentions, mentions[1:])
            if not (following and following.start - mention.end <= _MAX_LEG_GAP and _is_bare_offset(mention))
            for item in self._split_pair(mention) or self._split_list(mention)
        ]
        if len(text) < MAX_SHORT_TEXT_LENGTH and (
            informal := list(self._find_informal_names(mentions, text, language))
        ):
            return sorted(repaired + informal, key=lambda mention: mention.start)
        return repaired

    def _split_pair(self, mention: Mention) -> list[Mention]:
        """Split "Amsterdam-London": two known names that are neither one name nor a town and its district."""
        pair = _JOINED_PAIR.fullmatch(mention.text) if mention.kind == "area" and len(mention.parts) == 1 else None
        if not pair or self._parser.parse_names((normalize_cached(mention.text),)).candidates:
            return []
        names = list(map(normalize_cached, pair.groups()))
        matches = (self._generator.find_exact_matches(name) for name in names)
        if not (
            self._common_words.isdisjoint(names) and all(any(not item.is_code for item in group) for group in matches)
        ):
            return []
        parts = [
            Part("area", mention.start + pair.start(index), mention.start + pair.end(index), pair[index])
            for index in (1, 2)
        ]
        return _split_parts(mention, parts)

    def _split_list(self, mention: Mention) -> list[Mention]:
        """Split "Paris, London" and "Ohio, Texas, Utah": peers of which none contains another."""
        parts = mention.parts
        if len(parts) < 2 or any(part.label != "area" for part in parts):
            return [mention]
        names = tuple(normalize_cached(part.text) for part in parts)
        entries = [
            [item.entry for item in self._generator.find_exact_matches(name) if not item.is_code] for name in names
        ]
        are_divisions = all(any(entry.place_type in DIVISION_TYPES for entry in group) for group in entries)
        is_city = [
            any(entry.place_type == "town" and entry.prominence >= _MIN_PROMINENCE for entry in group)
            for group in entries
        ]
        # A city that is also a province is no peer of a state: "Tokyo, Kansas".
        are_peers = all(is_city) if is_city[0] else are_divisions
        if not are_peers or self._parser.parse_names(names).is_qualified:
            return [mention]
        return _split_parts(mention, parts)

    def _find_informal_names(self, mentions: Sequence[Mention], text: str, language: Language) -> Iterator[Mention]:
        """Yield the well-known places, outside `mentions`, in hashtags and in possessives without an apostrophe."""
        starts = [mention.start for mention in mentions]
        for match in _INFORMAL_NAME.finditer(text):
            start, end = match.span()
            index = bisect_right(starts, end - 1)
            is_hashtag = text[start - 1 : start] == "#"
            name = normalize_cached(split_camel_case(match[0]) if is_hashtag else match[0])
            if (index and mentions[index - 1].end > start) or not self._common_words.isdisjoint((name, name[:-1])):
                continue
            known = [item for item in self._generator.find_candidates(name) if item.entry.prominence >= _MIN_PROMINENCE]
            if any(is_hashtag or (item.match_type == "variant" and item.entry.label == "area") for item in known):
                parts, sentence = (
                    [Part("area", start, end, match[0])],
                    find_enclosing_sentence(text, start, end, language),
                )
                yield Mention(start, end, match[0], parts, "area", _INFORMAL_CONFIDENCE, *sentence)


def _split_parts(mention: Mention, parts: list[Part]) -> list[Mention]:
    return [replace(mention, start=part.start, end=part.end, text=part.text, parts=[part]) for part in parts]


def _is_bare_offset(mention: Mention) -> bool:
    return bool(mention.parts) and all(part.label == "offset" for part in mention.parts)
