import pytest

from placelens.engine.core.records import Document, Mention, Part


def list_repaired(geocoder, text, *names):
    """Repair one mention whose area parts are `names`, or none."""
    parts = [Part("area", text.index(name), text.index(name) + len(name), name) for name in names]
    spans = [(parts[0].start, parts[-1].end)] if parts else []
    mentions = [Mention(start, end, text[start:end], parts, "area", 1.0, 0, len(text)) for start, end in spans]
    return [mention.text for mention in geocoder.repair_mentions(Document("1", "text", text), mentions)]


@pytest.mark.parametrize(
    ("names", "is_list"),
    [(("Ohio", "Utah"), True), (("Paris", "London"), True), (("Paris", "Texas"), False), (("Georgia", "USA"), False)],
)
def test_list_of_peers_is_split(world, names, is_list):
    joined = ", ".join(names)
    assert list_repaired(world, f"Rain fell in {joined}.", *names) == (list(names) if is_list else [joined])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Help for #CostaRica now", ["CostaRica"]),
        ("Japans coast is dry", ["Japans"]),
        ("#Monday Teachers strike", []),
    ],
)
def test_hashtag_or_bare_possessive_of_known_place_is_added(world, text, expected):
    assert list_repaired(world, text) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Amsterdam-London", ["Amsterdam", "London"]),
        ("Winston-Salem", ["Winston-Salem"]),
        ("Amsterdam-Xqzzyton", ["Amsterdam-Xqzzyton"]),
    ],
)
def test_joined_pair_is_split_unless_it_is_one_name(world, name, expected):
    assert list_repaired(world, f"The {name} train was late.", name) == expected
