"""Placelens for Python programs, with no QGIS."""

from ..engine.core.errors import InputError, InstallationError, PlacelensError, ServiceError
from ..engine.core.records import Document, Extent, MappedDocument, Mention, Part, Place, Placement
from ..engine.core.settings import Settings
from .analysis import compute_coverage, evaluate_points
from .dataframes import geocode_dataframe, map_dataframe
from .gazetteers import build_gazetteer, download_osm, download_places, download_region
from .short_posts import rank_poi, train_poi_model
from .texts import extract, geocode, map_files, map_texts, resolve_spans
from .web_maps import write_web_map

__all__ = [
    "Document", "Extent", "InputError", "InstallationError", "MappedDocument", "Mention", "Part", "Place",
    "PlacelensError", "Placement", "ServiceError", "Settings", "build_gazetteer", "compute_coverage", "download_osm",
    "download_places", "download_region", "evaluate_points", "extract", "geocode", "geocode_dataframe",
    "map_dataframe", "map_files", "map_texts", "rank_poi", "resolve_spans", "train_poi_model", "write_web_map",
]  # fmt: skip
