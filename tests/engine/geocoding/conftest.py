import re

import pytest

from placelens.engine.addresses.mention_kinds import classify_mention
from placelens.engine.core.records import Document, Mention, Part
from placelens.engine.geocoding.geocoder import Geocoder

LABELS = {"v": "venue", "n": "number", "s": "street", "a": "area", "g": "natural", "z": "postcode", "d": "offset"}


def parse_markup(markup, hint=""):
    """Return a document and its mentions from "{[a Athens], [a Ga.]}", where "{Leeds}" is short for one area."""
    text, spans = "", []
    for plain, inside in re.findall(r"([^{]*)(?:\{(.*?)\})?", markup):
        text += plain
        start, parts = len(text), []
        for link, letter, name in re.findall(r"([^\[]*)\[(\w) (.*?)\]", inside if "[" in inside else f"[a {inside}]"):
            text += link + name
            parts.append(Part(LABELS[letter], len(text) - len(name), len(text), name))
        if inside:
            spans.append((start, len(text), parts))
    mentions = []
    for start, end, parts in spans:
        sentence = text.rfind("\n", 0, start) + 1, (text + "\n").find("\n", end)
        mentions.append(
            Mention(start, end, text[start:end], parts, classify_mention(text[start:end], parts), 1.0, *sentence)
        )
    return Document("1", "text", text, hint=hint), mentions


@pytest.fixture(scope="session")
def world():
    return Geocoder()


@pytest.fixture
def geocode(world):
    """Geocode marked-up text, in which each line is a sentence."""
    return lambda markup, geocoder=world, hint="": geocoder.geocode_mentions(*parse_markup(markup, hint))


@pytest.fixture
def geocode_names(geocode):
    return lambda *args, **options: [item.place and item.place.name for item in geocode(*args, **options)]
