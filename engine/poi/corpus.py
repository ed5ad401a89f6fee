"""Venues and their tips as sparse matrices: the training data of every ranking method."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.threads import map_in_threads
from ..languages import Language
from .entities import (
    FULL_NAME,
    MAX_PHRASE_LENGTH,
    MIN_MINED_COUNT,
    BagOfEntities,
    EntityMatches,
    EntityVocabulary,
    extract_name_entities,
)
from .sparse_ops import Array, Sparse, encode_one_hot, filter_entries, split_range, split_rows, stack_rows
from .tokenization import TokenArray, get_tokenizer
from .venues import Venues

FOLD_COUNT = 10
# An entity's count in one tip takes one byte, since the tips are the largest matrix.
MAX_ENTITY_COUNT = 255
TIP_BATCH_SIZE, PHRASE_BATCH_SIZE = 10_000, 50_000


@dataclass
class Corpus:
    venues: Venues
    vocabulary: EntityVocabulary
    name_matches: Sparse
    """Entity by venue: the level at which the entity matches the venue's name."""
    capitalized_fractions: Array
    """For each entity, the fraction of its occurrences that are capitalized."""
    rarest_words: Array
    """For each entity, the index of its least frequent word."""
    tips: BagOfEntities
    tip_venues: Array
    """The venue index of each tip."""

    @classmethod
    def from_tips(
        cls,
        venues: Venues,
        tokens: TokenArray,
        tip_venues: Array,
        language: Language,
        custom_phrases: Sequence[str] | None = None,
    ) -> Corpus:
        """`tokens` is the tips' texts, encoded by the tokenizer of `language`."""
        name_entities = extract_name_entities(venues.names, get_tokenizer(language))
        vocabulary = EntityVocabulary.from_tips(tokens, name_entities, custom_phrases, language)
        entity_counts, capitalized_counts = np.zeros((2, len(vocabulary)), np.int64)
        # For each entity, the index in `tokens` at which one of its occurrences ends.
        last_indices = np.zeros(len(vocabulary), np.int32)

        def match_batch(batch: slice) -> tuple[Array, EntityMatches, Sparse]:
            batch_tokens = tokens.select_texts(batch)
            matches = vocabulary.find_matches(batch_tokens)
            counts = vocabulary.count_matches(batch_tokens, matches).counts
            counts.data = counts.data.clip(max=MAX_ENTITY_COUNT).astype(np.uint8)
            return batch_tokens.is_capitalized, matches, counts

        def generate_counts() -> Iterator[Sparse]:
            """Yield each batch's tip-by-entity counts, and add its matches to the entity statistics."""
            token_offset = 0
            batches = split_range(tokens.text_count, TIP_BATCH_SIZE)
            for is_capitalized, matches, counts in map_in_threads(match_batch, batches):
                entities, first_indices, match_ends = matches
                np.add.at(entity_counts, entities, 1)
                np.add.at(capitalized_counts, entities[is_capitalized[first_indices] & is_capitalized[match_ends]], 1)
                last_indices[entities] = token_offset + match_ends
                token_offset += len(is_capitalized)
                yield counts

        tips = BagOfEntities(stack_rows(generate_counts(), len(vocabulary)), tokens.count_tokens_per_text())
        return cls(
            venues=venues,
            vocabulary=vocabulary,
            name_matches=vocabulary.match_names(name_entities, len(venues)),
            capitalized_fractions=capitalized_counts / entity_counts.clip(min=1),
            rarest_words=_find_rarest_words(vocabulary, tokens, last_indices, entity_counts),
            tips=tips,
            tip_venues=tip_venues,
        )

    @cached_property
    def tips_per_venue(self) -> Array:
        return np.bincount(self.tip_venues, minlength=len(self.venues))

    @cached_property
    def document_frequencies(self) -> Array:
        """For each entity, the number of tips that contain it."""
        # `np.bincount` would first copy the indices to 64 bits.
        frequencies = np.zeros(len(self.vocabulary), np.int64)
        np.add.at(frequencies, self.tips.counts.indices, 1)
        return frequencies

    @cached_property
    def full_name_matches(self) -> Sparse:
        return filter_entries(self.name_matches, self.name_matches.data == FULL_NAME)

    def sum_by_venue(self, tip_entity_matrix: Sparse, transform: Callable[[Sparse], Sparse] | None = None) -> Sparse:
        """Aggregate a tip-by-entity matrix into an entity-by-venue one. `transform` maps each batch of its rows."""
        venue_tips = encode_one_hot(self.tip_venues, len(self.venues)).T.tocsr()

        def sum_batch(venues: slice) -> Sparse:
            batch_tips = venue_tips[venues]
            rows = tip_entity_matrix[batch_tips.indices]
            return batch_tips[:, batch_tips.indices] @ (transform(rows) if transform else rows)

        batches = map_in_threads(sum_batch, split_rows(venue_tips, TIP_BATCH_SIZE))
        return stack_rows(batches, len(self.vocabulary)).T.tocsr()

    def split_folds(self, held_out_count: int) -> Iterator[Fold]:
        """Hold out up to a tenth of the tips per fold, until `held_out_count` tips, or all, have been held out."""
        order = np.random.default_rng(0).permutation(len(self.tips))
        fold_size = max(1, min(held_out_count, len(order) // FOLD_COUNT))
        for start in range(0, min(held_out_count, len(order)), fold_size):
            held_out = order[start : start + fold_size]
            yield Fold(self._exclude_tips(held_out), self.tips[held_out], self.tip_venues[held_out])

    def _exclude_tips(self, held_out: Array) -> Corpus:
        is_kept = np.isin(np.arange(len(self.tips)), held_out, invert=True)
        kept = np.flatnonzero(is_kept)
        # A phrase that reached MIN_MINED_COUNT through a held-out tip would leak that tip's venue.
        entity_counts = is_kept.astype(np.float32) @ self.tips.counts
        is_in_vocabulary = self.vocabulary.is_listed | (entity_counts >= MIN_MINED_COUNT)

        def select_batch(batch: slice) -> Sparse:
            counts = self.tips.counts[kept[batch]]
            return filter_entries(counts, is_in_vocabulary[counts.indices])

        batches = map_in_threads(select_batch, split_range(len(kept), TIP_BATCH_SIZE) or [slice(0, 0)])
        tips = BagOfEntities(stack_rows(batches, len(self.vocabulary)), self.tips.token_counts[kept])
        return replace(self, tips=tips, tip_venues=self.tip_venues[kept])


class Fold(NamedTuple):
    training_corpus: Corpus
    held_out_tips: BagOfEntities
    true_venues: Array


def _find_rarest_words(
    vocabulary: EntityVocabulary, tokens: TokenArray, last_indices: Array, entity_counts: Array
) -> Array:
    """A word, or a name that occurs in no tip, maps to itself."""
    all_phrases = np.flatnonzero((vocabulary.lengths > 1) & (entity_counts > 0))
    rarest_words = np.arange(len(vocabulary), dtype=np.int32)
    for batch in split_range(len(all_phrases), PHRASE_BATCH_SIZE):
        phrases = all_phrases[batch]
        offsets = np.minimum(np.arange(MAX_PHRASE_LENGTH), vocabulary.lengths[phrases, None] - 1)
        word_keys = tokens.keys[last_indices[phrases, None] - offsets]
        words = vocabulary.search_keys(word_keys.ravel()).reshape(word_keys.shape)
        rarest_words[phrases] = words[np.arange(len(phrases)), entity_counts[words].argmin(axis=1)]
    return rarest_words
