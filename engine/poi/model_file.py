"""Reads and writes a `.poi` file: a zip of a JSON header and NumPy arrays, described in docs/developer/formats.md."""

from __future__ import annotations

import json
import zipfile
import zlib
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..core.errors import InputError
from ..core.paths import replace_atomically
from ..languages import Language, get_language, list_language_codes
from .calibration import ERROR_QUANTILES, Calibration
from .corpus import Corpus
from .entities import BagOfEntities, EntityVocabulary
from .model import PoiModel
from .scorer import Scorer
from .sparse_ops import Array, Sparse
from .spatial_grid import SpatialGrid
from .topics import TopicModel
from .venues import Venues

FORMAT_NAME, FORMAT_VERSION = "placelens-poi", 2
HEADER_NAME = "model.json"
MAX_UNCOMPRESSED_BYTES = 4 << 30
# Version 1 differs only in having no "language" key.
_VERSION_1_LANGUAGE_CODE = "en"

# The stored member names, each with its attribute of `PoiModel`. The names are part of the format.
_STORED_ARRAYS = {
    "venue_degrees": "corpus.venues.lat_lons",
    "venue_spots": "scorer.grid.venue_clusters",
    "venue_priors": "scorer.venue_priors",
    "spot_cells": "scorer.grid.cluster_cells",
    "tip_venues": "corpus.tip_venues",
    "tip_lengths": "corpus.tips.token_counts",
    "entity_keys": "corpus.vocabulary.keys",
    "entity_lengths": "corpus.vocabulary.lengths",
    "entity_listed": "corpus.vocabulary.is_listed",
    "entity_english": "corpus.vocabulary.background_frequencies",
    "entity_capitalised": "corpus.capitalized_fractions",
    "entity_rarest_word": "corpus.rarest_words",
    "topic_weight": "scorer.topic_weight",
    "topic_entities": "scorer.topic_model.words",
    "topic_rarity": "scorer.topic_model.idf_weights",
    "topic_of_entities": "scorer.topic_model.word_embeddings",
    "topic_of_spots": "scorer.topic_model.cluster_embeddings",
    "calibration_of_venue": "calibration.venue_coefficients",
    "calibration_of_nearby": "calibration.circle_coefficients",
    "calibration_misses_m": "calibration.error_quantiles_m",
}
_STORED_MATRICES = {
    "tips": "corpus.tips.counts",
    "names": "corpus.name_matches",
    "to_venues": "scorer.venue_weights",
    "to_cells": "scorer.cell_weights",
}
_CSR_PARTS = ("data", "indices", "indptr")
# Deflate shrinks these by a quarter at most, and would take most of the time to save or load a model.
_UNCOMPRESSED_MEMBERS = ("entity_keys", "tips_indices", "to_venues_data", "to_cells_data", "topic_of_entities")

_CORRUPTION_ERRORS = (
    zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, IndexError, OverflowError, MemoryError,
    RuntimeError,
)  # fmt: skip


