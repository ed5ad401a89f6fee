import pytest
import shapely

from placelens import api

SALINA, WICHITA, AACHEN = (-97.61, 38.84), (-97.335, 37.69), (6.08, 50.775)


@pytest.fixture(scope="module")
def paths(build, tmp_path_factory):
    directory = tmp_path_factory.mktemp("gazetteers")

    def build_town(name, center, streets, *layers):
        lon, lat = center
        rows = [
            (shapely.LineString([(lon - 0.005, lat + index / 500), (lon + 0.005, lat + index / 500)]), street, 1, last)
            for index, (street, last) in enumerate(streets.items())
        ]
        built = build(("streets", "roads", "NAME FROM_ADDR TO_ADDR", rows), *layers, path=directory / f"{name}.gpkg")
        built.gazetteer.close()
        return built.path

    def create_area_layer(name, center):
        return "areas", "neighborhoods", "NAME", [(shapely.Point(center).buffer(0.01), name)]

    return {
        "salina": build_town(
            "salina", SALINA, {"Mill Lane": 99, "Orchard Ave": 999}, create_area_layer("Kiln End", SALINA)
        ),
        "copy": build_town("copy", SALINA, {"Mill Lane": 99}, create_area_layer("Kiln End", SALINA)),
        "wichita": build_town(
            "wichita", WICHITA, {"Mill Lane": 99, "Orchard Ave": 9}, create_area_layer("Fen Heights", WICHITA)
        ),
        "aachen": build_town("aachen", AACHEN, {"Mühlenweg": 99, "Ahornstraße": 99}),
    }


def geocode_location(text, paths, *names):
    [document] = api.geocode([text], api.Settings(gazetteer=[paths[name] for name in names or paths]))
    return document.placements[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("51 Mill Lane, Salina", SALINA),
        ("51 Mill Lane, Wichita, KS", WICHITA),
        ("501 Orchard Ave", SALINA),
        ("Ahornstr. 51", AACHEN),
    ],
)
def test_address_is_matched_in_its_own_gazetteer(paths, text, expected):
    place = geocode_location(text, paths).place
    assert (place.precision, (place.lon, place.lat)) == ("address", pytest.approx(expected, abs=0.003))
    assert place.confidence > 0.8


def test_address_in_two_regions_is_uncertain(paths):
    placement = geocode_location("51 Mill Lane", paths, "salina", "wichita")
    assert placement.place.confidence <= 0.5
    assert {placement.place.town, placement.runners_up[0].town} == {"Salina", "Wichita"}
    assert placement.place.place_id != placement.runners_up[0].place_id


@pytest.mark.parametrize("text", ["51 Mill Lane", "Kiln End"])
def test_overlapping_gazetteers_do_not_lower_confidence(paths, text):
    single, overlapping = (geocode_location(text, paths, *names).place for names in (["salina"], ["salina", "copy"]))
    assert overlapping.confidence == pytest.approx(single.confidence)


def test_shape_comes_from_the_entrys_own_file(paths):
    place = geocode_location("Fen Heights", paths).place
    assert shapely.from_wkb(place.shape).contains(shapely.Point(WICHITA))


def test_address_in_uncovered_town_falls_back_to_that_town(paths):
    place = geocode_location("51 Mill Lane, Topeka, KS", paths).place
    assert (place.town, place.is_fallback) == ("Topeka", True)
