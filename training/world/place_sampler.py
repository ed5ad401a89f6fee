"""Samples places from the world gazetteer, about as often as texts name them."""

import random
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from placelens.engine.gazetteer.entry import Entry
from placelens.engine.gazetteer.schema import Setting
from placelens.engine.gazetteer.world import WorldGazetteer
from placelens.engine.geocoding.candidates.hierarchy import ADMIN1_TYPES, COUNTY_TYPES
from placelens.engine.geocoding.disambiguation.candidate_features import list_language_countries
from placelens.engine.languages import Language

LANGUAGE_FACTOR = 4
"""How much more often a text names a place in a country that uses its language."""
# A neighborhood is usually written with its town.
_NEIGHBORHOOD_FACTOR = 0.05
_ROW = np.dtype([("fid", int), ("size", float), ("country_code", "U2")])


class PlaceSampler:
    """Its strata are those of `get_stratum`, and "state" and "capital"."""

    def __init__(self, world: WorldGazetteer, generator: random.Random) -> None:
        self._world, self._random = world, generator
        strata = defaultdict(list)
        query = "SELECT fid, label, place_type, population, prominence, country, key FROM places"
        capital_keys = set(world.get_setting(Setting.CAPITALS))
        for fid, label, place_type, population, prominence, country, key in world.query_rows(query):
            # Prominence replaces the population that a sea or a landmark lacks, and adds to that of a town.
            size = (
                (population or 300) * 1.5**prominence if label == "area" and place_type != "region" else 5.0**prominence
            ) * (_NEIGHBORHOOD_FACTOR if place_type == "neighbourhood" else 1)
            row = (fid, size, world.country_codes.get(country, ""))
            strata[get_stratum(label, place_type)].append(row)
            if place_type == "state" or key in capital_keys:
                strata["state" if place_type == "state" else "capital"].append(row)
        self._strata = {stratum: np.array(rows, _ROW) for stratum, rows in strata.items()}
        self._cumulative_weights: dict[tuple[str, float, Language], NDArray[np.float64]] = {}

    def list_entries(self, stratum: str) -> list[Entry]:
        return list(map(self._get_entry, self._strata[stratum]["fid"].tolist()))

    def sample_entry(self, stratum: str, exponent: float, language: Language) -> Entry:
        """Return a place in proportion to its size to the power of `exponent`."""
        rows, key = self._strata[stratum], (stratum, exponent, language)
        if key not in self._cumulative_weights:
            uses_language = np.isin(rows["country_code"], list(list_language_countries(language)))
            factors = np.where(uses_language, LANGUAGE_FACTOR, 1)
            self._cumulative_weights[key] = np.cumsum(rows["size"] ** exponent * factors)
        weights = self._cumulative_weights[key]
        return self._get_entry(int(rows["fid"][weights.searchsorted(self._random.random() * weights[-1])]))

    def _get_entry(self, fid: int) -> Entry:
        entry = self._world.get_entry(fid)
        assert entry is not None
        return entry


def get_stratum(label: str, place_type: str) -> str:
    if label != "area" or place_type == "country":
        return label if label != "area" else place_type
    if place_type in ADMIN1_TYPES or place_type in COUNTY_TYPES:
        return "admin1" if place_type in ADMIN1_TYPES else "county"
    return "region" if place_type in ("region", "continent") else "town"