def save_model(model: PoiModel, path: Path) -> None:
    header = {
        "format": FORMAT_NAME,
        "version": FORMAT_VERSION,
        "language": model.corpus.vocabulary.language.code,
        "venue_ids": model.corpus.venues.ids,
        "venue_names": model.corpus.venues.names,
    }
    attributes = _STORED_ARRAYS | {
        f"{name}_{part}": f"{attribute}.{part}" for name, attribute in _STORED_MATRICES.items() for part in _CSR_PARTS
    }
    with (
        replace_atomically(path) as temporary_path,
        zipfile.ZipFile(temporary_path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(HEADER_NAME, json.dumps(header))
        for name, attribute in attributes.items():
            entry = zipfile.ZipInfo(f"{name}.npy") if name in _UNCOMPRESSED_MEMBERS else f"{name}.npy"
            with archive.open(entry, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(attrgetter(attribute)(model)), allow_pickle=False)


def load_model(path: Path) -> PoiModel:
    try:
        with zipfile.ZipFile(path) as archive:
            return _ModelReader(archive, path).read_model()
    except OSError as error:
        raise InputError(f"The PoI model {path} cannot be read: {error.strerror or error}.") from error
    except _CORRUPTION_ERRORS as error:
        message = f'{path} is not a PoI model, or is damaged or truncated. Make one with "Train a PoI model".'
        raise InputError(message) from error


class _ModelReader:
    """Validates every shape and index, since SciPy's compiled code does no bounds checks."""

    def __init__(self, archive: zipfile.ZipFile, path: Path) -> None:
        self._archive, self._path = archive, path

    def read_model(self) -> PoiModel:
        header = self._read_header()
        venues = self._read_venues(header)
        vocabulary = self._read_vocabulary(self._get_language(header))
        entity_count = len(vocabulary)
        tip_venues = self._read_indices("tip_venues", None, len(venues))
        corpus = Corpus(
            venues=venues,
            vocabulary=vocabulary,
            name_matches=self._read_matrix("names", entity_count, len(venues)),
            capitalized_fractions=self._read_array("entity_capitalised", np.float64, entity_count),
            rarest_words=self._read_indices("entity_rarest_word", entity_count, entity_count),
            tips=BagOfEntities(
                self._read_matrix("tips", len(tip_venues), entity_count),
                self._read_array("tip_lengths", np.int64, len(tip_venues)),
            ),
            tip_venues=tip_venues,
        )
        calibration = Calibration(
            venue_coefficients=self._read_array("calibration_of_venue", np.float64, 2),
            circle_coefficients=self._read_array("calibration_of_nearby", np.float64, 3),
            error_quantiles_m=self._read_array("calibration_misses_m", np.float64, len(ERROR_QUANTILES)),
        )
        return PoiModel(corpus, self._read_scorer(venues, entity_count), calibration)

    def _read_header(self) -> dict[str, Any]:
        if sum(member.file_size for member in self._archive.infolist()) > MAX_UNCOMPRESSED_BYTES:
            raise InputError(f"{self._path} unpacks to over {MAX_UNCOMPRESSED_BYTES >> 30} GB, the limit for a model.")
        header = json.loads(self._archive.read(HEADER_NAME))
        _check_condition(header["format"] == FORMAT_NAME, f"format is not {FORMAT_NAME!r}")
        if header["version"] not in range(1, FORMAT_VERSION + 1):
            raise InputError(
                f"{self._path} is a PoI model of format version {header['version']}, and this Placelens reads up to "
                f"version {FORMAT_VERSION}. Update Placelens, or train the model again."
            )
        return header

    def _get_language(self, header: dict[str, Any]) -> Language:
        code = _VERSION_1_LANGUAGE_CODE if header["version"] == 1 else header["language"]
        if code not in list_language_codes():
            raise InputError(f"{self._path} is a PoI model for the unsupported language {code!r}. Update Placelens.")
        return get_language(code)

    def _read_venues(self, header: dict[str, Any]) -> Venues:
        ids, names = (list(map(str, header[key])) for key in ("venue_ids", "venue_names"))
        lat_lons = self._read_array("venue_degrees", np.float64, len(ids), 2)
        _check_condition(len(ids) == len(names) > 0, "venue_ids is empty, or venue_names has another length")
        _check_condition((np.abs(lat_lons) <= (90, 180)).all(), "venue_degrees is out of range")
        return Venues(ids, names, lat_lons)

    def _read_vocabulary(self, language: Language) -> EntityVocabulary:
        keys = self._read_array("entity_keys", np.uint64, None)
        _check_condition(len(keys) > 0 and (keys[1:] > keys[:-1]).all(), "entity_keys is empty or unsorted")
        return EntityVocabulary(
            language=language,
            keys=keys,
            lengths=self._read_array("entity_lengths", np.int8, len(keys)),
            is_listed=self._read_array("entity_listed", np.bool_, len(keys)),
            background_frequencies=self._read_array("entity_english", np.float64, len(keys)),
        )

    def _read_scorer(self, venues: Venues, entity_count: int) -> Scorer:
        venue_clusters = self._read_group_indices("venue_spots", len(venues))
        grid = SpatialGrid(venues, venue_clusters, self._read_group_indices("spot_cells", venue_clusters.max() + 1))
        words = self._read_indices("topic_entities", None, entity_count)
        embeddings = self._read_array("topic_of_entities", np.float32, len(words), None)
        topic_model = TopicModel(
            words=words,
            idf_weights=self._read_array("topic_rarity", np.float32, len(words)),
            word_embeddings=embeddings,
            cluster_embeddings=self._read_array("topic_of_spots", np.float32, embeddings.shape[1], grid.cluster_count),
        )
        venue_priors = self._read_array("venue_priors", np.float32, len(venues))
        _check_condition((venue_priors > 0).all(), "venue_priors is not positive")
        return Scorer(
            grid=grid,
            venue_weights=self._read_matrix("to_venues", entity_count, len(venues)),
            cell_weights=self._read_matrix("to_cells", entity_count, len(grid.cell_centroids)),
            topic_model=topic_model,
            topic_weight=float(self._read_array("topic_weight", np.float64)),
            venue_priors=venue_priors,
        )

    def _read_array(self, name: str, dtype: Any, *expected_shape: int | None) -> Array:
        """None in `expected_shape` matches any size."""
        with self._archive.open(f"{name}.npy") as member:
            values = np.lib.format.read_array(member, allow_pickle=False).astype(dtype, casting="same_kind", copy=False)
        has_shape = all(expected in (None, size) for expected, size in zip(expected_shape, values.shape, strict=True))
        _check_condition(has_shape, f"{name} has shape {values.shape}; expected {expected_shape}")
        _check_condition(np.isfinite(values).all(), f"{name} is not finite")
        return values

    def _read_indices(self, name: str, length: int | None, upper_bound: int) -> Array:
        indices = self._read_array(name, np.int32, length)
        _check_condition(((indices >= 0) & (indices < upper_bound)).all(), f"{name} is outside [0, {upper_bound})")
        return indices

    def _read_group_indices(self, name: str, length: int) -> Array:
        groups = self._read_indices(name, length, length)
        _check_condition(np.bincount(groups).all(), f"{name} leaves a group empty")
        return groups

    def _read_matrix(self, name: str, row_count: int, column_count: int) -> Sparse:
        data = self._read_array(f"{name}_data", np.float32, None)
        indptr = self._read_indices(f"{name}_indptr", row_count + 1, len(data) + 1)
        _check_condition((np.diff(indptr) >= 0).all(), f"{name}_indptr is unsorted")
        _check_condition((data >= 0).all(), f"{name}_data is negative")
        indices = self._read_indices(f"{name}_indices", len(data), column_count)
        return csr_array((data, indices, indptr), shape=(row_count, column_count))


def _check_condition(condition: bool | np.bool_, violation: str) -> None:
    if not condition:
        raise ValueError(f"Invalid PoI model: {violation}.")
