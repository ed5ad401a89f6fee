"""The entity vocabulary of a model (words and phrases), and matching it in texts. Matches overlap, as in the paper."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.threads import map_in_threads
from ..languages import Language
from .lexicon import read_lexicon
from .sparse_ops import Array, Sparse, build_matrix, count_pairs
from .tokenization import Ngrams, TokenArray, Tokenizer, get_tokenizer

MAX_PHRASE_LENGTH = 5
MAX_MINED_LENGTH = 3
MIN_MINED_COUNT = 2
_KEY_BITS, _PROBE_COUNT = 64, 2

# How an entity matches a venue's name. Each level implies the lower ones. The values are stored in models.
NAME_PART, NAME_PREFIX, FULL_NAME = 1, 2, 3
# A branch or a slogan: "Harbour Grill - West Quay".
_NAME_SUFFIX = re.compile(r"(?<=\S)(\s+[-–—]\s|\s*[(@|,]).*", re.DOTALL)


@dataclass
class BagOfEntities:
    counts: Sparse
    """Text by entity."""
    token_counts: Array
    """For each text, including out-of-vocabulary tokens."""

    def __len__(self) -> int:
        return len(self.token_counts)

    def __getitem__(self, text_indices: slice | Array) -> BagOfEntities:
        return BagOfEntities(self.counts[text_indices], self.token_counts[text_indices])


class EntityMatches(NamedTuple):
    """Each occurrence of an entity, with the indices of its first and last token in a `TokenArray`."""

    entities: Array
    first_indices: Array
    last_indices: Array


class NameEntities(NamedTuple):
    """Each n-gram of each venue's name, and of its variants."""

    venues: Array
    keys: Array
    lengths: Array
    match_levels: Array


@dataclass
class EntityVocabulary:
    language: Language
    keys: Array
    """Sorted. An entity is identified by its index here."""
    lengths: Array
    """In tokens."""
    is_listed: Array
    """Whether the entity is a word, part of a name or a lexicon phrase, as opposed to a phrase mined from the tips."""
    background_frequencies: Array
    """The entity's relative frequency in general text, or 0."""

    @classmethod
    def from_tips(
        cls,
        tip_tokens: TokenArray,
        name_entities: NameEntities,
        custom_phrases: Sequence[str] | None,
        language: Language,
    ) -> EntityVocabulary:
        """`custom_phrases`, unless None, replaces both the lexicon's phrases and mined ones."""
        lexicon, tokenizer = read_lexicon(language), get_tokenizer(language)
        common_words = tokenizer.encode_texts(list(lexicon.word_counts))
        _, phrase_keys, _ = _hash_phrases(lexicon.phrases if custom_phrases is None else custom_phrases, tokenizer)
        key_parts = [name_entities.keys, common_words.keys]
        length_parts = [name_entities.lengths, np.ones(len(common_words.keys), np.int8)]

        def select_entities(ngrams: Ngrams) -> Array:
            ngram_keys, ngram_counts = np.unique(ngrams.keys, return_counts=True)
            is_entity = (ngrams.length == 1) | _mark_members(ngram_keys, phrase_keys)
            if custom_phrases is None and ngrams.length <= MAX_MINED_LENGTH:
                is_entity |= ngram_counts >= MIN_MINED_COUNT
            return ngram_keys[is_entity]

        for length, keys in enumerate(map_in_threads(select_entities, tip_tokens.iterate_ngrams(MAX_PHRASE_LENGTH)), 1):
            key_parts.append(keys)
            length_parts.append(np.full(len(keys), length, np.int8))
        keys, first_occurrences = np.unique(np.concatenate(key_parts), return_index=True)
        lengths = np.concatenate(length_parts)[first_occurrences].astype(np.int8)
        word_counts = np.array(list(lexicon.word_counts.values()))[common_words.text_indices]
        frequencies = np.bincount(np.searchsorted(keys, common_words.keys), word_counts / word_counts.sum(), len(keys))
        is_listed = (lengths == 1) | _mark_members(keys, np.concatenate([name_entities.keys, phrase_keys]))
        return cls(language, keys, lengths, is_listed, frequencies)

    def __len__(self) -> int:
        return len(self.keys)

    def search_keys(self, keys: Array) -> Array:
        """Return the entity index of each of `keys`. For a key that is absent, it is that of an adjacent key."""
        # Keys are hashes, so their leading bits locate them with far fewer cache misses than a binary search has.
        shift, bucket_starts = self._bucket_index
        entities = bucket_starts.take((keys >> shift).view(np.int64))
        pending = np.flatnonzero(self.keys.take(entities, mode="clip") < keys)
        for _ in range(_PROBE_COUNT):
            entities[pending] += 1
            pending = pending[self.keys.take(entities[pending], mode="clip") < keys[pending]]
        entities[pending] = np.searchsorted(self.keys, keys[pending])
        return np.minimum(entities, len(self) - 1)

    @cached_property
    def _bucket_index(self) -> tuple[int, Array]:
        """The right shift from a key to its bucket, and the index of each bucket's first key."""
        bucket_bits = len(self).bit_length()
        shift = _KEY_BITS - bucket_bits
        bucket_sizes = np.bincount((self.keys >> shift).view(np.int64), minlength=1 << bucket_bits)
        return shift, (bucket_sizes.cumsum() - bucket_sizes).astype(np.int32)

    def find_matches(self, tokens: TokenArray) -> EntityMatches:
        parts = []
        for ngrams in tokens.iterate_ngrams(MAX_PHRASE_LENGTH):
            entities = self.search_keys(ngrams.keys)
            matched = np.flatnonzero(self.keys.take(entities) == ngrams.keys)
            last_indices = ngrams.last_indices[matched]
            parts.append((entities[matched], last_indices - (ngrams.length - 1), last_indices))
        return EntityMatches(*map(np.concatenate, zip(*parts, strict=True)))

    def count_matches(self, tokens: TokenArray, matches: EntityMatches) -> BagOfEntities:
        text_indices = tokens.text_indices[matches.last_indices]
        counts = count_pairs(text_indices, matches.entities, (tokens.text_count, len(self)))
        return BagOfEntities(counts, tokens.count_tokens_per_text())

    def match_names(self, name_entities: NameEntities, venue_count: int) -> Sparse:
        """Return an entity-by-venue matrix of the highest match level: NAME_PART, NAME_PREFIX or FULL_NAME."""
        venues, keys, _, match_levels = name_entities
        entities = self.search_keys(keys)
        order = np.argsort(-match_levels, kind="stable")
        best = order[np.unique((entities.astype(np.int64) * venue_count + venues)[order], return_index=True)[1]]
        return build_matrix(match_levels[best], entities[best], venues[best], (len(self), venue_count))


