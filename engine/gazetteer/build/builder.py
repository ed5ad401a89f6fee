"""Collects features from any sources, in any order, and writes one local gazetteer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import shapely

from ...addresses.address_locale import AddressLocale
from ...addresses.locale_detection import detect_address_locale
from ...core.errors import InputError
from ...core.feedback import Feedback
from ...core.gazetteer_info import compute_coverage_extent
from ...geometry.centroids import compute_median_centroid
from ...geometry.geodesy import LatLon
from ...text.normalization import normalize_name
from ..entry import Entry
from ..local_locale import encode_locale
from ..local_schema import LOCAL_TABLES, LOCAL_VERSION, get_grid_cell, get_postal_area
from ..reverse_geocoder import ReverseGeocoder
from ..schema import Setting
from ..world import open_world
from ..writer import GazetteerWriter, write_gazetteer
from .aliases import AliasTable
from .output_guard import check_gazetteer_output
from .place_types import classify_venue
from .region_builder import RegionBuilder
from .staging_database import StagedVenue, StagingDatabase
from .street_assembly import assemble_streets
from .street_writer import StreetWriter
from .venue_writer import index_venue

_MIN_NUMERIC_POSTCODE_RADIUS_M = 1000
_MIN_ALPHANUMERIC_POSTCODE_RADIUS_M = 120
"""Postcodes with letters, as in Britain and Canada, cover a few houses."""


class Builder:
    """Streets, addresses and postcode positions are added through `staging`."""

    def __init__(self, writer: GazetteerWriter, staging: StagingDatabase, reverse_geocoder: ReverseGeocoder) -> None:
        self.writer = writer
        self.staging = staging
        self.region = RegionBuilder(writer, reverse_geocoder)
        self.name = ""
        """For the gazetteer's description. By default, the town with the most features."""
        self.attributions: list[str] = []
        self.counts: Counter[str] = Counter()
        self.town_names: list[str] = []
        self.alias_tables: list[AliasTable] = []
        self._reverse_geocoder = reverse_geocoder
        self._postcodes: set[str] = set()
        writer.connection.executescript(LOCAL_TABLES)
        writer.register_layer("streets", "GEOMETRY")
        writer.set_setting(Setting.LOCAL_VERSION, LOCAL_VERSION)

    def add_place(
        self,
        entry: Entry,
        aliases: Sequence[str] = (),
        shape: shapely.Geometry | None = None,
        is_in_region: bool = True,
    ) -> None:
        """Add an entry as it is. `is_in_region` is false for the rows of a list that may span a whole country."""
        boundary = shape if shape is not None and shape.area else None
        wkb = boundary.wkb if boundary else None
        if entry.label == "venue":
            self.staging.add_venue(StagedVenue(entry, list(aliases), wkb, None))
            return
        self._write_entry(entry, aliases, wkb)
        if entry.place_type == "town" and is_in_region:
            self.region.add_town(entry, boundary)

    def add_venue(
        self, entry: Entry, aliases: Sequence[str], shape: shapely.Geometry, category: str, layer_name: str = ""
    ) -> None:
        """Add a venue of the region. Its place type is derived from its name, `category` and `layer_name`."""
        wkb = shape.wkb if shape.area else None
        self.staging.add_venue(StagedVenue(entry, list(aliases), wkb, (category, layer_name)))

    def find_country_code(self, position: LatLon) -> str:
        town = self._reverse_geocoder.find_town(*position)
        return self._reverse_geocoder.world.country_codes.get(town.country, "") if town else ""

    def finish(self, feedback: Feedback, language_code: str | None = None) -> None:
        """Write everything that is staged, once all sources are read. `language_code` is detected by default."""
        locale = self._choose_locale(language_code)
        feedback.info(f"Street and venue names are read as {locale.language.name}.")
        self.writer.set_setting(Setting.ADDRESS_LOCALE, encode_locale(locale))
        self._write_streets(locale, feedback)
        self._write_venues(locale)
        self._write_postcodes(locale)
        if not self.counts.total():
            raise InputError("The inputs hold no named streets, addresses, venues or areas, so nothing was built.")
        self.town_names = self.region.write_towns()
        name = self.name or next(iter(self.town_names), "")
        attribution = "; ".join(dict.fromkeys(self.attributions))
        self.writer.set_info(name, "streets", compute_coverage_extent(self.writer.connection), attribution)

    def _choose_locale(self, language_code: str | None) -> AddressLocale:
        country_codes = Counter(filter(None, map(self.find_country_code, self.staging.sample_positions())))
        country_code = max(country_codes, key=country_codes.__getitem__, default="")
        if language_code:
            return AddressLocale(language_code, country_code)
        return detect_address_locale(self.staging.sample_street_names(), country_code)

    def _write_streets(self, locale: AddressLocale, feedback: Feedback) -> None:
        street_writer = StreetWriter(self.writer, self.region, locale, self._find_aliases)
        total_row_count, row_count = self.staging.count_street_rows(), 0
        for segments, addresses in self.staging.iter_street_groups(locale):
            for street in assemble_streets(segments, addresses, locale):
                street_writer.write_street(street)
                self.counts["streets"] += 1
            row_count += len(segments) + len(addresses)
            feedback.report_progress(row_count / total_row_count)
        [(self.counts["addresses"],)] = self.writer.connection.execute("SELECT count(*) FROM addresses")

    def _write_venues(self, locale: AddressLocale) -> None:
        for entry, aliases, wkb, descriptions in self.staging.iter_venues():
            if descriptions:
                point = complex(entry.lon, entry.lat)
                name, place_type = classify_venue(entry.name, *descriptions, locale)
                town = entry.town or self.region.find_town_name(point)
                entry = entry._replace(name=name, place_type=place_type, town=town)
                self.region.add_coverage([get_grid_cell(point)], point, town)
            aliases += self._find_aliases(entry.name)
            index_venue(self.writer, self.writer.add_entry(entry, aliases, wkb), entry, aliases, locale)
            self.counts["venues"] += 1

    def _write_postcodes(self, locale: AddressLocale) -> None:
        """Write an approximate entry for each staged postcode that has no polygon."""
        for code, points in self.staging.iter_postcodes(locale):
            if normalize_name(code) not in self._postcodes:
                lat, lon, radius_m = compute_median_centroid(points)
                is_numeric = not any(map(str.isalpha, code))
                min_radius_m = _MIN_NUMERIC_POSTCODE_RADIUS_M if is_numeric else _MIN_ALPHANUMERIC_POSTCODE_RADIUS_M
                self._write_entry(Entry(code, "postcode", "postcode", lat, lon, round(max(radius_m, min_radius_m))))
        self.writer.set_setting(Setting.POSTAL_AREAS, sorted(set(map(get_postal_area, self._postcodes))))

    def _find_aliases(self, name: str) -> list[str]:
        return [alias for table in self.alias_tables for alias in table.find_aliases(name)]

    def _write_entry(self, entry: Entry, aliases: Sequence[str] = (), wkb: bytes | None = None) -> None:
        aliases = [*aliases, *self._find_aliases(entry.name)]
        if entry.label == "postcode":
            aliases.append(entry.name.replace(" ", ""))
            self._postcodes.add(normalize_name(entry.name))
        self.writer.add_entry(entry, aliases, wkb)
        self.counts["areas"] += 1


@contextmanager
def open_builder(path: Path) -> Iterator[Builder]:
    """Yield a builder whose file replaces `path` only if the block succeeds. The block must call `finish`."""
    check_gazetteer_output(path)
    with closing(open_world()) as world, write_gazetteer(path) as writer, closing(StagingDatabase()) as staging:
        yield Builder(writer, staging, ReverseGeocoder(world))
