import pytest

from placelens.engine.addresses.postcode_scanner import add_postcode_mentions
from placelens.engine.core.records import Mention
from placelens.engine.languages import get_language


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Missed bin, LE15 7WB.", ["LE15 7WB"]),
        ("Outage in K1A 0B1 and M1 1AE", ["K1A 0B1", "M1 1AE"]),
        ("M25 9AM closure, A1 2ND lane, part AB12 3DE-4, 19104", []),
    ],
)
def test_only_unambiguous_postcodes_are_added(text, expected):
    assert [mention.text for mention in add_postcode_mentions(text, [], get_language())] == expected


def test_postcode_inside_mention_is_not_added():
    text = "Oakham LE15 7WB"
    mentions = [Mention(0, len(text), text, [], "postcode", 1.0, 0, len(text))]
    assert add_postcode_mentions(text, mentions, get_language()) == mentions