def strip_name_suffix(name: str) -> str:
    return _NAME_SUFFIX.sub("", name)


def _mark_members(sorted_keys: Array, members: Array) -> Array:
    """Return `np.isin(sorted_keys, members)` without sorting `sorted_keys` again, which must be unique."""
    indices = np.searchsorted(sorted_keys, members)
    is_in_range = indices < len(sorted_keys)
    indices = indices[is_in_range]
    is_member = np.zeros(len(sorted_keys), bool)
    is_member[indices[sorted_keys[indices] == members[is_in_range]]] = True
    return is_member


def _hash_phrases(phrases: Sequence[str], tokenizer: Tokenizer) -> tuple[Array, Array, Array]:
    """Return the index, key and length of each of `phrases` that is a single n-gram."""
    tokens = tokenizer.encode_texts(phrases)
    lengths = tokens.count_tokens_per_text()
    index_parts, key_parts = [], []
    for ngrams in tokens.iterate_ngrams(MAX_PHRASE_LENGTH):
        phrase_indices = tokens.text_indices[ngrams.last_indices]
        is_whole_phrase = lengths[phrase_indices] == ngrams.length
        index_parts.append(phrase_indices[is_whole_phrase])
        key_parts.append(ngrams.keys[is_whole_phrase])
    indices = np.concatenate(index_parts)
    return indices, np.concatenate(key_parts), lengths[indices]


def extract_name_entities(names: Sequence[str], tokenizer: Tokenizer) -> NameEntities:
    parts = []
    tokens = tokenizer.encode_texts(names)
    name_starts = np.searchsorted(tokens.text_indices, tokens.text_indices)
    for length, last_indices, keys in tokens.iterate_ngrams(MAX_MINED_LENGTH):
        match_levels = np.where(last_indices - length + 1 == name_starts[last_indices], NAME_PREFIX, NAME_PART)
        parts.append((tokens.text_indices[last_indices], keys, np.full(len(keys), length), match_levels))
    stripped_names = [strip_name_suffix(name) for name in names]
    hashtags = ["".join(filter(str.isalnum, name)) for name in stripped_names]
    for variants in (names, stripped_names, hashtags):
        venues, keys, lengths = _hash_phrases(variants, tokenizer)
        parts.append((venues, keys, lengths, np.full(len(venues), FULL_NAME)))
    return NameEntities(*map(np.concatenate, zip(*parts, strict=True)))
