"""Runs the stages from documents to places: tagging, geocoding, PoI inference, corrections and an online service."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from ..coordinates import find_coordinates, reconcile_literal
from ..core.corrections import Corrections
from ..core.corrections_file import load_corrections
from ..core.feedback import NULL_FEEDBACK, Feedback
from ..core.output_schema import compute_text_key
from ..core.primary import assign_primary
from ..core.records import MAX_FALLBACK_CONFIDENCE, Document, MappedDocument, Mention, Placement
from ..core.settings import Settings
from ..geocoding.geocoder import Geocoder
from ..languages import resolve_language
from ..text.language_detection import detect_language
from .batching import batch_documents, sanitize_document, tag_batches
from .interpreter_settings import configure_batch
from .location_strings import geocode_location_strings, geocode_spans
from .model_cache import load_ranker
from .poi_stage import disambiguate_venues, infer_places

if TYPE_CHECKING:
    from ..services.geocoder import OnlineGeocoder

REJECTED_IN_REVIEW = "Rejected in review."


@dataclass
class SpanDocument(Document):
    spans: Sequence[tuple[int, int]] = ()


class Pipeline:
    """Holds the files and connections of one run. Use it as a context manager."""

    def __init__(self, settings: Settings, feedback: Feedback = NULL_FEEDBACK) -> None:
        self._settings, self._feedback = settings, feedback
        self.is_threaded = True
        """Whether the tagger may use other cores. Its threads only slow a run whose child processes occupy them."""
        self._corrections = Corrections()
        if settings.corrections:
            self._corrections = load_corrections(settings.corrections)
            feedback.info(f"Applying the corrections in {settings.corrections}.")
        self._ranker = load_ranker(settings.poi_model) if settings.poi_model else None
        self._resources = ExitStack()
        if settings.gazetteer:
            # A gazetteer that cannot be read is reported before any text is tagged.
            _ = self._geocoder
        self._service: OnlineGeocoder | None = None
        if settings.service:
            # An offline run does not import the code that could reach a network.
            from ..services import geocoder

            self._service = geocoder.OnlineGeocoder(
                settings.service, settings.area, settings.keep_to_area, feedback.info
            )

    @cached_property
    def _geocoder(self) -> Geocoder:
        settings = self._settings
        geocoder = Geocoder(
            settings.gazetteer, settings.area, settings.keep_to_area, embedded_names=settings.embedded_names
        )
        return self._resources.enter_context(closing(geocoder))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()
        if self._service:
            self._service.close()
            for line in self._service.format_summary():
                self._feedback.info(line)

    def extract_sections(self, documents: Iterable[Document]) -> Iterator[MappedDocument]:
        """Yield one result for each section, whose placements have no place."""
        for batch in tag_batches(documents, self._settings, self.is_threaded):
            for section, mentions in batch:
                placements = [Placement(section.shift_mention(mention), None) for mention in mentions]
                yield MappedDocument(section.parent, placements, is_continued=not section.is_last)

    def map_sections(self, documents: Iterable[Document]) -> Iterator[MappedDocument]:
        """Yield one result for each section. A document's primary placement is in the first section that has one."""
        text_key, has_primary = None, False
        for batch in tag_batches(documents, self._settings, self.is_threaded):
            with configure_batch():
                results = [self._geocode_mentions(section.document, mentions) for section, mentions in batch]
            if self._ranker:
                disambiguate_venues(results, self._ranker)
                infer_places(results, self._ranker, self._geocoder, self._settings)
            for (section, _), mapped in zip(batch, results, strict=True):
                if section.is_first:
                    text_key, has_primary = compute_text_key(section.parent.text), False
                for placement in mapped.placements:
                    placement.mention = section.shift_mention(placement.mention)
                mapped.document, mapped.text_key, mapped.is_continued = section.parent, text_key, not section.is_last
                self._apply_corrections_and_service(mapped, range(section.start, section.end))
                assign_primary(mapped.placements, is_taken=has_primary)
                has_primary = has_primary or mapped.primary_place is not None
                yield mapped

    def geocode_documents(self, documents: Iterable[Document]) -> Iterator[MappedDocument]:
        for batch in batch_documents(documents):
            # A location string is too short for language detection.
            for document in batch:
                document.language = document.language or self._settings.language or ""
            results = geocode_location_strings(batch, self._geocoder, self._settings, self._complete_coordinates)
            if self._ranker:
                disambiguate_venues(results, self._ranker)
            for mapped in results:
                self._apply_corrections_and_service(mapped, range(len(mapped.document.text)))
                del mapped.placements[1:]
                assign_primary(mapped.placements)
                if not mapped.placements and not mapped.document.problems:
                    mapped.document.problems = [REJECTED_IN_REVIEW]
                yield mapped

    def resolve_spans(self, documents: Iterable[Document]) -> Iterator[MappedDocument]:
        """Yield the placements of each `SpanDocument`'s spans, in their order."""
        for document in documents:
            yield self._resolve_document_spans(sanitize_document(document), getattr(document, "spans", ()))

    def _resolve_document_spans(self, document: Document, spans: Sequence[tuple[int, int]]) -> MappedDocument:
        document.language = document.language or self._settings.language or detect_language(document.text)
        order = sorted(range(len(spans)), key=spans.__getitem__) if document.text else []
        mapped = MappedDocument(document, geocode_spans(document, [spans[index] for index in order], self._geocoder))
        self._apply_corrections_and_service(mapped, range(len(document.text)))
        assign_primary(mapped.placements)
        ranks = {spans[index]: index for index in reversed(order)}
        mapped.placements.sort(key=lambda item: ranks.get((item.mention.start, item.mention.end), len(spans)))
        return mapped

    def _geocode_mentions(self, document: Document, mentions: list[Mention]) -> MappedDocument:
        mentions = self._geocoder.repair_mentions(document, mentions)
        literals = find_coordinates(document.text, resolve_language(document.language))
        if not literals:
            return MappedDocument(document, self._geocoder.geocode_mentions(document, mentions))
        offsets = {offset for literal in literals for offset in range(literal.mention.start, literal.mention.end)}
        mentions = [mention for mention in mentions if offsets.isdisjoint(range(mention.start, mention.end))]
        mapped = MappedDocument(document, self._geocoder.geocode_mentions(document, mentions))
        literals = [self._complete_coordinates(reconcile_literal(literal, mapped.placements)) for literal in literals]
        primary = mapped.primary_place
        mapped.placements = sorted([*mapped.placements, *literals], key=lambda placement: placement.mention.start)
        if primary is None or primary.precision in ("street", "area"):
            assign_primary(mapped.placements, next((literal for literal in literals if literal.place), None))
        return mapped

    def _complete_coordinates(self, literal: Placement) -> Placement:
        """Add the administrative hierarchy to a coordinate literal, or reject it if `keep_to_area` excludes it."""
        place = literal.place
        if place and self._settings.allows_position(place.lat, place.lon):
            place = self._geocoder.add_admin_hierarchy(place)
            return Placement(literal.mention, place, literal.reason, literal.runners_up, role="scene")
        return replace(literal, place=None, reason="The coordinates are outside the chosen area.")

    def _apply_corrections_and_service(self, mapped: MappedDocument, span: range) -> None:
        """`mapped` holds the placements within `span` of its text."""
        # Corrections come first, so that a reviewed or ignored mention is never sent to the service.
        result = self._corrections.apply(mapped.document, mapped.placements, span)
        mapped.placements, mapped.corrected_count, mapped.ignored_count = result
        if self._service:
            locale = self._geocoder.get_address_locale(mapped.document)
            mapped.placements = [
                self._service.refine_placement(placement, locale)
                if placement.review_state in ("", "marked")
                else placement
                for placement in mapped.placements
            ]
        for placement in mapped.placements:
            self._finish_placement(placement)

    def _finish_placement(self, placement: Placement) -> None:
        # A service, or a correction in a version 1 file, gives no country code.
        if placement.place and placement.place.country and not placement.place.country_code:
            placement.place = self._geocoder.add_admin_hierarchy(placement.place)
        # This comes last, since a service's confidence builds on that of the container.
        for place in (placement.place, *placement.runners_up):
            if place and place.is_fallback and not placement.has_verdict:
                place.confidence = min(place.confidence, MAX_FALLBACK_CONFIDENCE)
