"""The features of a toponym's candidates that do not depend on the rest of the document."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from math import cos, log2, log10, radians, sin

import numpy as np
from numpy.typing import NDArray

from ...gazetteer.entry import Entry, NameType
from ...gazetteer.schema import Setting
from ...gazetteer.world import WorldGazetteer
from ...languages import Language, list_countries
from ..candidates.candidate import Candidate, Toponym
from ..candidates.hierarchy import ADMIN1_TYPES, COUNTY_TYPES, compute_log_size, is_large_region
from ..candidates.joint_resolution import MAX_CODE_LENGTH
from ..candidates.name_variants import is_direction_name

FloatArray = NDArray[np.float32]

# These names are the stored keys of the weights file.
_ENTRY_FEATURE_NAMES = (
    "log_size", "large_size", "unknown_size", "prominence", "country", "state", "province", "county", "township",
    "village", "neighborhood", "region", "natural", "large_natural", "landmark", "airport", "postcode", "capital",
    "uses_language",
)  # fmt: skip
_MATCH_FEATURE_NAMES = (
    "alias", "code", "exonym", "foreign_exonym", "variant", "fuzzy", "enclosing", "label_mismatch",
    "inside_count", "near_count", "by_state_code", "by_country_code", "by_postcode", "skipped_known", "skipped_unknown",
    "skipped_size", "skips_division", "fallback", "country_code",
)  # fmt: skip
_RELATIVE_FEATURE_NAMES = ("size_gap", "prominence_gap", "log_share", "division_of_city")
_TOPONYM_FEATURE_NAMES = (
    "bias", "common_word", "direction_name", "qualified", "civic_usage", "embedded_usage", "unmarked_usage",
    "venue_usage", "partial_usage", "untagged_usage", "log_candidate_count", "log_name_length", "short_name",
    "multiword_name",
)  # fmt: skip
CANDIDATE_FEATURE_NAMES = _ENTRY_FEATURE_NAMES + _MATCH_FEATURE_NAMES + _RELATIVE_FEATURE_NAMES + _TOPONYM_FEATURE_NAMES

_LARGE_LOG_SIZE, _CITY_LOG_SIZE, _LOCAL_LOG_SIZE = 5.0, 5.5, 3.7
_MAX_PROMINENCE = 5
_TYPICAL_NAME_LENGTH = 8
_SIZE, _PROMINENCE = map(CANDIDATE_FEATURE_NAMES.index, ("log_size", "prominence"))


@dataclass(frozen=True, slots=True)
class CandidateFeatures:
    """The candidates of one toponym as arrays, with one row each."""

    features: FloatArray
    positions: NDArray[np.float64]
    """Unit vectors from the center of the Earth."""
    division_keys: NDArray[np.int64]
    """Hashes of the county, the first-level division and the country."""
    country_codes: list[str]


class CandidateFeatureExtractor:
    def __init__(self, world: WorldGazetteer) -> None:
        self._world = world
        self.common_words = world.common_words
        self._capital_keys = frozenset(world.get_setting(Setting.CAPITALS))

    def extract_features(self, toponym: Toponym, language: Language) -> CandidateFeatures:
        entries = [candidate.entry for candidate in toponym.candidates]
        country_codes = [self._world.country_codes.get(get_country_name(entry), "") for entry in entries]
        language_countries = list_language_countries(language)
        rows = [
            (
                *self._describe_entry(candidate),
                country_code in language_countries,
                *self._describe_match(candidate, toponym, language),
            )
            for candidate, country_code in zip(toponym.candidates, country_codes, strict=True)
        ]
        max_size, max_prominence = max(row[_SIZE] for row in rows), max(row[_PROMINENCE] for row in rows)
        log_total = log10(sum(10 ** row[_SIZE] for row in rows))
        has_city = any(entry.place_type == "town" and compute_log_size(entry) > _CITY_LOG_SIZE for entry in entries)
        shared = self._describe_toponym(toponym)
        features = [
            (
                *row,
                (row[_SIZE] - max_size) / 2,
                row[_PROMINENCE] - max_prominence,
                (row[_SIZE] - log_total) / 2,
                has_city and entry.place_type in ADMIN1_TYPES,
                *shared,
            )
            for row, entry in zip(rows, entries, strict=True)
        ]
        return CandidateFeatures(
            np.array(features, np.float32),
            np.array([_compute_unit_vector(entry) for entry in entries]),
            np.array([_hash_divisions(entry) for entry in entries], np.int64),
            country_codes,
        )

    def _describe_entry(self, candidate: Candidate) -> tuple[float, ...]:
        entry, place_type = candidate.entry, candidate.entry.place_type
        is_large, is_natural = is_large_region(entry), entry.label == "natural"
        if entry.population or not (candidate.is_local or is_large or entry.label != "area"):
            log_size = compute_log_size(entry) - _LARGE_LOG_SIZE
        else:
            # A sea or a landmark has no population, so its prominence is used instead.
            log_size = _LOCAL_LOG_SIZE - _LARGE_LOG_SIZE if candidate.is_local else entry.prominence * 0.7 - 2
        return (
            log_size,
            max(0.0, log_size),
            not entry.population and entry.label == "area" and not is_large and not candidate.is_local,
            entry.prominence / _MAX_PROMINENCE * 2,
            place_type == "country",
            place_type == "state",
            place_type == "province",
            place_type in COUNTY_TYPES,
            place_type == "township",
            place_type == "village",
            place_type == "neighbourhood",
            place_type in ("region", "continent"),
            is_natural,
            is_natural and is_large,
            entry.label == "venue" and place_type != "airport",
            place_type == "airport",
            entry.label == "postcode",
            entry.key in self._capital_keys,
        )

    def _describe_match(self, candidate: Candidate, toponym: Toponym, language: Language) -> tuple[float, ...]:
        entry, fit = candidate.entry, candidate.fit
        is_natural = entry.label == "natural"
        is_exonym = candidate.name_type == NameType.EXONYM
        is_own_exonym = is_exonym and language.code in self._world.get_name_languages(candidate.name, entry.fid)
        return (
            candidate.name_type == NameType.ALIAS and entry.place_type != "country",
            candidate.is_code and not (is_natural and toponym.usage == "natural"),
            is_own_exonym,
            is_exonym and not is_own_exonym,
            candidate.match_type == "variant",
            candidate.match_type == "fuzzy",
            candidate.match_type == "enclosing",
            is_natural != (toponym.usage == "natural") and toponym.usage != "venue",
            min(fit.inside_count, 2),
            min(fit.near_count, 2),
            fit.by_state_code,
            fit.by_country_code,
            fit.by_postcode,
            fit.skipped_known_count > 0,
            fit.skipped_unknown_count > 0,
            fit.skipped_log_size / _LARGE_LOG_SIZE,
            fit.skips_division,
            bool(fit.finer_names),
            candidate.is_code and entry.place_type == "country",
        )

    def _describe_toponym(self, toponym: Toponym) -> tuple[float, ...]:
        name, is_qualified = toponym.name, toponym.is_qualified
        return (
            1.0,
            name in self.common_words and not is_qualified,
            not is_qualified and is_direction_name(name) and toponym.candidates[0].entry.place_type != "country",
            is_qualified,
            toponym.usage == "civic",
            toponym.usage == "embedded",
            toponym.usage == "unmarked",
            toponym.usage == "venue",
            toponym.usage == "partial",
            toponym.usage == "untagged",
            log10(len(toponym.candidates)),
            log2(len(name) / _TYPICAL_NAME_LENGTH),
            len(name) <= MAX_CODE_LENGTH and name.isascii(),
            " " in name,
        )


@cache
def list_language_countries(language: Language) -> frozenset[str]:
    """Return the ISO codes of the countries that use `language`."""
    return frozenset(country.code for country in list_countries() if language.code in country.language_codes)


def get_country_name(entry: Entry) -> str:
    return entry.name if entry.place_type == "country" else entry.country


def _compute_unit_vector(entry: Entry) -> tuple[float, float, float]:
    lat, lon = radians(entry.lat), radians(entry.lon)
    return cos(lat) * cos(lon), cos(lat) * sin(lon), sin(lat)


def _hash_divisions(entry: Entry) -> tuple[int, int, int]:
    """An entry that lacks a division shares it with no other entry."""
    unique = entry.lat, entry.lon
    country = get_country_name(entry) or unique
    admin1 = (entry.name if entry.place_type in ADMIN1_TYPES else entry.admin1) or unique
    county = (entry.name if entry.place_type in COUNTY_TYPES else entry.county) or unique
    return hash((country, admin1, county)), hash((country, admin1)), hash(country)
