"""Imports a GeoNames dump of features or of postal codes into a local gazetteer."""

from __future__ import annotations

from pathlib import Path

from ...core.download_plan import GEONAMES_CREDIT
from ...core.feedback import Feedback
from .builder import Builder
from .geonames_reader import FEATURE_COLUMN_COUNT, POSTCODE_COLUMN_COUNT, RowReader, parse_feature, parse_position


def import_geonames(builder: Builder, path: Path, feedback: Feedback) -> None:
    def import_feature(cells: list[str]) -> None:
        if feature := parse_feature(cells):
            builder.add_place(*feature, is_in_region=False)

    def import_postcode(cells: list[str]) -> None:
        builder.staging.add_postcode(cells[1], parse_position(cells[9], cells[10]))

    builder.attributions.append(GEONAMES_CREDIT)
    RowReader(path, feedback).read_rows({FEATURE_COLUMN_COUNT: import_feature, POSTCODE_COLUMN_COUNT: import_postcode})
