"""The PoI model's stage: infers a place for a short text that names none, and disambiguates venues."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..core.records import Document, MappedDocument, Mention, Placement
from ..core.settings import Settings
from ..geocoding.geocoder import Geocoder

if TYPE_CHECKING:
    from ..poi.ranker import Ranker

MAX_POST_CHARACTERS = 1_000
"""A PoI model is trained on posts. The vocabulary of a whole article is weak evidence for one venue."""


def create_inferred_mention(document: Document, confidence: float) -> Mention:
    """Return a mention with an empty span, whose context is the whole text."""
    return Mention(0, 0, "", [], "inferred", confidence, 0, len(document.text))


def infer_places(batch: list[MappedDocument], ranker: Ranker, geocoder: Geocoder, settings: Settings) -> None:
    unplaced = [
        mapped
        for mapped in batch
        if mapped.status in ("unmatched", "no mentions") and len(mapped.document.text) <= MAX_POST_CHARACTERS
    ]
    for mapped, place in zip(unplaced, ranker.infer_places([mapped.document.text for mapped in unplaced]), strict=True):
        if place and settings.allows_position(place.lat, place.lon):
            mention = create_inferred_mention(mapped.document, place.confidence)
            mapped.placements.insert(0, Placement(mention, geocoder.add_admin_hierarchy(place)))


def disambiguate_venues(batch: list[MappedDocument], ranker: Ranker) -> None:
    for mapped in batch:
        text = mapped.document.text
        for placement in mapped.placements:
            candidates = [placement.place, *placement.runners_up] if placement.place else placement.runners_up
            venues = [place for place in candidates if place.precision == "venue"]
            if len(venues) < 2 or (placement.place and placement.place.precision != "venue"):
                continue
            mention = placement.mention
            context = text if len(text) <= MAX_POST_CHARACTERS else text[mention.sentence_start : mention.sentence_end]
            if selected := ranker.select_candidate(context, venues):
                placement.place, placement.reason = selected, ""
                placement.runners_up = [place for place in candidates if place.place_id != selected.place_id]
