"""Location cells and given spans, through the API."""

import gc

import pytest

from placelens import api


def geocode_cell(text):
    [mapped] = api.geocode([text])
    [placement] = mapped.placements
    return placement


@pytest.mark.parametrize(
    ("text", "expected_town", "expected_country"),
    [
        ("Lima, OH", "Lima", "US"),
        ("Lima, Peru", "Lima", "PE"),
        ("Lisbon, Portugal", "Lisbon", "PT"),
        ("Roma (RM)", "Rome", "IT"),
        ("Pune, MH", "Pune", "IN"),
        ("Peru, IN", "Peru", "US"),
        ("Galle, Southern Province, Sri Lanka", "Galle", "LK"),
        ("Jinja, Xqzzy Region, Uganda", "Jinja", "UG"),
        ("Canada: Ontario, London", "London", "CA"),
        ("Kenya / Nakuru / Naivasha", "Naivasha", "KE"),
        ("USA, Oregon, Lane County, Eugene", "Eugene", "US"),
        ("eugene oregon usa", "Eugene", "US"),
        ("Toulouze, France", "Toulouse", "FR"),
        ("Eugene, OR 541-555-0100", "Eugene", "US"),
        ("20095 Hamburg", "Hamburg", "DE"),
    ],
)
def test_names_are_resolved_jointly_in_any_order(text, expected_town, expected_country):
    place = geocode_cell(text).place
    assert (place.town, place.country_code, place.is_fallback) == (expected_town, expected_country, False)


@pytest.mark.parametrize(
    ("text", "expected_name"),
    [
        ("Xqzzyton, Yemen", "Yemen"),
        ("Tokyo, Kansas", "Kansas, United States"),
        ("Yemen: Xqzzyton", "Yemen"),
        ("99999 Xqzzy Rd, Houston, TX", "Houston, Texas, United States"),
        ("Northeast Texas", "Texas, United States"),
    ],
)
def test_container_is_flagged_as_doubtful_fallback(text, expected_name):
    place = geocode_cell(text).place
    assert (place.name, place.is_fallback) == (expected_name, True)
    assert place.confidence < 0.8


@pytest.mark.parametrize(
    ("text", "expected_code"),
    [("Korea, Rep.", "KR"), ("Congo, Dem. Rep.", "CD"), ("Iran (Islamic Republic of)", "IR"), ("NZL", "NZ")],
)
def test_country_is_found_by_official_name_or_code(text, expected_code):
    place = geocode_cell(text).place
    assert (place.place_type, place.country_code, place.is_fallback) == ("country", expected_code, False)


@pytest.mark.parametrize("text", ["Boston, MA 2134", "Boston, MA 2134.0", "Boston, MA 021341001", "02134 Boston"])
def test_postcode_refines_town(text):
    place = geocode_cell(text).place
    assert (place.place_type, place.admin1) == ("postcode", "Massachusetts")


def test_place_has_county_and_country_code():
    place = geocode_cell("Eugene, Oregon").place
    assert (place.admin2, place.country_code) == ("Lane County", "US")


def test_resolve_spans_returns_one_placement_for_each_span_in_given_order():
    text = "She left Paris, Texas, for Xqzzyton."
    [mapped] = api.resolve_spans([text], [[(27, 35), (9, 14), (16, 21)]])
    assert [(item.place.name, item.is_fallback) for item in mapped.placements] == [
        ("Paris, Texas, United States", True),
        ("Paris, Texas, United States", False),
        ("Texas, United States", False),
    ]
    assert mapped.placements[0].place.confidence < 0.8


def test_resolve_spans_leaves_unknown_name_unplaced_without_context():
    [mapped] = api.resolve_spans(["She left for Xqzzyton."], [[(13, 21)]])
    assert [item.place for item in mapped.placements] == [None]


@pytest.mark.parametrize("spans", [[[(3, 99)]], [[(2, 2)]], [[(1,)]], [[("0", "2")]], [], [[], []]])
def test_resolve_spans_rejects_invalid_spans(spans):
    with pytest.raises(api.InputError, match="span"):
        list(api.resolve_spans(["Paris"], spans))


def test_embedded_names_are_mapped_only_on_request():
    text = "Nobody was hurt, the Cook County Sheriff's Office said after the storm in Chicago."
    default, embedded = (next(api.map_texts([text], api.Settings(embedded_names=flag))) for flag in (False, True))
    assert [item.mention.text for item in default.placements] == ["Chicago"]
    assert [(item.mention.text, item.mention.kind, item.place.admin1) for item in embedded.placements] == [
        ("Cook County", "embedded", "Illinois"),
        ("Chicago", "area", "Illinois"),
    ]


@pytest.mark.parametrize("text", ["12.99", "$12.99, $15.99", "01JAN 2004 1800", "-34.445566° 217.1°", "nan, nan"])
def test_numeric_value_does_not_match_postcode(text):
    [mapped] = api.geocode([text])
    assert mapped.placements == []
    assert mapped.document.problems


@pytest.mark.parametrize(
    ("text", "is_doubtful"),
    [
        ("Site 4 (44.0521, -123.0868)", False),
        ("GPS: 44.0521, -123.0868", False),
        ("lon/lat -123.0868, 44.0521", False),
        ("Eugene, OR 44.0521, 123.0868", False),
        ("Oslo 44.0521, -123.0868", True),
    ],
)
def test_coordinates_are_checked_against_rest_of_cell(text, is_doubtful):
    place = geocode_cell(text).place
    assert (place.lat, place.lon, place.confidence < 0.8) == (44.0521, -123.0868, is_doubtful)


@pytest.mark.parametrize("is_enabled", [False, True])
def test_geocoding_restores_garbage_collection(is_enabled):
    gc.enable() if is_enabled else gc.disable()
    try:
        geocode_cell("Oslo")
        assert gc.isenabled() == is_enabled
    finally:
        gc.enable()


@pytest.mark.parametrize(
    "text", ["12 Main St, Deer Trail, CO", "12 Main St Deer Trail CO", "Elm St & Oak Ave, Deer Trail CO"]
)
def test_town_whose_name_ends_in_street_type_is_found(text):
    assert geocode_cell(text).place.name == "Deer Trail, Colorado, United States"
