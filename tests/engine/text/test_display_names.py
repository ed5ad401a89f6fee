import pytest

from placelens.engine.text.display_names import format_display_name


@pytest.mark.parametrize(
    ("name", "expected"),
    [("N 52ND ST NW", "N 52nd St NW"), ("AVENUE OF THE ARTS", "Avenue of the Arts"), ("McAdam Rd", "McAdam Rd")],
)
def test_format_display_name_converts_only_upper_case_names(name, expected):
    assert format_display_name(name) == expected
