import pytest

from placelens.engine.coordinates import find_coordinates, parse_coordinates

QUITO, YORK = (-0.2202, -78.5123), (53.9623, -1.0819)
NOTATIONS = [
    ("-0.2202° S, -78.5123° W", QUITO),
    ("0° 13.212 S 78° 30.738 W", QUITO),
    ("53° 57.738, -1° 04.914", YORK),
    ("53d 57' 44\" N 1d 4' 55\" W", YORK),
    ("53o57'44\"N, 1o04'55\"W", YORK),
    ("N535744 W0010455", YORK),
    ("N5357.738 W00104.914", YORK),
    ("5357443N 00104548W", YORK),
    ("53.57.738N 001.04.914W", YORK),
    ("53.57.44N 01.04.55W", YORK),
    ("N53° 57'44\", -1° 04'55\"", YORK),
    ("Easting 625832 Northing 5981030, UTM Zone 30U", YORK),
    ('"coordinates": [-1.0819, 53.9623]', YORK),
    ('"coordinates": [[-1.0829, 53.9613], [-1.0809, 53.9633]]', YORK),
    ("POINT Z (-1.0819 53.9623 17.0)", YORK),
    ("LINESTRING (-1.0829 53.9613, -1.0809 53.9633)", YORK),
    ("https://www.google.com/maps/place/X/@53.9,-1.1,12z/data=!3d53.9623!4d-1.0819", YORK),
    ("https://www.google.com/maps/search/?api=1&query=53.9623%2C-1.0819", YORK),
    ("https://www.openstreetmap.org/#map=17/53.9623/-1.0819", YORK),
    ("https://www.openstreetmap.org/?mlat=53.9623&mlon=-1.0819#map=5/50.1/3.2", YORK),
    ("https://yandex.com/maps/?ll=-1.0819%2C53.9623", YORK),
    ("geo:-0.2202,-78.5123", QUITO),
    ("53Â°57'44“N 1Â°04'55“W", YORK),
    ("North 53° 57.738' West 1° 04.914'", YORK),
    ("53.9623N x 1.0819W", YORK),
    ("+53.9623-001.0819/", YORK),
    ("30U 625832e 5981030n", YORK),
    ("30U6258325981030", YORK),
    ("9C5WXW69+W6", YORK),
    ("SE 60330 52190", YORK),
]


@pytest.mark.parametrize(("literal", "expected"), NOTATIONS)
def test_notation_is_read_in_prose_and_in_cell(literal, expected):
    (in_prose,) = find_coordinates(f"They met at {literal} on Friday.")
    assert in_prose.mention.text == literal
    for placement in (in_prose, parse_coordinates(literal)):
        assert (placement.place.lat, placement.place.lon) == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize("label", ["lon/lat", "(longitude, latitude):", "lng,lat ="])
def test_label_puts_longitude_first(label):
    (placement,) = find_coordinates(f"Gauge {label} 18.42, 43.86")
    assert (placement.place.lat, placement.place.lon) == (43.86, 18.42)


@pytest.mark.parametrize("cell", ["53 57 44.3, -1 4 54.8", "53.57.44 -01.04.55", "SE603521"])
def test_cell_accepts_notation_that_prose_does_not(cell):
    place = parse_coordinates(cell).place
    assert (place.lat, place.lon) == pytest.approx(YORK, abs=0.001)
    assert not find_coordinates(f"See item {cell} below.")


@pytest.mark.parametrize(
    "text",
    [
        "Filed 09 JAN 2021 0800 by the clerk.",
        "Logged 12JAN2019.",
        "Our coordinator charges 12.50, 18.75 on Sundays.",
        "Suites at this location are 79.95/99.95 with breakfast.",
        "The yen stood at 88.1250/88.9750.",
        "Thence S 41°30' E 120.50 feet to a stone.",
        "She lives at 3450 S 1300 E.",
        "GPS 0.0000, 0.0000",
        "It adds up to 23456789+22.",
    ],
)
def test_other_numbers_are_no_coordinates(text):
    assert not find_coordinates(text)


@pytest.mark.parametrize(
    "cell", ["53.9623n 1.0819w", "5357.738,N,00104.914,W", "53,9623,-1,0819", '"53.9623, -1.0819"']
)
def test_notation_is_read_in_cell(cell):
    place = parse_coordinates(cell).place
    assert (place.lat, place.lon) == pytest.approx(YORK, abs=0.001)


@pytest.mark.parametrize("text", ["14 GMT 2010", "25 KGS 1200", "N88 W16521 Main St", "H5N1 and H7N9"])
def test_time_quantity_address_or_identifier_is_no_literal(text):
    assert (parse_coordinates(text), find_coordinates(f"See {text} today.")) == (None, [])


@pytest.mark.parametrize("cell", ["12.99 15.99", "0.05, 0.95", "10,500 12,300", "12.03.24 14.30.00"])
def test_ambiguous_pair_in_cell_is_doubtful(cell):
    assert parse_coordinates(cell).place.confidence < 0.8
