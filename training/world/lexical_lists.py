"""Words that point to places: nationalities and common words from WordNet, and telephone area codes."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from phonenumbers.geodata import GEOCODE_DATA

from placelens.engine.text.normalization import normalize_name

from .staged_place import StagedPlace

PERTAINS_TO = "\\"
FIELDS_PER_POINTER = 4
# WordNet's numbers for its files of locations, natural objects and people.
PLACE_SUBJECTS, PERSON_SUBJECT = ("15", "17"), "18"

_PLACE_GLOSS = re.compile(
    r"^(?:[\w-]+ ){0,6}(?:city|town|capital|port|seaport|village|borough|county|state|province|territory|region|country"
    r"|republic|kingdom|monarchy|nation|islands?|continent|peninsula|river|lake|sea|ocean|desert|range)\b"
)


class Sense(NamedTuple):
    offset: str
    subject: str
    words: list[str]
    pertains_to: list[str]
    """The offsets of the nouns that an adjective is made from."""
    gloss: str


def list_nationalities(wordnet: Path, countries: list[StagedPlace]) -> dict[str, str]:
    """Return the country that each adjective, such as "Turkish", points to."""
    by_name = {
        normalize_name(name): place.entry.name for place in countries for name in (*place.aliases, place.entry.name)
    }
    nouns = {sense.offset: sense.words for sense in _read_senses(wordnet / "data.noun")}
    countries_by_adjective: dict[str, str] = {}
    for sense in _read_senses(wordnet / "data.adj"):
        names = [normalize_name(word) for offset in sense.pertains_to for word in nouns[offset]]
        if country := next((by_name[name] for name in names if name in by_name), None):
            countries_by_adjective |= {word: country for word in sense.words if word.istitle() and word.isalpha()}
    # The language is mentioned far more often than the people.
    return {
        word: country for word, country in sorted(countries_by_adjective.items()) if word not in ("English", "Spanish")
    }


def list_area_codes(states: list[StagedPlace]) -> dict[str, str]:
    """Return the state or province of each North American area code."""
    by_name = {
        normalize_name(name): state.entry.name for state in states for name in (state.entry.name, *state.aliases)
    }
    places = {
        prefix[1:]: normalize_name(row["en"]) for prefix, row in GEOCODE_DATA.items() if re.fullmatch(r"1\d{3}", prefix)
    }
    return {code: by_name[place] for code, place in places.items() if place in by_name}


def list_common_words(wordnet: Path, names: set[str]) -> list[str]:
    """Return the normalized `names` that are better known as something else: "police", "august", "white house"."""
    words, places = _classify_words(wordnet)
    return sorted((words - places) & names)


def list_place_names(wordnet: Path) -> set[str]:
    """Return the normalized place names of English, former ones included: "bombay", "saigon"."""
    return _classify_words(wordnet)[1]


@cache
def _classify_words(wordnet: Path) -> tuple[set[str], set[str]]:
    words, places = set(), set()
    for part_of_speech in ("noun", "verb", "adj"):
        for sense in _read_senses(wordnet / f"data.{part_of_speech}"):
            is_place = sense.subject in PLACE_SUBJECTS and _PLACE_GLOSS.search(sense.gloss)
            for word in sense.words:
                if is_place and not word.islower():
                    places.add(normalize_name(word))
                elif word.islower() or sense.subject != PERSON_SUBJECT:
                    words.add(normalize_name(word))
    return words, places


def _read_senses(path: Path) -> Iterator[Sense]:
    for line in path.read_text(encoding="latin-1").splitlines():
        if line.startswith(" "):
            continue
        head, _, gloss = line.partition(" | ")
        offset, subject, _, count, *fields = head.split()
        end = 2 * int(count, 16)
        words = [word.partition("(")[0].replace("_", " ") for word in fields[:end:2]]
        starts = range(end + 1, end + 1 + FIELDS_PER_POINTER * int(fields[end]), FIELDS_PER_POINTER)
        nouns = [fields[index + 1] for index in starts if fields[index] == PERTAINS_TO and fields[index + 2] == "n"]
        yield Sense(offset, subject, words, nouns, gloss)
