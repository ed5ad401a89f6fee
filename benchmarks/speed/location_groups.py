"""The groups that geocode location strings, and that analyze or update a result."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from pathlib import Path

from .inputs import TableInput
from .tables import TimingTable
from .timing import Timing
from .workspace import RELEASE_COMMIT, Workspace, get_call_timing

ADDRESS_COUNT, COORDINATE_COUNT, RELEASE_COORDINATE_COUNT = 40_000, 20_000, 500
RESULT_POINT_COUNT, SMALL_RESULT_POINT_COUNT = 20_000, 20
UPDATE_FILE_COUNT, NEW_FILE_COUNT = 5_000, 10
_RELEASE_LABEL = f"`api.geocode` of {RELEASE_COMMIT}, models loaded"


def measure_locations(workspace: Workspace) -> None:
    inputs = workspace.inputs
    addresses = inputs.list_addresses(inputs.scale_count(ADDRESS_COUNT))
    rows, release_gazetteer = inputs.write_rows(addresses, "distinct addresses"), workspace.create_path(".gpkg")
    workspace.time_release_algorithm("buildgazetteer", **inputs.city_layers, OUTPUT=release_gazetteer)
    table = TimingTable("Addresses, with Philadelphia's gazetteer", "Rows", RELEASE_COMMIT)
    table.add_peer_row(_RELEASE_LABEL, rows.label, _time_release(workspace, rows, release_gazetteer), rows.count)
    _time_geocoding(workspace, table, rows, workspace.city_gazetteer)
    [timing] = workspace.time_dock({"layer": rows.path, "algorithm": "geocode", "gazetteer": workspace.city_gazetteer})
    table.add_row("Dock, layer", rows.label, timing, rows.count)
    _time_geocoding(workspace, table, inputs.write_rows(addresses[:1], "address"), workspace.city_gazetteer)

    coordinates = list(inputs.generate_coordinates(inputs.scale_count(COORDINATE_COUNT)))
    sample = inputs.write_rows(coordinates[: inputs.scale_count(RELEASE_COORDINATE_COUNT)], "coordinates")
    table = TimingTable("Scattered coordinates", "Rows", RELEASE_COMMIT)
    table.add_peer_row(_RELEASE_LABEL, sample.label, _time_release(workspace, sample, None), sample.count)
    _time_geocoding(workspace, table, inputs.write_rows(coordinates, "coordinates"), None)


def measure_result_operations(workspace: Workspace) -> None:
    inputs = workspace.inputs
    areas = inputs.data_directory / "cities/philadelphia/neighborhoods.geojson"
    table = TimingTable("Operations on a result", "Rows")
    for point_count in (SMALL_RESULT_POINT_COUNT, inputs.scale_count(RESULT_POINT_COUNT)):
        rows, points = inputs.write_rows(inputs.list_addresses(point_count), "points"), workspace.create_path(".gpkg")
        workspace.time_algorithm(
            "geocode", INPUT=rows.path, FIELDS="text", GAZETTEER=workspace.city_gazetteer, POINTS=points
        )
        for interface, timing in _time_result_operations(workspace, points, areas):
            table.add_row(interface, rows.label, timing, rows.count if point_count != SMALL_RESULT_POINT_COUNT else 0)

    for file_count in (1, inputs.scale_count(UPDATE_FILE_COUNT)):
        directory, result = inputs.write_files(inputs.sentences[:file_count]), workspace.create_path(".gpkg")
        workspace.time_algorithm("mapfiles", FOLDER=directory, **workspace.create_outputs(result))
        inputs.write_files(inputs.sentences[-NEW_FILE_COUNT:], directory, "new")
        label, copy = f"{NEW_FILE_COUNT} new files beside {file_count:,}", workspace.create_path(".gpkg")
        shutil.copy(result, copy)
        table.add_row("`qgis_process` update", label, workspace.time_algorithm("update", RESULT=result))
    [timing] = workspace.time_dock({"algorithm": "update", "parameters": {"RESULT": copy}})
    table.add_row("Dock, update", label, timing)


def _time_release(workspace: Workspace, rows: TableInput, gazetteer: Path | None) -> Timing:
    arguments = {"texts": rows.path}, {"settings": {"gazetteer": gazetteer}}
    return get_call_timing(workspace.time_release_api("geocode", *arguments, warm_up=True))


def _time_geocoding(workspace: Workspace, table: TimingTable, rows: TableInput, gazetteer: Path | None) -> None:
    def add_row(interface: str, timing: Timing) -> None:
        table.add_row(interface, rows.label, timing, rows.count)

    settings = {"settings": {"gazetteer": gazetteer}}
    add_row(
        "`api.geocode`", timing := workspace.time_api("geocode", {"texts": rows.path}, settings, warm_up=rows.count > 1)
    )
    if rows.count > 1:
        add_row("`api.geocode`, models loaded", get_call_timing(timing))
    add_row("`api.geocode_dataframe`", workspace.time_api("geocode_dataframe", {"frame": rows.path}, "text", settings))
    options = ["--field", "text", *(["--gazetteer", gazetteer] if gazetteer else [])]
    add_row(
        "`placelens geocode`", workspace.time_cli("geocode", rows.path, *options, "-o", workspace.create_path(".gpkg"))
    )
    parameters = {"INPUT": rows.path, "FIELDS": "text", "GAZETTEER": [gazetteer] if gazetteer else []}
    add_row("`qgis_process` geocode", workspace.time_algorithm("geocode", **parameters, **workspace.create_outputs()))


def _time_result_operations(workspace: Workspace, points: Path, areas: Path) -> Iterator[tuple[str, Timing]]:
    create_path = workspace.create_path

    def create_parameters() -> dict[str, dict[str, Path]]:
        return {
            "coverage": {
                "POINTS": points,
                "AREAS": areas,
                "OUTPUT": create_path(".gpkg"),
                "REPORT": create_path(".html"),
            },
            "webmap": {"POINTS": points, "OUTPUT": create_path(".html")},
        }

    for name, parameters in create_parameters().items():
        yield f"`qgis_process` {name}", workspace.time_algorithm(name, **parameters)
    steps = [{"algorithm": name, "parameters": parameters} for name, parameters in create_parameters().items()]
    yield from zip(("Dock, coverage", "Dock, web map"), workspace.time_dock(*steps), strict=True)
    outputs = ["--report", create_path(".html"), "-o", create_path(".gpkg")]
    yield "`placelens coverage`", workspace.time_cli("coverage", "--points", points, "--areas", areas, *outputs)
    yield "`placelens web-map`", workspace.time_cli("web-map", "--points", points, "-o", create_path(".html"))
    yield "`api.compute_coverage`", workspace.time_api("compute_coverage", points, areas, report=create_path(".html"))
    yield "`api.write_web_map`", workspace.time_api("write_web_map", create_path(".html"), points)
