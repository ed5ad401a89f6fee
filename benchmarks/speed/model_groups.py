"""The groups that build gazetteers, and that train and apply PoI models."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import osmium

from placelens.tests.download_server import DATA_DIRECTORY, serve_downloads
from placelens.tests.local_server import run_local_server

from .. import poi_scale, synthetic_geonames
from ..data_files import Record, read_records
from .inputs import Inputs
from .tables import TimingTable
from .timing import Timing
from .workspace import Workspace

EXTRACT_PATH, EXTRACT_EXTENT = "cities/aachen/aachen.osm.pbf", (5.97, 50.66, 6.22, 50.86)
SMALL_VENUE_COUNT = 20
PLACE_COUNT = 50_000

Measurements = Iterator[tuple[str, Timing]]


def measure_gazetteers(workspace: Workspace) -> None:
    table = TimingTable("Set-up and gazetteers")
    table.add_row("`qgis_process` alone", "lists the plugins", workspace.time_qgis_start())
    table.add_row("`qgis_process` setup", "a ready engine", workspace.time_algorithm("setup"))
    for label, sources in (
        ("2 streets", {"OSM": [DATA_DIRECTORY / "kansas.osm.pbf"]}),
        ("Philadelphia's layers", workspace.inputs.city_layers),
    ):
        for interface, timing in _time_build(workspace, sources):
            table.add_row(interface, label, timing)
    with ExitStack() as stack:
        for label, interface, timing in _time_downloads(workspace, stack):
            table.add_row(interface, f"{label}, from a local server", timing)


def measure_posts(workspace: Workspace) -> None:
    inputs, table = workspace.inputs, TimingTable("Short posts", "Rows")
    directory = inputs.data_directory / "tips/nyc_google"
    venues, tips, posts = (read_records(directory / f"{name}.csv.gz") for name in ("venues", "tips_train", "tips_dev"))
    for venue_count in (SMALL_VENUE_COUNT, max(SMALL_VENUE_COUNT + 1, inputs.scale_count(len(venues)))):
        by_id = {venue["venue_id"]: venue for venue in venues[:venue_count]}
        city_tips, city_posts = ([row for row in rows if row["venue_id"] in by_id] for rows in (tips, posts))
        model, points = workspace.create_path(".poi"), workspace.create_path(".gpkg")
        sources = _write_records(inputs, venues[:venue_count]), _write_records(inputs, city_tips)
        for interface, timing in _time_training(workspace, *sources, model):
            table.add_row(interface, f"{len(city_tips):,} tips of {len(by_id):,} venues", timing, len(city_tips))
        rows = inputs.write_rows([post["text"] for post in city_posts], "posts")
        positions = ((by_id[post["venue_id"]]["lat"], by_id[post["venue_id"]]["lon"]) for post in city_posts)
        truth = inputs.write_table(["id", "lat", "lon"], ((index, *item) for index, item in enumerate(positions)))
        for interface, timing in _time_ranking(workspace, rows.path, model, points, truth):
            table.add_row(interface, rows.label, timing, rows.count)

    city, tip_count = poi_scale.SyntheticCity(directory.parent), inputs.scale_count(poi_scale.TIP_COUNT)
    sources = (
        _write_records(inputs, list(city.generate_venues())),
        _write_records(inputs, list(city.generate_tips(tip_count))),
    )
    timing = workspace.time_algorithm(
        "trainpoi", VENUES=sources[0], TIPS=sources[1], OUTPUT=workspace.create_path(".poi")
    )
    label = f"{tip_count:,} synthetic tips of {poi_scale.VENUE_COUNT:,} venues"
    table.add_row("`qgis_process` trainpoi", label, timing, tip_count)


def _write_records(inputs: Inputs, records: list[Record]) -> Path:
    return inputs.write_table(list(records[0]), (record.values() for record in records))


def _time_build(workspace: Workspace, sources: dict[str, list[Path]]) -> Measurements:
    outputs = [workspace.create_path(".gpkg") for _ in range(3)]
    yield "`qgis_process` buildgazetteer", workspace.time_algorithm("buildgazetteer", **sources, OUTPUT=outputs[0])
    options = [item for role, paths in sources.items() for path in paths for item in (f"--{role.lower()}", path)]
    yield "`placelens build-gazetteer`", workspace.time_cli("build-gazetteer", *options, "-o", outputs[1])
    keywords = {role.lower(): paths[0] if role == "OSM" else paths for role, paths in sources.items()}
    yield "`api.build_gazetteer`", workspace.time_api("build_gazetteer", outputs[2], **keywords)


def _time_downloads(workspace: Workspace, stack: ExitStack) -> Iterator[tuple[str, str, Timing]]:
    """Each run gets its own server, since downloads are cached by URL."""
    extract_path, xml_path = workspace.inputs.data_directory / EXTRACT_PATH, workspace.create_path(".osm")
    with osmium.SimpleWriter(xml_path) as writer:
        osmium.apply(extract_path, writer)
    west, south, east, north = EXTRACT_EXTENT
    qgis_extent = f"{west},{east},{south},{north} [EPSG:4326]"
    dump_path = workspace.create_path(".zip")
    synthetic_geonames.write_dump(PLACE_COUNT, dump_path)

    def serve_extract() -> str:
        server = stack.enter_context(serve_downloads())
        server.add_extract("region", (west - 1, south - 1, east + 1, north + 1), extract_path.read_bytes())
        return server.index_url

    def serve_geonames() -> str:
        server = stack.enter_context(serve_downloads())
        server.files["/export/dump/allCountries.zip"] = dump_path.read_bytes()
        return server.geonames_url

    def serve_overpass() -> str:
        server = stack.enter_context(run_local_server())
        server.replies = [xml_path.read_text(encoding="utf-8")]
        return server.url

    def create_output() -> Path:
        return workspace.create_path(".gpkg")

    def create_region_parameters() -> dict[str, object]:
        return {"EXTENT": qgis_extent, "INDEX_URL": serve_extract(), "TIGER_URL": "", "OUTPUT": create_output()}

    def create_places_parameters() -> dict[str, object]:
        return {"GEONAMES_URL": serve_geonames(), "OUTPUT": create_output()}

    region, places = "Aachen", f"{PLACE_COUNT:,} synthetic places"
    time_algorithm, time_cli, time_api = workspace.time_algorithm, workspace.time_cli, workspace.time_api
    extent_options = ["--extent", *EXTRACT_EXTENT]
    yield region, "`qgis_process` downloadregion", time_algorithm("downloadregion", **create_region_parameters())
    options = [*extent_options, "--index-url", serve_extract(), "--tiger-url", "", "-o", create_output()]
    yield region, "`placelens download-region`", time_cli("download-region", *options)
    keywords = {"extent": EXTRACT_EXTENT, "index_url": serve_extract(), "tiger_url": ""}
    yield region, "`api.download_region`", time_api("download_region", create_output(), **keywords)

    parameters = {"EXTENT": qgis_extent, "SERVER": serve_overpass(), "ACCEPT_TERMS": "true", "OUTPUT": create_output()}
    yield region, "`qgis_process` downloadosm", time_algorithm("downloadosm", **parameters)
    options = [*extent_options, "--server", serve_overpass(), "--accept-terms", "-o", create_output()]
    yield region, "`placelens download-osm`", time_cli("download-osm", *options)
    yield (
        region,
        "`api.download_osm`",
        time_api("download_osm", create_output(), EXTRACT_EXTENT, server=serve_overpass()),
    )

    yield places, "`qgis_process` downloadplaces", time_algorithm("downloadplaces", **create_places_parameters())
    yield (
        places,
        "`placelens download-places`",
        time_cli("download-places", "--geonames-url", serve_geonames(), "-o", create_output()),
    )
    yield places, "`api.download_places`", time_api("download_places", create_output(), geonames_url=serve_geonames())

    region_timing, places_timing = workspace.time_dock(
        {"algorithm": "downloadregion", "parameters": create_region_parameters()},
        {"algorithm": "downloadplaces", "parameters": create_places_parameters()},
    )
    yield region, "Dock, download streets", region_timing
    yield places, "Dock, download places", places_timing


def _time_training(workspace: Workspace, venues: Path, tips: Path, model: Path) -> Measurements:
    yield "`qgis_process` trainpoi", workspace.time_algorithm("trainpoi", VENUES=venues, TIPS=tips, OUTPUT=model)
    output = workspace.create_path(".poi")
    yield "`placelens train-poi`", workspace.time_cli("train-poi", "--venues", venues, "--tips", tips, "-o", output)
    yield "`api.train_poi_model`", workspace.time_api("train_poi_model", workspace.create_path(".poi"), venues, tips)


def _time_ranking(workspace: Workspace, posts: Path, model: Path, points: Path, truth: Path) -> Measurements:
    parameters = {"INPUT": posts, "FIELDS": "text", "POI_MODEL": model, "MIN_CONFIDENCE": 0, "POINTS": points}
    yield "`qgis_process` rankpoi", workspace.time_algorithm("rankpoi", **parameters)
    options = ["--field", "text", "--poi-model", model, "--min-confidence", 0, "-o", workspace.create_path(".gpkg")]
    yield "`placelens rank-poi`", workspace.time_cli("rank-poi", posts, *options)
    yield "`api.rank_poi`", workspace.time_api("rank_poi", {"texts": posts}, model, min_confidence=0)
    yield "`qgis_process` evaluate", workspace.time_algorithm("evaluate", POINTS=points, TRUTH=truth)
    yield "`placelens evaluate`", workspace.time_cli("evaluate", "--points", points, "--truth", truth)
    yield "`api.evaluate_points`", workspace.time_api("evaluate_points", points, truth)
