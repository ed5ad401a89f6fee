"""Identifies the language of a document, and finds passages in languages that have no language file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from ..languages import DEFAULT_LANGUAGE_CODE, list_language_codes, list_languages

_DOCUMENT_SAMPLE_COUNT = 3
_SAMPLE_LENGTH = 300
_MIN_PASSAGE_LENGTH = 60
_MAX_PASSAGE_COUNT = 200
_DEFAULT_LANGUAGE_PRIOR = 3
"""A very short text is mostly names, which are weak evidence of its language."""
_MIN_UNSUPPORTED_ODDS = 8
"""How many times more probable than any supported language another must be. Many resemble one, as Galician does."""
_MIN_UNSUPPORTED_PROBABILITY = 0.25
_MIN_COMMON_WORD_COUNT = 3
_MIN_COMMON_WORD_FRACTION = 0.2
_MAX_SHORT_WORD_LENGTH = 3
_UNKNOWN_SHORT_WORD_PENALTY = 2
_MIN_COMMON_WORD_MARGIN = 2
_MIN_NON_NAME_WORD_COUNT = 3
_MAX_NAME_WORD_COUNT = 6
_MAX_GLOSS_FRACTION = 0.2
_NO_LANGUAGE_CODE = "zxx"

_NON_PROSE = re.compile(r"https?://\S+|[@#]\w+")
_WORD = re.compile(r"[^\W\d_]+")
_LATIN_NAME = re.compile(r"(?<!\w)[A-ZÀ-ÖØ-Þ][a-zß-ɏ][\w'’-]*")
_NON_LATIN_WORD = re.compile(r"[^\W\d_a-zA-ZÀ-ɏḀ-ỿ]+")
_ASCII_LETTER = re.compile("[A-Za-z]")
_PASSAGE = re.compile(rf"\S.{{{_MIN_PASSAGE_LENGTH},}}")


def detect_language(text: str) -> str:
    """Return the ISO 639 code of the language of `text`, supported or not, or "" if `text` has no words."""
    # Spaced samples outvote a quotation, and skip the banner or byline at the start.
    step = len(text) // (_DOCUMENT_SAMPLE_COUNT + 1)
    if step > _SAMPLE_LENGTH:
        starts = range(step, step * (_DOCUMENT_SAMPLE_COUNT + 1), step)
        text = " ".join(text[start : start + _SAMPLE_LENGTH] for start in starts)
    return _classify_sample(text, DEFAULT_LANGUAGE_CODE)


def detect_main_language(texts: Sequence[str]) -> str:
    """Return the most frequent language code in an even sample of `texts`."""
    counts = Counter(filter(None, map(detect_language, texts[:: len(texts) // _MAX_PASSAGE_COUNT + 1])))
    return max(counts, key=counts.__getitem__, default="")


def find_unsupported_passage(text: str, language_code: str) -> tuple[int, str] | None:
    """Return the offset and the language code of the first paragraph in an unsupported language, if there is one.

    `language_code` is the supported language of `text`. Of a very long text, an even sample of paragraphs is checked.
    """
    spans = [passage.span() for passage in _PASSAGE.finditer(text)] if "\n" in text else []
    for start, end in spans[:: len(spans) // _MAX_PASSAGE_COUNT + 1]:
        code = _classify_sample(text[start : min(end, start + _SAMPLE_LENGTH)], language_code)
        if code and code not in list_language_codes():
            return start, code
    return None


def _classify_sample(sample: str, expected_code: str) -> str:
    sample = _NON_PROSE.sub(" ", sample)
    words = _WORD.findall(sample)
    if not words:
        return ""
    # The identifier takes ten times as long.
    if code := _match_common_words(words, expected_code):
        return code
    # A few words in another script are a gloss or a symbol: "Argun (Russian: Аргун) is a town".
    sample_without_glosses, gloss_count = _NON_LATIN_WORD.subn(" ", sample)
    if gloss_count < _MAX_GLOSS_FRACTION * len(words):
        sample = sample_without_glosses
    # A name is weak evidence of the language around it: "Fire near Café de la Paix".
    sample_without_names = _LATIN_NAME.sub(" ", sample)
    if len(_WORD.findall(sample_without_names)) >= _MIN_NON_NAME_WORD_COUNT:
        sample = sample_without_names
    elif len(words) <= _MAX_NAME_WORD_COUNT and not _WORD.search(sample_without_names):
        return expected_code
    # Most texts need neither the identifier nor numpy.
    from .language_identifier import load_identifier

    probabilities = dict(load_identifier().rank(sample))
    del probabilities[_NO_LANGUAGE_CODE]
    scores = {code: probabilities.get(code, 0.0) for code in list_language_codes()}
    scores[expected_code] *= _DEFAULT_LANGUAGE_PRIOR
    best_code, best_probability = next(iter(probabilities.items()))
    is_confident = best_probability >= _MIN_UNSUPPORTED_PROBABILITY or not _ASCII_LETTER.search(sample)
    if is_confident and best_probability >= _MIN_UNSUPPORTED_ODDS * max(scores.values()):
        return best_code
    return max(scores, key=scores.__getitem__)


def _match_common_words(words: list[str], expected_code: str) -> str:
    """Return the code of the one supported language whose common words clearly account for `words`, or ""."""
    # Capitalized words may be names: "Los Angeles", "La Paz".
    distinct_words = set(filter(str.islower, words))
    common_words_by_code = _load_common_words()
    counts = {code: len(distinct_words & common_words) for code, common_words in common_words_by_code.items()}
    counts[expected_code] += 1
    *_, second_code, code = sorted(counts, key=counts.__getitem__)
    if counts[code] < max(_MIN_COMMON_WORD_COUNT, _MIN_COMMON_WORD_FRACTION * len(distinct_words)):
        return ""
    # A related language, as Catalan is to Spanish, shares many common words but has other short ones.
    unknown_count = sum(len(word) <= _MAX_SHORT_WORD_LENGTH for word in distinct_words - common_words_by_code[code])
    margin = counts[code] - counts[second_code] - _UNKNOWN_SHORT_WORD_PENALTY * unknown_count
    return code if margin >= _MIN_COMMON_WORD_MARGIN else ""


@cache
def _load_common_words() -> dict[str, frozenset[str]]:
    return {language.code: language.get_words("language.common_words") for language in list_languages()}
