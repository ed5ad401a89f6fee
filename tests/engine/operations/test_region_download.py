import io
from datetime import date

import pytest
import shapefile

from placelens import api
from placelens.engine.core.errors import InputError, ServiceError
from placelens.engine.core.gazetteer_info import read_gazetteer_info
from placelens.engine.core.records import Extent
from placelens.engine.operations.region_download import RegionRequest, download_region, plan_region
from placelens.tests.download_server import create_zip

YEAR = date.today().year - 1
SALINE_COUNTY_PATH = f"/tiger/TIGER{YEAR}/ADDRFEAT/tl_{YEAR}_20169_addrfeat.zip"


def create_range_file():
    parts = {suffix: io.BytesIO() for suffix in ("shp", "shx", "dbf")}
    with shapefile.Writer(**parts) as writer:
        for name in ("TLID", "FULLNAME", "LFROMHN", "LTOHN", "RFROMHN", "RTOHN", "ZIPL"):
            writer.field(name, "C")
        for name, lat in (("Mill Ln", 38.84003), ("Distant Rd", 39.9)):
            writer.line([[(-97.615, lat), (-97.605, lat)]])
            writer.record("1", name, "2", "398", "1", "399", "67401")
    return create_zip({f"ranges.{suffix}": part.getvalue() for suffix, part in parts.items()})


@pytest.fixture
def create_request(download_server):
    download_server.add_extract("us", (-125, 24, -66, 50), b"")
    download_server.add_kansas_extract()
    download_server.files[SALINE_COUNTY_PATH] = create_range_file()
    urls = {"index_url": download_server.index_url, "tiger_url": download_server.tiger_url}
    return lambda place="", **options: RegionRequest(place, **urls | options)


@pytest.fixture
def output(tmp_path):
    (tmp_path / "output").mkdir()
    return tmp_path / "output" / "region.gpkg"


def geocode_location(text, gazetteer):
    [document] = api.geocode([text], api.Settings(gazetteer=gazetteer))
    return document.placements[0].place


def test_plan_reports_area_size_and_terms_without_downloading(download_server, create_request):
    plan = plan_region(create_request("Salina, Kansas"))
    assert plan.name == "Salina, Kansas, United States"
    assert plan.extent.contains(38.84, -97.61)
    assert [file.url.removeprefix(download_server.url) for file in plan.files] == [
        SALINE_COUNTY_PATH,
        "/kansas-latest.osm.pbf",
    ]
    assert plan.download_bytes == sum(
        len(download_server.files[path]) for path in (SALINE_COUNTY_PATH, "/kansas-270101.osm.pbf")
    )
    assert "ODbL" in plan.terms
    assert [request.path for request in download_server.list_downloads("")] == ["/index.json"]
    assert not any("salina" in f"{request.path} {request.headers}".lower() for request in download_server.requests)


@pytest.mark.parametrize("supports_head", [True, False])
@pytest.mark.parametrize(
    "area", [{"place": "Salina, KS"}, {"place": "Saline County, Kansas"}, {"extent": Extent(-97.7, 38.8, -97.5, 38.9)}]
)
def test_gazetteer_has_clipped_extract_and_address_ranges(
    download_server, create_request, output, feedback, area, supports_head
):
    download_server.supports_head = supports_head
    counts = download_region(create_request(**area), output, feedback)
    assert (counts.streets, counts.addresses, counts.venues) == (1, 1, 1)
    surveyed, interpolated = (geocode_location(f"{number} Mill Lane, Salina, KS", output) for number in (12, 300))
    assert (surveyed.lon, surveyed.precision) == (-97.61, "address")
    assert (interpolated.lon, interpolated.precision) == (pytest.approx(-97.6075, abs=2e-4), "address")
    assert feedback.fractions == sorted(feedback.fractions)
    assert feedback.text.index("ODbL") < feedback.text.index("Downloading")
    info = read_gazetteer_info(output)
    assert (info.name[:5], info.kind, info.date, info.has_streets) == (
        "Salin",
        "streets",
        date.today().isoformat(),
        True,
    )
    assert info.extent.contains(38.84, -97.61)
    assert "OpenStreetMap" in info.attribution
    assert "TIGER" in info.attribution


def test_second_town_reuses_extract_and_missing_ranges_are_logged(download_server, create_request, output, feedback):
    download_region(create_request("Salina, Kansas"), output)
    download_region(create_request("Wichita, Kansas"), output, feedback)
    assert geocode_location("7 Quay Road, Wichita, KS", output).precision == "address"
    assert len(download_server.list_downloads("270101.osm.pbf")) == 1
    assert "has no TIGER/Line address ranges of Sedgwick County" in feedback.text


@pytest.mark.parametrize(
    ("path", "reply", "cause"),
    [
        ("/index.json", 404, "index.json .*404"),
        ("/kansas-270101.osm.pbf", 404, "kansas-latest.osm.pbf .*404"),
        ("/kansas-270101.osm.pbf.md5", b"f" * 32, "MD5"),
        (SALINE_COUNTY_PATH, 403, "403.* leave TIGER_URL empty"),
    ],
)
def test_failed_download_leaves_no_output(download_server, create_request, output, path, reply, cause):
    download_server.files[path] = reply
    with pytest.raises(ServiceError, match=cause):
        download_region(create_request("Salina, Kansas"), output)
    assert not any(output.parent.iterdir())


def test_empty_tiger_url_omits_ranges(download_server, create_request, output):
    assert download_region(create_request("Salina, Kansas", tiger_url=""), output).streets == 1
    assert not any("tiger" in request.path for request in download_server.requests)


def test_corrupt_extract_without_checksum_is_not_reused(download_server, create_request, output):
    path = "/kansas-270101.osm.pbf"
    content = download_server.files[path]
    download_server.files |= {path: content[:-30], f"{path}.md5": 404}
    with pytest.raises(InputError, match="cannot be read as OpenStreetMap"):
        download_region(create_request("Salina, Kansas"), output)
    assert not any(output.parent.iterdir())
    download_server.files[path] = content
    assert download_region(create_request("Salina, Kansas"), output).streets == 1


@pytest.mark.parametrize(
    ("area", "cause"),
    [
        ({}, "either PLACE"),
        ({"place": "Salina", "extent": Extent(0, 0, 1, 1)}, "not both"),
        ({"place": "Qwzxville, Kansas"}, "not in the world gazetteer"),
        ({"place": "Springfield"}, "ambiguous.*Springfield, "),
        ({"place": "Texas"}, "limit is 100,000"),
        ({"extent": Extent(1, 1, 0, 0)}, "not west, south"),
        ({"place": "Lisbon, Portugal"}, "No extract"),
    ],
)
def test_invalid_area_is_rejected_before_any_download(download_server, create_request, output, area, cause):
    with pytest.raises(InputError, match=cause):
        download_region(create_request(**area), output)
    assert not download_server.list_downloads(".pbf")
