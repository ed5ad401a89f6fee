import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyproj import Proj

from placelens.engine.coordinates import find_coordinates, parse_coordinates

PITTSBURGH = (40.44611, -79.98222)
NOTATIONS = [
    ("40.44611, -79.98222", PITTSBURGH),
    ("40.44611,-79.98222", PITTSBURGH),
    ("40.44611 −79.98222", PITTSBURGH),
    ("40.44611°, -79.98222°", PITTSBURGH),
    ("-79.98222, 40.44611", PITTSBURGH),
    ("40.44611° N, 79.98222° W", PITTSBURGH),
    ("40,44611°N 79,98222°W", PITTSBURGH),
    ("79.98222W 40.44611N", PITTSBURGH),
    ("N40.44611 W79.98222", PITTSBURGH),
    ("lat: 40.44611, lon: -79.98222", PITTSBURGH),
    ("lng=-79.98222&lat=40.44611", PITTSBURGH),
    ("POINT (-79.98222 40.44611)", PITTSBURGH),
    ("40°26′46″N 79°58′56″W", PITTSBURGH),
    ("40º 26' 46'' N,\n79º 58' 56'' W", PITTSBURGH),
    ("40°26’46”, -79°58’56”", PITTSBURGH),
    ("40 26 46 N 79 58 56 W", PITTSBURGH),
    ("40:26:46N 079:58:56W", PITTSBURGH),
    ("402646N 0795856W", PITTSBURGH),
    ("40 degrees, 26 minutes, 46 seconds north and 79 degrees, 58 minutes, 56 seconds west", PITTSBURGH),
    ("N 40° 26.767 W 079° 58.933", PITTSBURGH),
    ("40°26.767'N / 79°58.933'W", PITTSBURGH),
    ("40-26.767N 079-58.933W", PITTSBURGH),
    ("latitude 25.4 North, longitude 80.3 West", (25.4, -80.3)),
    ("25.4 degrees south latitude and 80.3 degrees east longitude", (-25.4, 80.3)),
    ("25.4N 80.3W", (25.4, -80.3)),
    ("Lat 25.4, Long -80.3", (25.4, -80.3)),
    ("0°30′S 0°15′W", (-0.5, -0.25)),
    ("-33.8688, 151.2093", (-33.8688, 151.2093)),
    ("151.2093, -33.8688", (-33.8688, 151.2093)),
    ("-77.8460, 166.6760", (-77.846, 166.676)),
    ("17T 630084 4833438", (43.64256, -79.38714)),
    ("UTM zone 17N 630084mE 4833438mN", (43.64256, -79.38714)),
    ("17TPJ3008433438", (43.64256, -79.38714)),
    ("17T PJ 30084 33438", (43.64256, -79.38714)),
    ("56H 334369 6250948", (-33.8688, 151.2093)),
    ("56S 334369 6250948", (-33.8688, 151.2093)),
    ("56HLH3436950948", (-33.8688, 151.2093)),
]


@pytest.mark.parametrize(("written", "expected"), NOTATIONS)
def test_find_coordinates_returns_full_span_of_each_notation(written, expected):
    sentence = f"The boat lay at {written}, out of fuel."
    text = f"🚤 It was calm. {sentence} Help came."
    [placement] = find_coordinates(text)
    mention, place = placement.mention, placement.place
    assert mention.text == text[mention.start : mention.end] == written
    assert text[mention.sentence_start : mention.sentence_end] == sentence
    assert (place.lat, place.lon) == pytest.approx(expected, abs=2e-5)
    assert mention.kind == place.precision == "coordinates"
    assert parse_coordinates(f" {written} ").place == place


