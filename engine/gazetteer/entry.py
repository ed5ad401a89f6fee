"""The records of a gazetteer."""

from __future__ import annotations

from enum import IntEnum
from typing import Literal, NamedTuple

Label = Literal["area", "natural", "venue", "postcode"]

# Validated against the positions of scenes in US local news relative to their town centers.
_RADIUS_COEFFICIENT_M, _RADIUS_EXPONENT, _MIN_TOWN_RADIUS_M = 190, 0.33, 1600


def estimate_town_radius_m(population: int) -> float:
    """Return the radius that contains 90% of a town of `population` inhabitants."""
    return max(_MIN_TOWN_RADIUS_M, _RADIUS_COEFFICIENT_M * population**_RADIUS_EXPONENT)


class NameType(IntEnum):
    """The relation of a name to its entry. The values are stored."""

    MAIN = 0
    ALIAS = 1
    CODE = 2
    """A name that is mainly used as a qualifier: "OR" in "Salem, OR", "Kent" in "Dover, Kent"."""
    EXONYM = 3
    """A name only in languages other than English and the place's own: "Mailand" for Milan."""


class Entry(NamedTuple):
    """One place. `town`, `county`, `admin1` and `country` name its containers, and never the entry itself."""

    name: str
    label: Label
    place_type: str
    lat: float
    lon: float
    radius_m: float
    population: int = 0
    town: str = ""
    county: str = ""
    admin1: str = ""
    country: str = ""
    key: str = ""
    """The identifier in the source data, such as "geonames:4180386"."""
    is_user_defined: bool = False
    """True for an entry of the user's own place list, which outranks every other source."""
    fid: int = 0
    """The row id in the file, assigned by the writer."""
    prominence: float = 0
    """How widely the place is known, from 0 to 5. Only the world gazetteer stores it."""


class NameMatch(NamedTuple):
    """An entry, with the type of the name that matched a query."""

    entry: Entry
    name_type: NameType
