"""Extracts the features of each link from an entity to a venue or a cell, as input for `link_weights`."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...core.threads import map_in_threads
from ..corpus import Corpus
from ..entities import FULL_NAME, NAME_PREFIX
from ..lexicon import MIN_BACKGROUND_FREQUENCY
from ..scorer import TYPICAL_TOKEN_COUNT
from ..sparse_ops import (
    Array,
    Sparse,
    binarize,
    concatenate_parts,
    count_row_entries,
    filter_entries,
    get_entries,
    get_row_indices,
    keep_row_top_k,
    replace_values,
    search_entries,
    split_rows,
    stack_rows,
)
from ..spatial_grid import SpatialGrid
from .area_features import find_area_links

Features = dict[str, Array]
"""Logarithmic features are divided by a constant, so that every feature has a range of about one.

They are stored as float16 or bool, since they take most of a training run's memory.
"""

MAX_VENUES_PER_ENTITY = 1_000
# A name match counts as NAME_PSEUDO_COUNT tips, plus NAME_TIP_FRACTION of the venue's tips.
NAME_PSEUDO_COUNT, NAME_TIP_FRACTION = 0.5, 0.1
VENUE_MIXTURE_WEIGHT = 0.15
ENTRY_BATCH_SIZE = 250_000


@dataclass
class Links:
    base_weights: Sparse
    """Entity by venue, or entity by cell: an initial estimate of the log likelihood ratio."""
    link_features: Features
    """One item for each stored entry of `base_weights`."""
    target_features: Features
    """One item for each column of `base_weights`."""
    entity_features: Features

    @property
    def feature_names(self) -> list[str]:
        return ["base_weight", *self.link_features, *self.target_features, *self.entity_features]

    def build_feature_matrix(self, link_indices: Array) -> Array:
        """Return a feature-by-link matrix, in the order of `feature_names`."""
        matrix = self.base_weights
        entities = np.searchsorted(matrix.indptr, link_indices.astype(matrix.indptr.dtype), side="right") - 1
        targets = matrix.indices.take(link_indices).astype(np.intp)
        rows = [
            *(values.take(link_indices) for values in (matrix.data, *self.link_features.values())),
            *(values.take(targets) for values in self.target_features.values()),
            *(values.take(entities) for values in self.entity_features.values()),
        ]
        return np.stack(rows, dtype=np.float32)


def extract_links(corpus: Corpus, grid: SpatialGrid, entity_mask: Array | None = None) -> tuple[Links, Links]:
    """Return the venue links and the cell links of every entity, or of those for which `entity_mask` is true."""

    def select_entities(counts: Sparse) -> Sparse:
        return binarize(counts if entity_mask is None else filter_entries(counts, entity_mask[counts.indices]))

    # Entity by venue: the number of the venue's tips that contain the entity.
    tip_counts, name_matches = corpus.sum_by_venue(corpus.tips.counts, select_entities), corpus.name_matches
    entity_counts = corpus.document_frequencies + count_row_entries(name_matches)
    if entity_mask is not None:
        name_matches = filter_entries(name_matches, entity_mask[get_row_indices(name_matches)])
    area_links = find_area_links(corpus, grid, tip_counts, name_matches)
    entity_features = {
        **_extract_entity_features(corpus, tip_counts, name_matches),
        **_extract_phrase_features(corpus, entity_counts),
        "locality": area_links.localities.astype(np.float16),
    }

    base_weights = _compute_base_weights(corpus, tip_counts, name_matches, entity_counts)
    link_features = _extract_link_features(
        corpus, grid, base_weights, area_links.base_weights, tip_counts, entity_counts
    )
    return (
        Links(base_weights, link_features, _extract_venue_features(corpus), entity_features),
        Links(area_links.base_weights, {"nearby_venue_count": area_links.log_venue_counts}, {}, entity_features),
    )


def _compute_base_weights(corpus: Corpus, tip_counts: Sparse, name_matches: Sparse, entity_counts: Array) -> Sparse:
    """Jelinek-Mercer smoothing: a venue's tips are a mixture of its own language model and the corpus's."""
    venue_sizes = corpus.tips_per_venue
    name_counts = replace_values(
        name_matches, NAME_PSEUDO_COUNT + NAME_TIP_FRACTION * venue_sizes[name_matches.indices]
    )
    smoothed_sizes = (venue_sizes + venue_sizes.mean() / 2 + 1).astype(np.float32)

    def compute_batch(entities: slice) -> Sparse:
        counts = tip_counts[entities] + name_counts[entities]
        venue_rates = counts.data / smoothed_sizes[counts.indices]
        corpus_rates = np.repeat((entity_counts[entities] + 1) / (len(corpus.tips) + 1), count_row_entries(counts))
        weights = replace_values(counts, np.log1p(VENUE_MIXTURE_WEIGHT * venue_rates / corpus_rates))
        return keep_row_top_k(weights, MAX_VENUES_PER_ENTITY)

    return stack_rows(map_in_threads(compute_batch, split_rows(tip_counts, ENTRY_BATCH_SIZE)), len(corpus.venues))


def _extract_link_features(
    corpus: Corpus,
    grid: SpatialGrid,
    base_weights: Sparse,
    cell_weights: Sparse,
    tip_counts: Sparse,
    entity_counts: Array,
) -> Features:
    name_fractions = _compute_name_fractions(corpus, entity_counts)

    def extract_batch(batch: slice) -> Features:
        links = base_weights[batch]
        rows, venues = get_row_indices(links), links.indices
        counts = get_entries(tip_counts[batch], rows, venues)
        match_levels = get_entries(corpus.name_matches[batch], rows, venues)
        words = corpus.rarest_words[batch][rows]
        phrase_links = np.flatnonzero(words != rows + batch.start)
        word_counts, word_weights = counts.copy(), np.zeros_like(counts)
        word_counts[phrase_links] = search_entries(tip_counts, words[phrase_links], venues[phrase_links])
        word_weights[phrase_links] = search_entries(base_weights, words[phrase_links], venues[phrase_links])
        features = {
            "tip_count": np.log1p(counts),
            "has_one_tip": counts == 1,
            "is_in_name": match_levels > 0,
            "is_name_prefix": match_levels >= NAME_PREFIX,
            "is_full_name": match_levels == FULL_NAME,
            "name_fraction": get_entries(name_fractions[batch], rows, venues),
            "is_in_name_and_tips": (match_levels > 0) & (counts > 0),
            "rarest_word_tip_ratio": np.log((word_counts + 1) / (counts + 1)),
            "rarest_word_base_weight": word_weights / 3,
            "cell_base_weight": get_entries(cell_weights[batch], rows, grid.venue_cells[venues]) / 3,
        }
        return _to_float16(features)

    batches = map_in_threads(extract_batch, split_rows(base_weights, ENTRY_BATCH_SIZE))
    names = list(extract_batch(slice(0, 0)))
    return dict(zip(names, concatenate_parts(list(batch.values()) for batch in batches), strict=True))


def _extract_venue_features(corpus: Corpus) -> Features:
    venue_sizes = corpus.tips_per_venue
    venue_token_counts = np.bincount(corpus.tip_venues, corpus.tips.token_counts, len(venue_sizes))
    features = {
        "venue_size": np.log((venue_sizes + 1) / (venue_sizes.mean() + 1)),
        "venue_tip_length": np.log((venue_token_counts / TYPICAL_TOKEN_COUNT + 1) / (venue_sizes + 1)),
    }
    return _to_float16(features)


def _extract_phrase_features(corpus: Corpus, entity_counts: Array) -> Features:
    """A phrase and its rarest word are redundant if the word seldom occurs outside the phrase."""
    rarest_words = corpus.rarest_words
    phrases = np.flatnonzero(rarest_words != np.arange(len(entity_counts)))
    words = rarest_words[phrases]
    phrase_fractions = np.zeros(len(entity_counts))
    np.maximum.at(phrase_fractions, words, entity_counts[phrases] / (entity_counts[words] + 2))
    features = {
        "rarest_word_count_ratio": np.log((entity_counts[rarest_words] + 1) / (entity_counts + 1)) / 3,
        "in_phrase_fraction": phrase_fractions,
    }
    return _to_float16(features)


def _extract_entity_features(corpus: Corpus, tip_counts: Sparse, name_matches: Sparse) -> Features:
    document_frequencies, name_frequencies = tip_counts.sum(axis=1), count_row_entries(name_matches)
    pair_counts = document_frequencies * (document_frequencies - 1)
    same_venue_pair_counts = replace_values(tip_counts, tip_counts.data**2).sum(axis=1) - document_frequencies
    venue_sizes = corpus.tips_per_venue
    same_venue_base_rate = (venue_sizes * (venue_sizes - 1)).sum() / max(1, len(corpus.tips)) ** 2
    features = {
        "document_frequency": np.log1p(document_frequencies) / 3,
        "venue_frequency": np.log1p(count_row_entries(tip_counts)) / 3,
        "name_frequency": np.log1p(name_frequencies) / 2,
        "is_in_any_name": name_frequencies > 0,
        "named_venue_fraction": tip_counts.multiply(binarize(name_matches)).sum(axis=1) / (document_frequencies + 1),
        "capitalized_fraction": corpus.capitalized_fractions,
        "is_phrase": corpus.vocabulary.lengths > 1,
        "is_long_phrase": corpus.vocabulary.lengths > 2,
        "background_frequency": np.log1p(corpus.vocabulary.background_frequencies / MIN_BACKGROUND_FREQUENCY) / 3,
        "concentration": same_venue_pair_counts / (pair_counts + 1),
        "burstiness": np.log((same_venue_pair_counts + 0.5) / (pair_counts * same_venue_base_rate + 0.5)) / 2,
    }
    return _to_float16(features)


def _to_float16(features: Features) -> Features:
    return {name: values if values.dtype == bool else values.astype(np.float16) for name, values in features.items()}


def _compute_name_fractions(corpus: Corpus, entity_counts: Array) -> Sparse:
    """Return each word's IDF-weighted fraction of each venue's name."""
    name_matches = corpus.name_matches
    idf_weights = np.log1p((len(corpus.tips) + 1) / (entity_counts + 1)) * (corpus.vocabulary.lengths == 1)
    weights = idf_weights[get_row_indices(name_matches)]
    totals = np.bincount(name_matches.indices, weights, len(corpus.venues))
    return replace_values(name_matches, weights / totals[name_matches.indices].clip(min=1e-6))
