"""Encodes sentences as network input: subword ids, each with its word's shape and gazetteer class."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, models

from .gazetteer_features import GazetteerFeatureTable, hash_word
from .manifest import NAMES_FILE, TOKENIZER_FILE

# A possessive, a run of letters and digits, or one other character, with its leading whitespace.
_WORD = re.compile(r"\s*(?:['’][sS]\b|[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*|\S)")
_MAX_SUBWORDS_PER_WORD = 6
_TOKEN_CACHE_SIZE, _WORD_CACHE_SIZE = 50_000, 20_000

# Shape ids index an embedding table in stored models, so these values are part of the model format.
LOWERCASE, TITLE_CASE, UPPERCASE, MIXED_CASE, CASELESS = range(5)
CASE_COUNT = 5
NO_SPACE_OFFSET = CASE_COUNT
"""Added to the case of a word that no whitespace precedes."""
CONTINUATION_OFFSET = 2 * CASE_COUNT
"""Added to the case of every subword but a word's first."""
BOUNDARY_SHAPE = 3 * CASE_COUNT
SHAPE_COUNT = BOUNDARY_SHAPE + 1

_RECORD = struct.Struct("=3I")


@dataclass
class SubwordBatch:
    """Concatenated sentences, each between the tokenizer's start and end tokens."""

    features: NDArray[np.int32]
    """One row for each subword: its id, its shape, and its word's gazetteer class."""
    offsets: NDArray[np.int64]
    """Sentence `n` has the rows from `offsets[n]` up to `offsets[n + 1]`."""

    @property
    def is_word_start(self) -> NDArray[np.bool_]:
        return self.features[:, 1] < CONTINUATION_OFFSET


def split_words(sentence: str) -> list[str]:
    """Return the words that each get a tag. Their concatenation is `sentence` without trailing whitespace."""
    return _WORD.findall(sentence.rstrip())


def find_word_spans(sentence: str) -> list[tuple[int, int]]:
    """Return the start and end offsets of each of `split_words(sentence)`, excluding its leading whitespace."""
    spans = []
    end = 0
    for word in split_words(sentence):
        end += len(word)
        spans.append((end - len(word.lstrip()), end))
    return spans


def _classify_case(word: str) -> int:
    return [word.islower(), word.istitle(), word.isupper(), word.lower() != word, True].index(True)


class SubwordEncoder:
    """Caches each token between spaces as packed feature rows, so that a cached token runs no Python code."""

    def __init__(self, tokenizer: Tokenizer, feature_table: GazetteerFeatureTable) -> None:
        tokenizer.no_padding()
        self.tokenizer = tokenizer
        self.feature_table = feature_table
        self._start_row, self._end_row = (_RECORD.pack(id_, BOUNDARY_SHAPE, 0) for id_ in tokenizer.encode("").ids)
        self._fallback_ids = tokenizer.encode("*", add_special_tokens=False).ids
        self._is_uncased_wordpiece = isinstance(tokenizer.model, models.WordPiece) and getattr(
            tokenizer.normalizer, "lowercase", False
        )
        self._pack_word_cached = lru_cache(_WORD_CACHE_SIZE)(self._pack_word)
        self._pack_token_cached = lru_cache(_TOKEN_CACHE_SIZE)(self._pack_token)

    @classmethod
    def load(cls, directory: Path) -> SubwordEncoder:
        tokenizer = Tokenizer.from_file(str(directory / TOKENIZER_FILE))
        return cls(tokenizer, GazetteerFeatureTable.load(directory / NAMES_FILE))

    def save(self, directory: Path) -> None:
        self.tokenizer.save(str(directory / TOKENIZER_FILE), pretty=False)
        self.feature_table.save(directory / NAMES_FILE)

    def encode(self, sentences: Iterable[str]) -> SubwordBatch:
        packed = [
            self._start_row + b"".join(map(self._pack_token_cached, sentence.split())) + self._end_row
            for sentence in sentences
        ]
        records = np.frombuffer(b"".join(packed), np.uint32).reshape(-1, 3)
        features = records.astype(np.int32)
        has_hash = (records[:, 1] < CONTINUATION_OFFSET) | (records[:, 1] == BOUNDARY_SHAPE)
        features[:, 2] = self.feature_table.classify_words(records[has_hash, 2])[np.cumsum(has_hash) - 1]
        return SubwordBatch(features, np.cumsum([0, *map(len, packed)], dtype=np.int64) // _RECORD.size)

    def _pack_token(self, token: str) -> bytes:
        if token.isalnum():
            return self._pack_word_cached(" " + token)
        return b"".join(map(self._pack_word_cached, split_words(" " + token)))

    def _pack_word(self, spaced_word: str) -> bytes:
        word = spaced_word.lstrip().encode(errors="replace").decode()
        has_space = spaced_word[0].isspace()
        if self._is_uncased_wordpiece and word.isascii() and word.isalnum():
            # Such a word needs no other normalization, and the tokenizer's full pipeline takes five times as long.
            ids = [token.id for token in self.tokenizer.model.tokenize(word.lower())]
        else:
            ids = self.tokenizer.encode(" " + word if has_space else word, add_special_tokens=False).ids
        first_id, *other_ids = (ids or self._fallback_ids)[: min(_MAX_SUBWORDS_PER_WORD, len(word) + 1)]
        case = _classify_case(word)
        continuations = b"".join(_RECORD.pack(id_, case + CONTINUATION_OFFSET, 0) for id_ in other_ids)
        return _RECORD.pack(first_id, case if has_space else case + NO_SPACE_OFFSET, hash_word(word)) + continuations
