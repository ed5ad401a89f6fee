"""Builds a local gazetteer from a user's layers, OpenStreetMap and GeoNames."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError
from ..core.feedback import NULL_FEEDBACK, Feedback, ScaledFeedback
from ..core.file_transaction import create_staging_directory
from ..core.input_table import Record, TableSource
from ..core.language_codes import parse_language_code
from ..core.records import Extent
from ..core.service_terms import OSM_CREDIT
from ..gazetteer.build.builder import Builder, open_builder
from ..gazetteer.build.geonames_importer import import_geonames
from ..gazetteer.build.layer_importer import LayerImporter
from ..gazetteer.build.osm_importer import import_osm
from ..gazetteer.build.output_guard import check_gazetteer_output
from ..layers.table_files import open_table

_IMPORT_FRACTION = 0.7
_MAX_LOGGED_TOWNS = 8
_HEADER_NAMES = ("name", "alias", "lat", "latitude", "street", "number", "address")


@dataclass
class GazetteerSources:
    layers: Sequence[tuple[str, TableSource]] = ()
    """Each table with its role: aliases, streets, addresses, venues, areas or places."""
    field_overrides: Mapping[str, str] = field(default_factory=dict)
    """By role, as in "name=PRE_DIR+ST_NAME; left_from=L_F_ADD"."""
    osm: Sequence[Path] = ()
    geonames: Sequence[Path] = ()
    language: str | None = None
    """The ISO 639-1 code of the street and venue names. By default it is detected."""


class GazetteerCounts(NamedTuple):
    streets: int
    addresses: int
    venues: int
    areas: int


def build_gazetteer(sources: GazetteerSources, output: Path, feedback: Feedback = NULL_FEEDBACK) -> GazetteerCounts:
    if not (sources.layers or sources.osm or sources.geonames):
        raise InputError("Give at least one input: streets, addresses, venues, areas, places, OSM or GeoNames.")
    language_code = parse_language_code(sources.language) if sources.language else None
    # The other layers are joined to the alias tables, so those are read first.
    layers = sorted(sources.layers, key=lambda layer: layer[0] != "aliases")
    source_count = len(layers) + len(sources.osm) + len(sources.geonames)
    bounds = [_IMPORT_FRACTION * index / source_count for index in range(source_count + 1)]
    source_feedbacks = (ScaledFeedback(feedback, start, end) for start, end in pairwise(bounds))
    with open_builder(output) as builder:
        importer = LayerImporter(builder, sources.field_overrides, feedback.info)
        for role, source in layers:
            _import_table(importer, role, source, next(source_feedbacks))
        importer.check_overrides_used()
        for paths, import_file in ((sources.osm, import_osm), (sources.geonames, import_geonames)):
            for path in paths:
                feedback.info(f"Reading {path.name}.")
                import_file(builder, path, next(source_feedbacks))
        return finish_gazetteer(builder, ScaledFeedback(feedback, _IMPORT_FRACTION, 1), language_code)


def finish_gazetteer(builder: Builder, feedback: Feedback, language_code: str | None = None) -> GazetteerCounts:
    """Write what `builder` has staged, and log a summary."""
    feedback.info("Joining streets and writing the index.")
    builder.finish(feedback, language_code)
    for table in builder.alias_tables:
        feedback.info(table.format_summary())
    counts = GazetteerCounts(*(builder.counts[name] for name in GazetteerCounts._fields))
    feedback.info(f"The gazetteer holds {', '.join(f'{count:,} {name}' for name, count in counts._asdict().items())}.")
    if towns := builder.town_names:
        remainder = f" and {len(towns) - _MAX_LOGGED_TOWNS:,} more" if len(towns) > _MAX_LOGGED_TOWNS else ""
        feedback.info(f"It covers {', '.join(towns[:_MAX_LOGGED_TOWNS])}{remainder}.")
    return counts


def download_osm(url: str, extent: Extent, output: Path, feedback: Feedback = NULL_FEEDBACK) -> GazetteerCounts:
    """Build the gazetteer `output` from the data that the Overpass server at `url` has for `extent`."""
    from ..services.overpass import download_extract

    # An unusable `output` fails before the server has run the query.
    check_gazetteer_output(output)
    directory = create_staging_directory(output)
    try:
        extract = directory / "download.osm"
        download_extract(url, extent, extract, feedback.info)
        counts = build_gazetteer(GazetteerSources(osm=[extract]), output, feedback)
    finally:
        shutil.rmtree(directory, ignore_errors=True)
    feedback.info(f"Credit the data to: {OSM_CREDIT}.")
    return counts


def _import_table(importer: LayerImporter, role: str, source: TableSource, feedback: Feedback) -> None:
    """Import a table without its malformed rows. In the user's own places, such a row is an error."""
    problems: list[str] = []

    def skip_malformed_records(records: Iterator[Record]) -> Iterator[Record]:
        problem_count = 0
        for record in records:
            if len(problems) == problem_count:
                yield record
            elif role == "places":
                raise InputError(problems[0])
            problem_count = len(problems)

    table = open_table(source, _HEADER_NAMES, feedback, problems.append)
    importer.import_layer(role, table._replace(records=skip_malformed_records(table.records)))
    if problems:
        feedback.info(f"  Malformed rows skipped: {len(problems):,}. {problems[0]}")