@pytest.mark.parametrize(
    "text",
    [
        "Tickets cost $12.50, $19.99 or 24.99, 29.99.",
        "The euro traded at 1.0834, 1.0851.",
        "The rates were 18.2345, 83.1278.",
        "She scored 9.875, 9.925 and 15.4333, 14.9666.",
        "Versions 10.15.7, 11.2.3 and 3.10, 3.11 are affected, as is 10.0.19041, 10.0.22000.",
        "Lengths: 12.3456, 45.6789, 23.4567, 34.5678",
        "We saw 12.3456, 45.6789 and 23.4567.",
        "It came to 12.3456, 45.6789 mm.",
        "p = 0.0012, 0.0345 (95% CI 11.2345, 22.3456)",
        "Fevers of 98.6°, 101.2° and highs of 40°, 45°.",
        "He lives at 50 N 100 W, Provo, or 1200 N 300 W.",
        "Take I-95 N to 76 W, then 10 north, 5 west.",
        "Sales were 1,234.5678, 2,345.6789.",
        "Hosts 10.12.1234, 192.168.100.200 are down.",
        "91.0000 N 20.0000 E, 40°61′N 79°10′W, 40.5 N 30.5 S, 95.12345, 100.12345",
        "Part 12SAB1234, order 18TAL856113, call 17T 630084 1833438.",
        "Lap times 1:23.4567, 1:24.5678",
        "The location scored 8.5, 9.0 and 7.5.",
    ],
)
def test_find_coordinates_ignores_other_numbers(text):
    assert find_coordinates(text) == []


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("GPS: 6.52, 3.37", 1),
        ("See maps.example/@40.4461,-79.9822,15z", 1),
        ("Grid 17T PJ 30 33", 1),
        ("At 10:30 40.4461, -79.9822 flooded", 1),
        ("On May 3, 2024, 40.4461, -79.9822 flooded", 1),
        ("40.4461, -79.9822; 41.4993, -81.6944; 39.9612, -82.9988", 3),
        ("40.4461, -79.9822\n41.4993, -81.6944\n", 2),
        ("from 40.4461, -79.9822 to 41.4993, -81.6944", 2),
        ("between 40.4461, -79.9822 and 41.4993, -81.6944", 2),
        ("25.4N 80.3W 26.1N 81.0W", 2),
        ('{"lat": 40.4, "lng": -79.9}', 1),
    ],
)
def test_find_coordinates_accepts_cued_and_listed_pairs(text, count):
    assert len(find_coordinates(text)) == count


@pytest.mark.parametrize(
    ("written", "radius"),
    [("40°N 80°W", 56_000), ("40.4N 80.0W", 5_600), ("40°26′46″N 79°58′56″W", 16), ("17TPJ300334", 57)],
)
def test_radius_follows_decimal_count(written, radius):
    assert parse_coordinates(written).place.radius_m == pytest.approx(radius, rel=0.05)


def test_alternative_parse_is_runner_up():
    placement = parse_coordinates("18S 323394 4307395")
    assert (round(placement.place.lat), round(placement.runners_up[0].lat)) == (39, -51)


def test_parse_coordinates_accepts_few_decimals_only_without_other_text():
    for cell in ["40.4, -79.9", "(40.4 -79.9)", "40,40; -79,90"]:
        place = parse_coordinates(cell).place
        assert (place.lat, place.lon) == pytest.approx((40.4, -79.9))
    for cell in ["", "12 Main St", "5, 10", "40.4, -79.9, 3.5", "near 40.4, -79.9", "50 N 100 W"]:
        assert parse_coordinates(cell) is None


def format_sexagesimal(degrees, letters):
    minutes, tenths = divmod(round(abs(degrees) * 36_000), 600)
    return f"{minutes // 60}°{minutes % 60}'{tenths / 10}\"{letters[degrees < 0]}"


def test_random_points_round_trip_through_every_notation():
    generator = random.Random(1)
    for _ in range(300):
        lat, lon = generator.uniform(-59, 83), generator.uniform(-180, 180)
        zone, band = int(lon + 180) // 6 + 1, "CDEFGHJKLMNPQRSTUVWXX"[int(lat + 80) // 8]
        easting, northing = Proj(proj="utm", zone=zone, south=lat < 0, ellps="WGS84")(lon, lat)
        column = "ABCDEFGHJKLMNPQRSTUVWXYZ"[(zone - 1) % 3 * 8 + int(easting // 100_000) - 1]
        row = "ABCDEFGHJKLMNPQRSTUV"[(int(northing // 100_000) + 5 * (zone % 2 == 0)) % 20]
        for written in [
            f"GPS {lat:.6f}, {lon:.6f}",
            f"{format_sexagesimal(lat, 'NS')} {format_sexagesimal(lon, 'EW')}",
            f"{zone}{band} {easting:.1f} {northing:09.1f}",
            f"{zone}{band}{column}{row}{int(easting) % 100_000:05}{int(northing) % 100_000:05}",
        ]:
            [placement] = find_coordinates(f"Seen at {written}.")
            assert (placement.place.lat, placement.place.lon) == pytest.approx((lat, lon), abs=1e-4), written


PIECES = st.sampled_from(
    [*(written for written, _ in NOTATIONS), *"0123456789.,;°'\" -NSEW\n٣", "lat", "lon ", "x" * 200]
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(PIECES | st.text(max_size=3), max_size=14).map("".join))
def test_any_text_gives_ordered_spans_and_valid_coordinates(text):
    parse_coordinates(text)
    end = 0
    for placement in find_coordinates(text):
        mention, place = placement.mention, placement.place
        assert 0 <= mention.sentence_start <= mention.start < mention.end <= mention.sentence_end <= len(text)
        assert end <= mention.start and text[mention.start : mention.end] == mention.text
        assert abs(place.lat) <= 90 and abs(place.lon) <= 180 and place.radius_m > 0
        end = mention.end
