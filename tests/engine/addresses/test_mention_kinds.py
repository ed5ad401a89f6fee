import pytest

from placelens.engine.addresses.mention_kinds import classify_mention
from placelens.engine.core.records import Part


@pytest.mark.parametrize(
    ("text", "labels", "kind"),
    [
        ("Temple Sinai, 5505 Forbes Ave., Pittsburgh", "venue number street area", "address"),
        ("3100 block of Arbor Street", "number street", "block"),
        ("1200 BLK N 52ND ST", "number street", "block"),
        ("800 block 5th Street", "number street", "block"),
        ("12 Block Island Road", "number street", "address"),
        ("Blk 123 Bedok North Road", "number street", "address"),
        ("Broad and Lehigh", "street street", "intersection"),
        ("Pine b/w 4th & 5th", "street street street", "segment"),
        ("Oak Street in Dayton", "street area", "street"),
        ("Walmart on Route 59", "venue street", "venue"),
        ("two miles north of Greeley", "offset area", "offset"),
        ("Wabash River at Terre Haute", "natural area", "natural"),
        ("London SW1A 1AA", "area postcode", "postcode"),
        ("Athens, Ga.", "area area", "area"),
    ],
)
def test_classify_mention_returns_kind_of_parts(text, labels, kind):
    assert classify_mention(text, [Part(label, 0, 0, "") for label in labels.split()]) == kind
