"""A two-layer tagger with fixed weights.

Its vocabulary has one token for each tag: "firststreet" opens a mention with a street, "nextstreet" opens a later part,
"morestreet" continues a part, and "via" links two parts.
"""

import pytest

from placelens import api


def extract_mentions(v1_directory, text, **settings):
    [mentions] = api.extract([text], api.Settings(model=v1_directory / "tagger", **settings))
    return mentions


def get_parts(mention):
    return [(part.label, part.text) for part in mention.parts]


@pytest.mark.parametrize("label", ["venue", "number", "street", "area", "natural", "postcode", "offset"])
def test_tag_ids_decode_to_part_labels(v1_directory, label):
    text = f"we saw first{label} more{label} via next{label} more{label} today"
    [mention] = extract_mentions(v1_directory, text)
    assert get_parts(mention) == [(label, f"first{label} more{label}"), (label, f"next{label} more{label}")]


def test_name_table_and_word_shape_features_reach_the_network(v1_directory):
    # Only names of size 2 are areas, and only multiword names of size 3 or more are natural. Smallby has size 1.
    mentions = extract_mentions(v1_directory, "in nørreby, Smallby and Heron Marsh near ACME")
    expected = [[("area", "nørreby")], [("natural", "Heron Marsh")], [("venue", "ACME")]]
    assert list(map(get_parts, mentions)) == expected


@pytest.mark.parametrize(("fast", "expected_confidence"), [(False, 0.891), (True, 0.654)])
def test_calibration_and_early_exit_tolerance_are_applied(v1_directory, fast, expected_confidence):
    text = "we saw firstnumber nextstreet morestreet via nextarea morearea today"
    [mention] = extract_mentions(v1_directory, text, fast=fast)
    assert mention.confidence == pytest.approx(expected_confidence, abs=0.005)
