import pytest

from placelens.engine.addresses.house_numbers import parse_house_number


def test_hyphen_and_letter_are_parsed():
    assert parse_house_number("4700-10").last == 4710
    assert parse_house_number("89-4").joined == 8904
    assert parse_house_number("221b").letter == "b"


@pytest.mark.parametrize(("text", "expected"), [("12XX", 1200), ("unit", 0), ("1,500", 1500), ("one", 1), ("12.0", 12)])
def test_number_notations(text, expected):
    assert parse_house_number(text).first == expected


def test_text_without_number_returns_none():
    assert parse_house_number("none") is None
