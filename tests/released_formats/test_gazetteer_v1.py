"""The local gazetteer of Millbrook, a fictional town in Kansas."""

import pytest
import shapely

from placelens import api
from placelens.engine.core.gazetteer_info import read_gazetteer_info

POSITION_TOLERANCE_DEGREES = 1e-4


@pytest.fixture
def geocode_location(v1_directory):
    def geocode(location):
        [document] = api.geocode([location], api.Settings(gazetteer=v1_directory / "gazetteer.gpkg"))
        [placement] = document.placements
        assert placement.place, placement.reason
        assert placement.place.geocoder == "local"
        return placement.place

    return geocode


def test_info_is_derived_from_the_contents(v1_directory):
    info = read_gazetteer_info(v1_directory / "gazetteer.gpkg")
    assert (info.name, info.kind, info.has_streets, len(info.date)) == ("Millbrook", "streets", True, 10)
    assert info.extent.contains(38.7, -98.895)


@pytest.mark.parametrize(
    ("location", "place_id", "name", "place_type", "lat", "lon"),
    [
        ("355 Market St", "local:address:5:355", "355 Market St", "address", 38.69955, -98.8922),
        ("221B Market St", "local:address:5:221B", "221B Market St", "address", 38.69955, -98.8954),
        ("89-40 Kiln Road", "local:address:4:89-40", "89-40 Kiln Road", "address", 38.6955, -98.887),
        ("250 Orchard Ave", "local:address:7:250", "250 Orchard Ave", "address", 38.70345, -98.895),
        ("150 Market St", "local:address:5:150", "150 Market St", "address", 38.70013, -98.89698),
        ("151 Market St", "local:address:5:151", "151 Market St", "address", 38.69987, -98.89698),
        ("150 N 2nd St", "local:address:1:150", "150 N 2nd St", "address", 38.70227, -98.89617),
        ("150 S 2nd St", "local:address:2:150", "150 S 2nd St", "address", 38.69774, -98.89583),
        ("150 St Anne St", "local:address:8:150", "150 Saint Anne St", "address", 38.69713, -98.89698),
        ("150 Nørregade", "local:address:6:150", "150 Nørregade", "address", 38.70613, -98.88698),
        ("150 Founders Way", "local:address:7:150", "150 Orchard Ave", "address", 38.70313, -98.89698),
        ("300 block of Orchard Ave", "local:block:7:300", "300 block of Orchard Ave", "block", 38.703, -98.8935),
        (
            "Market St & N 4th St", "local:crossing:3:5:38.7000:-98.8920", "Market St & N 4th St", "intersection",
            38.7, -98.892,
        ),
        ("Orchard Ave", "local:street:7", "Orchard Ave", "street", 38.703, -98.895),
        ("Orchard Hill Elementary", "local:4", "Orchard Hill Elementary School", "school", 38.70345, -98.895),
        ("St. Anne's Hospital", "local:5", "St. Anne's Medical Center", "hospital", 38.694, -98.889),
        ("Millbrook General", "local:5", "St. Anne's Medical Center", "hospital", 38.694, -98.889),
        ("Heron Marsh Park", "local:6", "Heron Marsh Park", "park", 38.6925, -98.88),
    ],
)  # fmt: skip
def test_streets_addresses_and_venues_are_matched(geocode_location, location, place_id, name, place_type, lat, lon):
    place = geocode_location(f"{location}, Millbrook")
    assert (place.place_id, place.name.split(",")[0], place.place_type) == (place_id, name, place_type)
    assert (place.lat, place.lon) == pytest.approx((lat, lon), abs=POSITION_TOLERANCE_DEGREES)
    assert (place.town, place.admin1, place.country) == ("Millbrook", "Kansas", "United States")


@pytest.mark.parametrize(
    ("location", "place_id", "place_type", "lat", "lon", "radius_m"),
    [
        ("Millbrook", "area:Millbrook@38.699,-98.886", "town", 38.6985, -98.886, 1524),
        ("Tanner Heights", "area:Tanner Heights@38.705,-98.894", "neighbourhood", 38.70525, -98.8945, 455),
        ("67999", "postcode:67999@38.700,-98.895", "postcode", 38.7, -98.895, 1000),
        ("Quillon Depot", "venue:Quillon Depot@38.708,-98.898", "venue", 38.7075, -98.898, 90),
        ("The Roundhouse", "venue:Quillon Depot@38.708,-98.898", "venue", 38.7075, -98.898, 90),
        ("QD Yard", "venue:Quillon Depot@38.708,-98.898", "venue", 38.7075, -98.898, 90),
    ],
)
def test_areas_and_user_places_are_matched(geocode_location, location, place_id, place_type, lat, lon, radius_m):
    place = geocode_location(location)
    assert (place.place_id, place.place_type, place.radius_m) == (place_id, place_type, radius_m)
    assert (place.lat, place.lon) == pytest.approx((lat, lon), abs=1e-6)


@pytest.mark.parametrize(
    ("location", "expected_bounds"),
    [
        ("Millbrook", (-98.9, 38.685, -98.872, 38.712)),
        ("Tanner Heights", (-98.899, 38.7015, -98.89, 38.709)),
        ("Orchard Ave, Millbrook", (-98.898, 38.703, -98.892, 38.703)),
    ],
)
def test_geometries_are_loaded(geocode_location, location, expected_bounds):
    assert shapely.from_wkb(geocode_location(location).shape).bounds == pytest.approx(expected_bounds, abs=1e-6)
