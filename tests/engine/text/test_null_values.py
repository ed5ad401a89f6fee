import pytest

from placelens.engine.text.null_values import is_null_value, is_placeholder


@pytest.mark.parametrize("text", ["", " ", "N/A", "<Null>", " unknown "])
def test_null_value_is_also_placeholder(text):
    assert is_null_value(text)
    assert is_placeholder(text)


def test_country_code_is_placeholder_but_not_null():
    assert is_placeholder("NA")
    assert not is_null_value("NA")
    assert not is_placeholder("Namibia")
