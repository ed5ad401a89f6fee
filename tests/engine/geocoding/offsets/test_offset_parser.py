import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from placelens.engine.geocoding.offsets.offset_parser import MILE_M, parse_offset
from placelens.engine.geocoding.offsets.offset_scanner import find_offset_spans
from placelens.engine.languages import get_language, list_languages


@pytest.mark.parametrize(
    ("language", "text", "expected_legs"),
    [
        ("en", "5 km SE", [(5000, 135)]),
        ("en", "twenty-five kilometres south-west", [(25_000, 225)]),
        ("en", "half a mile west", [(MILE_M / 2, 270)]),
        ("en", "a mile and a half east", [(1.5 * MILE_M, 90)]),
        ("en", "two and a half miles north", [(2.5 * MILE_M, 0)]),
        ("en", "three-quarters of a mile south", [(0.75 * MILE_M, 180)]),
        ("en", "1 1/2 miles north northwest", [(1.5 * MILE_M, 337.5)]),
        ("en", "3-5 miles N", [(4 * MILE_M, 0)]),
        ("en", "1,200 metres east", [(1200, 90)]),
        ("en", "2,5 km east", [(2500, 90)]),
        ("en", "50 miles (80 km) north", [(50 * MILE_M, 0)]),
        ("en", "4 NNE", [(4 * MILE_M, 22.5)]),
        ("en", "a mile", [(MILE_M, None)]),
        ("en", "15 mi S, 3 mi W", [(15 * MILE_M, 180), (3 * MILE_M, 270)]),
        ("en", "an hour's drive north", [(70_000, 0)]),
        ("en", "30 minutes' walk east", [(2000, 90)]),
        ("de", "zehn Kilometer nordöstlich", [(10_000, 45)]),
        ("de", "3 km O", [(3000, 90)]),
        ("es", "3 km al O", [(3000, 270)]),
        ("fr", "2,5 km au sud-ouest", [(2500, 225)]),
        ("fr", "20 km à l'est", [(20_000, 90)]),
        ("it", "cinque chilometri a nord", [(5000, 0)]),
        ("nl", "12 kilometer ten zuiden", [(12_000, 180)]),
        ("pt", "40 km a leste", [(40_000, 90)]),
    ],
)
def test_parse_offset_returns_legs(language, text, expected_legs):
    legs = parse_offset(text, get_language(language)).legs
    assert list(legs) == [(pytest.approx(distance_m), bearing) for distance_m, bearing in expected_legs]


@pytest.mark.parametrize("text", ["just north", "9000 km east", ""])
def test_parse_offset_rejects_missing_or_excessive_distance(text):
    assert parse_offset(text, get_language()) is None


@settings(derandomize=True, database=None, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*"0123456789/.,-( ½٣", " miles ", "km", " north", "se", " half ", " and ", " to "])),
    st.sampled_from(list_languages()),
)
def test_any_text_gives_valid_offset_or_none(pieces, language):
    text = "".join(pieces)
    offset = parse_offset(text, language)
    assert offset is None or all(leg.distance_m > 0 and 0 <= (leg.bearing or 0) < 360 for leg in offset.legs)
    assert all(0 <= start < end <= len(text) for start, end in find_offset_spans(text, 0, len(text), language))
