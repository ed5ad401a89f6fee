"""Indexes a venue under the distinctive words of its names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ...addresses.address_locale import AddressLocale
from ...addresses.venue_names import VenueName, generate_acronyms, parse_venue, strip_venue_detail
from ..entry import Entry
from ..writer import GazetteerWriter
from .place_types import find_venue_type

_ALIAS_WEIGHT = 0.9
_SITE_WEIGHT = 0.7
_ACRONYM_WEIGHT = 0.25
_MIN_ACRONYM_LENGTHS = {"hospital": 3, "university": 3, "school": 4, "museum": 4}
_PARENTHESIZED_NAME = re.compile(r"\(([^()]+ [^()]+)\)")


def index_venue(writer: GazetteerWriter, fid: int, entry: Entry, aliases: Sequence[str], locale: AddressLocale) -> None:
    implied_type = find_venue_type(entry.place_type, locale)
    writer.connection.executemany(
        "INSERT OR IGNORE INTO venue_names (word, place, words, type, implied_type, weight) VALUES (?, ?, ?, ?, ?, ?)",
        [
            (word, fid, " ".join(name.words), name.type, implied_type, weight)
            for name, weight in _generate_weighted_names(entry, aliases, implied_type, locale)
            for word in name.search_words
            if name.type or not "".join(name.words).isdigit()
        ],
    )


def _generate_weighted_names(
    entry: Entry, aliases: Sequence[str], implied_type: str, locale: AddressLocale
) -> Iterator[tuple[VenueName, float]]:
    main_name = parse_venue(entry.name, locale)
    yield main_name, 1.0
    site_text = strip_venue_detail(entry.name, locale)
    if (site_name := parse_venue(site_text, locale)).type and site_name.proper_words:
        yield site_name, _SITE_WEIGHT
    for text in (*aliases, *_PARENTHESIZED_NAME.findall(entry.name)):
        alias = parse_venue(text, locale)
        # A map label, such as "Kensington" for Kensington Playground, identifies the venue only with its type.
        is_map_label = not (alias.type or entry.is_user_defined) and set(alias.words) <= set(main_name.words)
        yield alias._replace(type=main_name.type) if is_map_label else alias, _ALIAS_WEIGHT
    venue_type = main_name.type or implied_type
    if min_length := _MIN_ACRONYM_LENGTHS.get(venue_type):
        for acronym in generate_acronyms(site_text, locale):
            if len(acronym) >= min_length and acronym.isalpha():
                yield VenueName((acronym,), "", locale), _ACRONYM_WEIGHT
                yield VenueName((acronym,), venue_type, locale), _ACRONYM_WEIGHT
