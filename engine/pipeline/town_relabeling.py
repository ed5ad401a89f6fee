"""Finds the towns that the address grammar took for streets, which only a gazetteer can tell."""

from __future__ import annotations

import re
from dataclasses import replace

from ..addresses.address_locale import AddressLocale
from ..addresses.mention_kinds import classify_mention
from ..addresses.street_names import parse_street
from ..addresses.street_vocabulary import get_street_vocabulary
from ..core.records import TOPONYM_LABELS, Document, Mention, Part
from ..geocoding.geocoder import Geocoder

_WORD = re.compile(r"\S+")


def relabel_towns(cell: Document, address: Mention, locale: AddressLocale, geocoder: Geocoder) -> Mention | None:
    """Return `address` with the streets that are towns relabeled, or None: "10115 Berlin", "1 Elm St, Federal Way"."""
    parts: list[Part] = []
    for index, part in enumerate(address.parts):
        if part.label != "street":
            parts.append(part)
            continue
        previous, following = parts[-1] if parts else None, address.parts[index + 1 :]
        town = Part("area", part.start, part.end, part.text)
        if previous and previous.label == "number" and _is_postal_town(cell, previous, part, locale, geocoder):
            parts[-1] = Part("area", previous.start, part.end, cell.text[previous.start : part.end])
        elif (
            previous
            and cell.text.startswith(",", previous.end)
            and (geocoder.is_place_name(part.text) or _is_qualified_town(cell, town, following, geocoder))
        ):
            parts.append(town)
        else:
            parts += _split_town(cell, part, following, locale, geocoder)
    return replace(address, parts=parts, kind=classify_mention(address.text, parts)) if parts != address.parts else None


def _is_postal_town(cell: Document, number: Part, street: Part, locale: AddressLocale, geocoder: Geocoder) -> bool:
    # The first test is cached by street, and the second is not.
    may_be_town = not parse_street(street.text, locale).type or geocoder.is_place_name(street.text)
    return may_be_town and geocoder.is_postal_town(cell.text[number.start : street.end])


def _split_town(
    cell: Document, street: Part, following: list[Part], locale: AddressLocale, geocoder: Geocoder
) -> list[Part]:
    """Split a street after an earlier type if a town follows it there, as in "Main St Deer Trail CO"."""
    type_words = get_street_vocabulary(locale.language).type_words
    words = list(_WORD.finditer(cell.text, street.start, street.end))
    for index in range(1, len(words) - 2):
        end, start = words[index].end(), words[index + 1].start()
        if words[index][0].rstrip(".").lower() in type_words:
            town = Part("area", start, street.end, cell.text[start : street.end])
            if _is_qualified_town(cell, town, following, geocoder):
                return [Part("street", street.start, end, cell.text[street.start : end]), town]
    return [street]


def _is_qualified_town(cell: Document, town: Part, containers: list[Part], geocoder: Geocoder) -> bool:
    """Return whether a gazetteer has `town` within `containers`, which must all be areas or postcodes."""
    if not containers or any(part.label not in TOPONYM_LABELS for part in containers):
        return False
    start, end = town.start, containers[-1].end
    mention = Mention(start, end, cell.text[start:end], [town, *containers], "area", 1.0, 0, len(cell.text))
    placement = geocoder.geocode_cell(cell, mention)
    return placement.place is not None and not placement.is_fallback
