import pytest

from placelens.engine.core.records import Document
from placelens.engine.core.settings import Settings
from placelens.engine.operations.mapping import map_documents


def map_literal(text):
    (mapped,) = map_documents([Document("1", "text", text)], Settings())
    return next(placement for placement in mapped.placements if placement.mention.kind == "coordinates")


@pytest.mark.parametrize("pair", ["lat 33.9249, lon 18.4241", "18.4241, -33.9249"])
def test_pair_is_corrected_to_agree_with_named_place(pair):
    placement = map_literal(f"The pump is in Cape Town, South Africa, at {pair}.")
    assert (placement.place.lat, placement.place.lon, placement.place.country) == (-33.9249, 18.4241, "South Africa")
    assert "Cape Town" in placement.reason


def test_pair_that_contradicts_adjacent_name_is_doubtful():
    assert map_literal("The pump is in Cape Town, South Africa, at 48.1372, 11.5756.").place.confidence < 0.8
    assert map_literal("The ship left Oslo on Monday and sank two days later at 55.2N 3.1E.").place.confidence > 0.8
