"""A POINTS table that a spreadsheet has saved again."""

import pytest

from placelens.engine.core.errors import InputError
from placelens.engine.core.input_table import InputTable
from placelens.engine.coverage.inputs import read_point_batches

DEFAULT_ROW = {"doc_id": "1", "precision": "area", "radius_m": "50", "lat": "45.250", "lon": "5,500"}


def read_points(field, values, group_field=""):
    rows = [DEFAULT_ROW | {field: value} for value in values]
    table = InputTable("POINTS", list(rows[0]), (["", *row.values()] for row in rows))
    return [point for batch in read_point_batches(table, group_field, False) for point in batch]


@pytest.mark.parametrize(
    ("field", "values", "expected"),
    [
        ("date", ["02/04/2024", "25/03/2024"], ["2024-04", "2024-03"]),
        ("date", ["4/2/2024 9:30", "3/25/2024 14:05"], ["2024-04", "2024-03"]),
        ("date", ["45376", "", "unknown"], ["2024-03", "", "unknown"]),
        ("published", ["25 Mar 2024", "2.4.2024", "25.3.2024"], ["2024-03", "2024-04", "2024-03"]),
        ("zip", ["45376", "20240325"], ["45376", "20240325"]),
        ("issue", ["1/2/24", "Sunday"], ["1/2/24", "Sunday"]),
    ],
)
def test_dates_group_by_month_in_any_format(field, values, expected):
    assert [point.group for point in read_points(field, values, field)] == expected


def test_ambiguous_group_dates_are_rejected():
    with pytest.raises(InputError, match=r"01/02/2024.* day or the month first"):
        read_points("date", ["01/02/2024"], "date")


@pytest.mark.parametrize("radius", ["3000", "3000.0", "3,000", "3.000", "3\xa0000"])
def test_radius_may_have_grouped_digits(radius):
    [point] = read_points("radius_m", [radius])
    assert (point.position.lat, point.position.lon, point.position.radius_m) == (45.25, 5.5, 3000)


@pytest.mark.parametrize("lat", ["136.5", "NaN"])
def test_latitude_out_of_range_is_rejected(lat):
    with pytest.raises(InputError, match="expected degrees"):
        read_points("lat", [lat])
