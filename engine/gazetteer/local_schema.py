"""The tables that a local gazetteer has in addition to those of `schema`."""

from __future__ import annotations

import struct
from itertools import takewhile
from math import floor

from ..core.gazetteer_info import CELL_DEGREES as CELL_DEGREES

LOCAL_VERSION = 2
"""The version of these tables and of the normalization that turns street and venue names into keys."""

SEGMENT_DTYPE = struct.Struct("<5i")
"""One record of `streets.segments`: vertex count, then the first and last house number on the left and on the right."""
NO_NUMBER = -1
Cell = tuple[int, int]

LOCAL_TABLES = """
CREATE TABLE streets (
    fid INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, geom GEOMETRY, name TEXT NOT NULL, town TEXT NOT NULL,
    segments BLOB NOT NULL, has_addresses BOOLEAN NOT NULL, is_hyphenated BOOLEAN NOT NULL);
CREATE TABLE street_names (
    key TEXT NOT NULL, street INTEGER NOT NULL, type TEXT NOT NULL, prefix TEXT NOT NULL, suffix TEXT NOT NULL,
    weight REAL NOT NULL, PRIMARY KEY (key, street, type, prefix, suffix)) WITHOUT ROWID;
CREATE TABLE addresses (
    street INTEGER NOT NULL, number INTEGER NOT NULL, letter TEXT NOT NULL, lat REAL NOT NULL, lon REAL NOT NULL,
    spread_m INTEGER NOT NULL, is_venue BOOLEAN NOT NULL, PRIMARY KEY (street, number, letter)) WITHOUT ROWID;
CREATE TABLE venue_names (
    word TEXT NOT NULL, place INTEGER NOT NULL, words TEXT NOT NULL, type TEXT NOT NULL, implied_type TEXT NOT NULL,
    weight REAL NOT NULL, PRIMARY KEY (word, place, words, type)) WITHOUT ROWID;
CREATE TABLE coverage (x INTEGER NOT NULL, y INTEGER NOT NULL, PRIMARY KEY (x, y)) WITHOUT ROWID;
"""


def get_postal_area(postcode: str) -> str:
    """Return the prefix that a region's postcodes share: 191 for 19104, LE for LE15 6AL."""
    letters = "".join(takewhile(str.isalpha, postcode)).upper()
    return letters or postcode[:3]


def get_grid_cell(point: complex) -> Cell:
    """Return the grid cell, about 500 m wide, that contains `point`, which is longitude + latitude * 1j."""
    return floor(point.real / CELL_DEGREES), floor(point.imag / CELL_DEGREES)
