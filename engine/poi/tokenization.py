"""Hashes stemmed tokens and their n-grams to 64-bit keys, so that every later step is an array operation.

The keys are stored in PoI models: a change to a key needs a new model format version.
"""

from __future__ import annotations

import hashlib
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import Stemmer

from ..core.threads import map_in_threads
from ..languages import Language
from ..text.normalization import strip_accents
from .sparse_ops import Array, concatenate_parts, split_range

# Chinese and Japanese have no spaces, so each character is a token, and mined phrases supply the words.
_UNSPACED_CHARACTERS = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W_{_UNSPACED_CHARACTERS}]"
_URL = re.compile(r"https?://\S+")
_APOSTROPHE = re.compile("['’]")
_SENTENCE_PUNCTUATION, _CLAUSE_PUNCTUATION = ".!?\n", ",;:()|"

# A token's code is its key, with the lowest bit set if it is capitalized. The three smallest codes are reserved.
_STOP_WORD_CODE, _CLAUSE_END_CODE, _SENTENCE_END_CODE = 0, 2, 4
_CAPITALIZED_BIT = 1
_KEY_BYTES = 8
_NGRAM_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_MAX_CACHE_SIZE, _MAX_CACHED_LENGTH = 1 << 18, 40
_TEXT_BATCH_SIZE = 10_000


class Ngrams(NamedTuple):
    length: int
    last_indices: Array
    """The index in the `TokenArray` of each n-gram's last token."""
    keys: Array


@dataclass
class TokenArray:
    """The concatenated tokens of many texts, without stop words and punctuation. Each array has one item per token."""

    text_count: int
    keys: Array
    text_indices: Array
    source_indices: Array
    """The token's index in the result of `Tokenizer.split_text`."""
    is_capitalized: Array
    """False at the start of a sentence."""
    continues_clause: Array
    """Whether no punctuation separates the token from the previous one."""

    def iterate_ngrams(self, max_length: int) -> Iterator[Ngrams]:
        """Yield the unigrams, then the bigrams, and so on. No n-gram crosses punctuation."""
        has_successor = np.append(self.continues_clause[1:], False)
        last_indices, keys = np.arange(len(self.keys), dtype=np.int32), self.keys
        for length in range(1, max_length + 1):
            yield Ngrams(length, last_indices, keys)
            is_extensible = has_successor[last_indices]
            last_indices = last_indices[is_extensible] + 1
            keys = keys[is_extensible] * _NGRAM_HASH_MULTIPLIER + self.keys[last_indices]

    def select_texts(self, texts: slice) -> TokenArray:
        """Return the tokens of a range of texts, which are renumbered from 0."""
        tokens = slice(*np.searchsorted(self.text_indices, np.array([texts.start, texts.stop], np.int32)))
        return TokenArray(
            text_count=texts.stop - texts.start,
            keys=self.keys[tokens],
            text_indices=self.text_indices[tokens] - texts.start,
            source_indices=self.source_indices[tokens],
            is_capitalized=self.is_capitalized[tokens],
            continues_clause=self.continues_clause[tokens],
        )

    def count_tokens_per_text(self) -> Array:
        return np.bincount(self.text_indices, minlength=self.text_count)


class _CodeCache(dict[str, bytes]):
    """Memoizes `encode`. Every word passes through it, and it is twice as fast as `lru_cache`."""

    def __init__(self, encode: Callable[[str], bytes]) -> None:
        self._encode = encode

    def __missing__(self, text: str) -> bytes:
        if len(self) >= _MAX_CACHE_SIZE:
            self.clear()
        codes = self._encode(text)
        if len(text) <= _MAX_CACHED_LENGTH:
            self[text] = codes
        return codes


class Tokenizer:
    def __init__(self, language: Language) -> None:
        abbreviations = ["[A-Za-z]", *map(re.escape, language.get_list("poi.name_abbreviations"))]
        period = r"\." + "".join(rf"(?<!\b{abbreviation}\.)" for abbreviation in abbreviations)
        self._token_pattern = re.compile(rf"{_LETTER}+(?:['’]{_LETTER}+)*|[{_UNSPACED_CHARACTERS},;:!?()|\n]|{period}")
        self._stop_words = language.get_words("poi.stop_words")
        self._stemmer = Stemmer.Stemmer(language.stemmer_name, 0)
        self._token_codes = _CodeCache(lambda token: self._compute_code(token).to_bytes(_KEY_BYTES, sys.byteorder))
        # No token depends on text beyond a space, so the pattern runs once for each distinct space-delimited segment.
        self._segment_codes = _CodeCache(
            lambda segment: b"".join(map(self._token_codes.__getitem__, self.split_text(segment)))
        )

    def split_text(self, text: str) -> list[str]:
        """Return the words and punctuation of `text` as written, without URLs."""
        return self._token_pattern.findall(_URL.sub(" ", unicodedata.normalize("NFC", text)))

    def encode_texts(self, texts: Sequence[str]) -> TokenArray:
        batches = split_range(len(texts), _TEXT_BATCH_SIZE) or [slice(0, 0)]
        encoded_batches = ((self._encode_batch(texts[batch]), batch.start) for batch in batches)
        parts = map_in_threads(lambda batch: _decode_codes(*batch), encoded_batches)
        return TokenArray(len(texts), *concatenate_parts(parts))

    def _encode_batch(self, texts: Sequence[str]) -> list[bytes]:
        """Return each text's codes, after one for a sentence end."""
        get_codes, sentence_end = self._segment_codes.__getitem__, self._token_codes["."]
        return [sentence_end + b"".join(map(get_codes, text.split(" "))) for text in texts]

    def _compute_code(self, token: str) -> int:
        if token in _SENTENCE_PUNCTUATION:
            return _SENTENCE_END_CODE
        if token in _CLAUSE_PUNCTUATION:
            return _CLAUSE_END_CODE
        normalized = _APOSTROPHE.sub("", strip_accents(token))
        if normalized in self._stop_words:
            return _STOP_WORD_CODE
        digest = hashlib.blake2b(self._stemmer.stemWord(normalized).encode(), digest_size=_KEY_BYTES).digest()
        return int.from_bytes(digest, "little") & ~_CAPITALIZED_BIT | (token[0].isupper() and not token.isupper())


def _decode_codes(encoded_texts: list[bytes], first_text_index: int) -> tuple[Array, ...]:
    """Return the arrays of a `TokenArray`, in the order of its fields."""
    codes = np.frombuffer(b"".join(encoded_texts), np.uint64)
    code_counts = np.fromiter(map(len, encoded_texts), np.int32) // _KEY_BYTES
    text_starts = np.cumsum(code_counts, dtype=np.int32) - code_counts + 1
    word_indices = np.flatnonzero(codes > _SENTENCE_END_CODE).astype(np.int32)
    word_counts = np.diff(np.searchsorted(word_indices, text_starts), append=len(word_indices))
    text_indices = np.repeat(np.arange(len(encoded_texts), dtype=np.int32), word_counts)
    clauses = np.cumsum((codes == _CLAUSE_END_CODE) | (codes == _SENTENCE_END_CODE), dtype=np.int32)[word_indices]
    keys = codes[word_indices]
    is_capitalized = (keys & _CAPITALIZED_BIT).astype(bool)
    return (
        keys - is_capitalized,
        text_indices + first_text_index,
        word_indices - text_starts[text_indices],
        is_capitalized & (codes[word_indices - 1] != _SENTENCE_END_CODE),
        np.diff(clauses, prepend=np.int32(-1)) == 0,
    )


@cache
def get_tokenizer(language: Language) -> Tokenizer:
    return Tokenizer(language)
