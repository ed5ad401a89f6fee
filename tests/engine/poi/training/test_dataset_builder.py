import pytest

from placelens.engine.core.errors import InputError
from placelens.engine.poi.training import dataset_builder
from placelens.engine.poi.training.dataset_builder import DatasetBuilder, TipRow, VenueRow

NORTH, SOUTH = (40.8, -74.0), (40.7, -74.0)
TIPS = [TipRow("a", f"tip {number}") for number in range(10)]


def build_dataset(venues, tips, are_posts=False):
    builder = DatasetBuilder(are_posts)
    builder.add_venues(VenueRow(key, key, position) for key, position in venues)
    builder.add_tips(tips)
    return builder.build_dataset(), builder.skipped_counts


def test_skipped_rows_are_counted_by_reason():
    extra_tips = [
        TIPS[0],
        TipRow("a", " "),
        TipRow("c", "no position"),
        TipRow("z", "unknown"),
        TipRow(" b ", "padded"),
    ]
    (venues, texts, tip_venues), skipped_counts = build_dataset(
        [("a", NORTH), ("b", SOUTH), ("c", None), ("", NORTH)], TIPS + extra_tips
    )
    assert (venues.ids, texts[-1], tip_venues.tolist()) == (["a", "b"], "padded", [0] * 10 + [1])
    assert skipped_counts == {
        dataset_builder.INCOMPLETE_VENUE_REASON: 2,
        dataset_builder.BLANK_TIP_REASON: 1,
        dataset_builder.UNKNOWN_VENUE_REASON: 2,
        dataset_builder.DUPLICATE_TIP_REASON: 1,
    }


def test_distant_posts_of_one_key_become_branches():
    posts = [("a", (40.8 + jitter, -74.0)) for jitter in (0.0005, -0.0005) * 3] + [("a", SOUTH)] * 4
    (venues, _, tip_venues), _ = build_dataset(posts, TIPS, are_posts=True)
    assert venues.ids == ["a", "a (2)"] and venues.names == ["a", "a"]
    assert venues.lat_lons.tolist() == [pytest.approx(NORTH), pytest.approx(SOUTH)]
    assert tip_venues.tolist() == [0] * 6 + [1] * 4


@pytest.mark.parametrize(
    ("venues", "message"),
    [
        ([("a", NORTH), ("a", SOUTH)], 'two venues with the key "a"'),
        ([("a", NORTH), ("a", NORTH)], "at least 2 venues"),
        ([("1", NORTH), ("2", SOUTH)], 'A tip has the venue "a", while a venue has the key "1"'),
    ],
)
def test_unjoinable_tables_raise_input_error(venues, message):
    with pytest.raises(InputError, match=message):
        build_dataset(venues, TIPS)
