"""The compiled patterns of latitude and longitude notations in one language."""

from __future__ import annotations

import re
from functools import cache, cached_property

from ..languages import Language, build_alternation, get_language

_MAX_HALF_LENGTH = 50
_SYSTEM_NAMES = r"mgrs|usng|utm|ngr|osgb|grid(?: ref\w*)?|(?:wgs|nad)[ -]?\d\d"
_GAP = r"\s{0,3}"
_END = r"(?![\w°º%]|[.:/]\d)"
_PRIME = "['′’‘´`]"
_SIGN = r"[-+−–]?"
_FRACTION = r"(?:[.,]\d{1,17})?"
_SIXTIETHS = rf"\d{{1,2}}{_FRACTION}"
_PACKED = r"\d{4,10}(?:\.\d{1,6})?"
# Degrees, minutes, and then seconds or thousandths of a minute, with one kind of punctuation between them.
_PUNCTUATED = r"\d{1,3}(?:\.\d\d?\.|-\d\d-|;\d\d;)(?:\d{3,4}|\d\d?(?:[.,]\d{1,6})?)[\"″”]?"
_SPACED = rf"{_SIGN}\d{{1,3}} \d\d?(?: \d\d?(?:\.\d{{1,6}})?|\.\d{{1,6}})"
_DECIMAL_COMMA = rf"{_SIGN}\d{{1,3}},\d{{1,17}}"
_DOTTED = rf"{_SIGN}\d{{1,3}}\.\d\d\.\d\d(?:\.\d{{1,6}})?"

DECIMAL_COMMA_CELL = re.compile(f"({_DECIMAL_COMMA})([;,]?[ \t]{{1,3}}|;|,(?=[-−]))({_DECIMAL_COMMA})")

SEXAGESIMAL_CELLS = [
    re.compile(f"({_SPACED})([;,] {{0,3}})({_SPACED})"),
    re.compile(f"({_DOTTED})([;,]? {{1,3}})({_DOTTED})"),
]


