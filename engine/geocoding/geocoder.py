"""The entry point of offline geocoding."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from ..addresses.address_locale import AddressLocale
from ..core.records import TOPONYM_LABELS, Document, Extent, Mention, Place, Placement
from ..gazetteer.collection import GazetteerCollection
from ..gazetteer.reverse_geocoder import get_shared_reverse_geocoder
from ..languages import resolve_language
from ..text.normalization import normalize_cached
from .added_mentions import place_embedded_names, place_untagged_names
from .autocomplete import Autocompleter
from .candidates.embedded_toponyms import EmbeddedToponymExtractor
from .candidates.generator import CandidateGenerator
from .candidates.geonames_candidates import GeoNamesCandidates
from .candidates.toponyms import ToponymParser
from .context.implicit_toponyms import ImplicitToponymExtractor
from .context.mention_parser import MentionParser
from .context.mention_repair import MentionRepairer
from .context.windows import ContextWindow, build_cell_window, build_windows
from .disambiguation.candidate_features import CandidateFeatureExtractor
from .disambiguation.disambiguator import Disambiguator
from .disambiguation.priors import SpatialPriors
from .disambiguation.ranker import Ranker, load_ranker
from .local.region_set import RegionSet, RegionSetClassifier
from .local.street_cells import StreetCellMatcher
from .mention_resolver import MentionResolver, select_local_match
from .offsets.offset_scanner import attach_offsets
from .place_factory import PlaceFactory
from .primary_mention import select_primary

# A number this long before a city's name is a postcode, even if no gazetteer has it.
_MIN_UNLISTED_POSTCODE_LENGTH, _MIN_CITY_POPULATION = 5, 100_000


class Geocoder:
    """Places mentions with the bundled world gazetteer and any local and GeoNames gazetteers."""

    def __init__(
        self,
        gazetteer: Path | Sequence[Path] | None = None,
        area: Extent | None = None,
        keep_to_area: bool = False,
        *,
        embedded_names: bool = False,
        ranker: Ranker | None = None,
    ) -> None:
        self._kept_area = area if keep_to_area else None
        self._embedded_names = embedded_names
        local = self._local = GazetteerCollection([gazetteer] if isinstance(gazetteer, Path) else gazetteer or ())
        reverse_geocoder = get_shared_reverse_geocoder()
        world = reverse_geocoder.world
        generator = CandidateGenerator(local, reverse_geocoder)
        feature_extractor = CandidateFeatureExtractor(world)
        self._place_factory = PlaceFactory(local, reverse_geocoder)
        self._regions = RegionSet(local.local_files, reverse_geocoder) if local else None
        priors = SpatialPriors(area, keep_to_area, self._regions, reverse_geocoder)
        self.disambiguator = Disambiguator(feature_extractor, priors, ranker or load_ranker())
        self._toponym_parser = ToponymParser(
            generator, GeoNamesCandidates(local.geonames_files) if local.geonames_files else None
        )
        self._embedded_extractor = EmbeddedToponymExtractor(
            generator, self._toponym_parser, feature_extractor.common_words
        )
        self._repairer = MentionRepairer(generator, self._toponym_parser, feature_extractor.common_words)
        self._implicit_extractor = ImplicitToponymExtractor(world, self._embedded_extractor)
        self._autocompleter = Autocompleter(world, local, generator, self._place_factory, self._regions, priors)
        self._street_cells = self._regions and StreetCellMatcher(
            partial(self._create_cell_classifier, self._regions), generator.user_defined_names
        )

    def get_address_locale(self, document: Document) -> AddressLocale:
        """Return the locale in which to parse an address in `document`: the local gazetteer's, else its own."""
        return (
            self._regions.select_locale(document.text)
            if self._regions
            else AddressLocale(resolve_language(document.language).code)
        )

    @property
    def has_local_gazetteer(self) -> bool:
        return self._regions is not None

    def close(self) -> None:
        """Release the gazetteers, which Windows cannot replace while they are open."""
        self._local.close()

    def geocode_mentions(
        self, document: Document, mentions: Sequence[Mention], *, are_spans_stated: bool = False
    ) -> list[Placement]:
        """Return one placement for each mention, in order, and with `embedded_names` one for each embedded toponym.

        Unless `are_spans_stated`, a name that the tagger missed may add a placement.
        A placement's mention is extended over an adjacent offset. At most one placement is primary.
        """
        text, language = document.text, resolve_language(document.language)
        placements: list[Placement] = []
        for window in self.build_windows(document, attach_offsets(mentions, text, language)):
            resolver = self._create_resolver(window, are_spans_stated)
            resolved = [resolver.resolve_mention(index) for index in range(len(window.parsed_mentions))]
            added = [] if are_spans_stated else list(place_untagged_names(window, resolver.placer, text))
            if self._embedded_names:
                added += list(place_embedded_names(window, resolver.placer, text, resolved + added))
            placements += sorted(resolved + added, key=lambda item: item.mention.start) if added else resolved
        placements = [self._restrict_to_area(placement) for placement in placements]
        select_primary(placements, text, language)
        return placements

    def repair_mentions(self, document: Document, mentions: Sequence[Mention]) -> list[Mention]:
        """Return the tagger's `mentions` with lists split, and with the well-known places in hashtags."""
        return self._repairer.repair_mentions(mentions, document.text, resolve_language(document.language))

    def geocode_cell(self, document: Document, mention: Mention) -> Placement:
        """Return the placement of a document that is one location, parsed as `mention`."""
        local = self._street_cells.match_cell(document, mention) if self._street_cells else None
        if local and (placement := select_local_match(mention, local[0], mention.parts[-1].label in TOPONYM_LABELS)):
            placement.role = "scene"
        else:
            window = self._build_cell_window(document, mention)
            placement = self._create_resolver(window).resolve_mention(0, local)
        return self._restrict_to_area(placement)

    def build_windows(self, document: Document, mentions: list[Mention]) -> Iterator[ContextWindow]:
        """Yield the toponyms of `document` with their candidates, before disambiguation."""
        text, language = document.text, resolve_language(document.language)
        if len(mentions) == 1 and 2 * len(mentions[0].text) > len(text) and not self._embedded_names:
            yield self._build_cell_window(document, mentions[0], len(mentions[0].text) == len(text))
        elif mentions or self._embedded_names:
            parser = MentionParser(self._toponym_parser, self._embedded_extractor, text, language)
            hint = self._embedded_extractor.extract_from_hint(document.hint)
            yield from build_windows(
                text, parser.parse_mentions(mentions, False), language, hint, self._implicit_extractor
            )

    def is_place_name(self, text: str) -> bool:
        """Return whether a gazetteer has `text` as one name. A common word counts only as that of a large place."""
        toponym = self._toponym_parser.parse_names((normalize_cached(text),)) if normalize_cached(text) else None
        return toponym is not None and bool(toponym.candidates) and not self._embedded_extractor.is_common_word(toponym)

    def is_postal_town(self, text: str) -> bool:
        """Return whether `text` is a postcode and its town, as "10115 Berlin" is, and not a house on a street."""
        toponym = self._toponym_parser.parse_names((normalize_cached(text),))
        if not toponym.candidates or toponym.unresolved_names:
            return False
        is_city = toponym.candidates[0].entry.population >= _MIN_CITY_POPULATION
        return toponym.is_complete or (is_city and text[:_MIN_UNLISTED_POSTCODE_LENGTH].isdigit())

    def search_places(self, text: str, limit: int) -> list[Place]:
        """Return the places whose names start with `text`, best first."""
        places = self._autocompleter.find_places(text, limit)
        names = tuple(filter(None, map(normalize_cached, text.split(","))))
        if not (self._local.geonames_files and names):
            return places
        # A prefix has too many matches in a GeoNames gazetteer, so only a whole name is looked up there.
        known_ids = {place.place_id for place in places}
        candidates = self._toponym_parser.parse_names(names).candidates
        exact = [self._place_factory.create_place(item, 1.0) for item in candidates if not item.is_fallback]
        added = [place for place in exact if place.place_id not in known_ids]
        return (places[: max(1, limit - len(added))] + added)[:limit]

    def add_admin_hierarchy(self, place: Place) -> Place:
        """Return a copy of a bare point, with the town, divisions and country that contain it."""
        return self._place_factory.add_admin_hierarchy(place)

    def _build_cell_window(self, document: Document, mention: Mention, is_whole: bool = True) -> ContextWindow:
        language = resolve_language(document.language)
        parser = MentionParser(self._toponym_parser, self._embedded_extractor, document.text, language)
        [parsed] = parser.parse_mentions([mention], is_whole)
        return build_cell_window(parsed, language, self._embedded_extractor.extract_from_hint(document.hint))

    def _create_cell_classifier(self, regions: RegionSet, document: Document, mention: Mention) -> RegionSetClassifier:
        return self._create_resolver(self._build_cell_window(document, mention)).create_region_classifier(regions)

    def _create_resolver(self, window: ContextWindow, are_spans_stated: bool = False) -> MentionResolver:
        resolutions = self.disambiguator.resolve_toponyms(window)
        return MentionResolver(window, resolutions, self._place_factory, self._regions, are_spans_stated)

    def _restrict_to_area(self, placement: Placement) -> Placement:
        if area := self._kept_area:
            place = placement.place
            placement.runners_up = [other for other in placement.runners_up if area.contains(other.lat, other.lon)]
            if place and not area.contains(place.lat, place.lon):
                placement.place, placement.reason = None, f"{place.name} is outside the chosen area."
        return placement