class LatLonGrammar:
    """The `[coordinates]` table of a language, merged with the English one."""

    def __init__(self, language: Language) -> None:
        self._languages = dict.fromkeys([get_language(), language])
        letters, words = (self._merge_synonyms(key) for key in ("hemisphere_letters", "hemisphere_words"))
        self.hemispheres = {word.lower(): letter for word, letter in (words | letters).items()}
        """The English letter for each lower-case hemisphere letter or word."""
        self.axes = dict.fromkeys(self._merge_words("latitude_words"), "lat")
        self.axes |= dict.fromkeys(self._merge_words("longitude_words"), "lon")

        letter = f"[{''.join(letters)}]"
        hemisphere_word = f"(?i:{build_alternation(word for word in words if len(word) > 1)})"
        axis = f"(?i:{build_alternation(self.axes)})"
        # "Â°" is a degree sign in UTF-8 that was read as Windows-1252.
        degree = (
            rf"(?:{_GAP}(?:Â?[°º˚⁰]|{self._build_word_pattern('degree_words')})|[dDo*](?= ?\d\d?(?:\.\d+)? ?{_PRIME}))"
        )
        minute = rf"{_GAP}(?:{_PRIME}|{self._build_word_pattern('minute_words')})"
        second = rf"""{_GAP}(?:["″”“]|{_PRIME}{{2}}|{self._build_word_pattern("second_words")})"""
        marked = rf"\d{{1,3}}{degree},?{_GAP}{_SIXTIETHS}{minute}(?:,?{_GAP}{_SIXTIETHS}{second})?"
        unmarked = rf"\d{{1,3}}(?:{degree}{_GAP}|[ :-])(?:\d{{1,2}}(?:{minute}{_GAP}|[ :-]))?{_SIXTIETHS}(?:{second})?"
        decimal_degrees = rf"\d{{1,3}}{_FRACTION}(?:{degree})?"
        angle = f"(?:{_PUNCTUATED}|{marked}|{unmarked}|{decimal_degrees})"
        label_link = build_alternation(self._merge_words("label_links"))
        label = rf"""{axis}\.?["']?{_GAP}(?:[:=]|{label_link})?{_GAP}["']?"""
        pair_link = self._build_word_pattern("pair_links")
        separator = rf"""["']?\.?{_GAP}(?:[,;/&|]|[–—x\x96-] )?{_GAP}(?:{pair_link}{_GAP})?["']?"""
        suffixed = (
            rf"(?:{label})?{_SIGN}(?:{angle}|{_PACKED}(?:,(?={letter},|{letter}$))?){_GAP}(?:{letter}|{hemisphere_word})"
            rf"(?:\.? {axis}\b(?!{_GAP}[:=]?{_GAP}\d))?"
        )
        prefixed = rf"(?:{label})?(?:{letter}|{hemisphere_word}){_GAP}(?:{_PACKED}|{angle})"
        labeled = rf"{label}{_SIGN}(?:{marked}|{decimal_degrees})"
        decimal_minutes = rf"\d{{1,3}}{degree}{_GAP}\d\d?\.\d{{1,8}}"
        signed = rf"{_SIGN}(?:{marked}|{decimal_minutes}|\d{{1,3}}\.\d{{1,17}}(?:{degree})?)"
        initials = "".join({word[0] + word[0].upper() for word in self.axes}) + "".join(letters)
        start = rf"(?=[\d{initials}+−–-])(?<![\w.$€£¥#+−–-])(?<!\d[,:/])"

        pairs = "|".join(f"({half}){separator}({half})" for half in (suffixed, prefixed, labeled))
        pairs += f"|({prefixed}|{suffixed}){separator}((?=[-−]){signed})"
        self._named_pair_source = f"{start}(?:{pairs}){_END}"
        self.bare_pair = re.compile(rf"{start}({signed})({_GAP}[,;/|]{_GAP}|[ \t]{{1,3}})({signed}){_END}")
        self.degree_mark = re.compile(degree)
        hemisphere = rf"(?:{letter}(?![A-Za-z])|{hemisphere_word}\b)"
        # One hemisphere letter is no trigger, since most are in addresses or in identifiers such as "H5N1".
        second_half = rf"(?=[\s\S]{{1,{_MAX_HALF_LENGTH}}}?(?:(?<![A-Za-z]){hemisphere}|[-−][0-9]))"
        is_prefixed = "|".join(rf"(?<=\b{letter}\s{{{gap_length}}}[0-9])" for gap_length in range(4))
        self.trigger_after_digit = (
            rf"(?:{is_prefixed}){second_half}|(?<![^\W\d][0-9])[0-9]*+(?:"
            rf"""\.[0-9]{{1,17}}+(?:(?:[\s,;/|]{{1,7}}[-+−–]?|[-+])[0-9]|[&!~]|%[0-9])"""
            rf"""|[\s,;/&"']{{1,8}}+(?:{pair_link} )?{axis}(?![a-z])"""
            rf"""|{degree}|["″”,]?{_GAP}{hemisphere}{second_half})"""
        )
        """A pattern that matches after the first digit of some number of every notation."""

        self.cue, self.weak_cue = (
            re.compile(rf"\b{self._merge_patterns(key)}\b[^\d.!?]{{0,25}}$", re.IGNORECASE)
            for key in ("cue_pattern", "weak_cue_pattern")
        )
        lat_word, lon_word = (
            build_alternation(self._merge_words(f"{name}_words")) for name in ("latitude", "longitude")
        )
        self.longitude_first_cue = re.compile(
            rf"\b{lon_word}\.?[ /,-]{{1,3}}{lat_word}\b[^\d.!?]{{0,25}}$", re.IGNORECASE
        )
        self.unit_after = re.compile(rf"\s?(?:ft\b|{self._merge_patterns('measurement_unit_pattern')})")
        self.measurement_before = re.compile(
            rf"(?:[$€£¥] ?|\b{self._merge_patterns('measurement_cue_pattern')}\b[^\d.!?]{{0,25}}"
            r"(?:\d+\.\d+[^\d.!?]{1,6})*)$",
            re.IGNORECASE,
        )
        self.measurement_after = re.compile(
            rf"[ \t]*[,/]?[ \t]*[-−]?\d+\.\d|,? {build_alternation(self._merge_words('list_conjunctions'))}"
            r" [-−]?\d+\.\d+(?!\d|, ?[-−]?\d+\.\d)"
            r"|\s?(?:%|€|[kcmµn]?[mgl]\b|m?s\b|[kM]?Hz|[CFV]\b|USD|EUR|GBP"
            rf"|{self._merge_patterns('measurement_unit_pattern')})"
        )

    @cached_property
    def named_pair(self) -> re.Pattern[str]:
        # This takes most of the grammar's compilation time, and most texts have no trigger.
        return re.compile(self._named_pair_source)

    @cached_property
    def label(self) -> re.Pattern[str]:
        """The words that label coordinates. Some are also names of places, as "GPS" is of an airport."""
        cues = "|".join(map(self._merge_patterns, ("cue_pattern", "weak_cue_pattern")))
        return re.compile(rf"\b(?:{cues}|{build_alternation(self.axes)}|{_SYSTEM_NAMES})\b", re.IGNORECASE)

    def _merge_words(self, key: str) -> list[str]:
        return [word for language in self._languages for word in language.get_list(f"coordinates.{key}")]

    def _merge_synonyms(self, key: str) -> dict[str, str]:
        maps = [language.get_synonyms(f"coordinates.{key}") for language in self._languages]
        return {word: canonical for synonyms in maps for word, canonical in synonyms.items()}

    def _merge_patterns(self, key: str) -> str:
        return f"(?:{'|'.join(language.get_pattern(f'coordinates.{key}') for language in self._languages)})"

    def _build_word_pattern(self, key: str) -> str:
        return f"(?i:{build_alternation(self._merge_words(key))})"


get_lat_lon_grammar = cache(LatLonGrammar)
