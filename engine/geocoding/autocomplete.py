"""Finds places by a prefix of their names, for the locator bar and the review pane."""

from __future__ import annotations

from collections.abc import Iterator
from math import log10

from ..core.records import Place
from ..gazetteer.collection import GazetteerCollection
from ..gazetteer.entry import Entry, NameType
from ..gazetteer.reader import Gazetteer
from ..text.normalization import normalize_name
from .candidates.candidate import Candidate
from .candidates.generator import CandidateGenerator
from .candidates.hierarchy import is_contained_in, is_large_region, is_same_place
from .disambiguation.priors import SpatialPriors
from .local.region_set import RegionSet
from .place_factory import PlaceFactory

_MAX_QUERY_LENGTH = 200
_MIN_PREFIX_LENGTH = 2
_CANDIDATE_POOL_SIZE = 60
# On the scale of the common logarithm of population.
_WHOLE_NAME_BONUS, _INDIRECT_MATCH_PENALTY, _LOCAL_SIZE, _LARGE_REGION_SIZE = 1.5, 1.5, 5.0, 5.0
_PRIOR_WEIGHT = 0.4


class Autocompleter:
    def __init__(
        self,
        world: Gazetteer,
        local: GazetteerCollection,
        generator: CandidateGenerator,
        place_factory: PlaceFactory,
        regions: RegionSet | None,
        priors: SpatialPriors,
    ) -> None:
        self._world, self._local, self._generator = world, local, generator
        self._place_factory, self._regions, self._priors = place_factory, regions, priors

    def find_places(self, text: str, limit: int) -> list[Place]:
        """Each result has confidence 1, since the user's selection is what makes it right."""
        text = text[:_MAX_QUERY_LENGTH]
        names = [name for name in map(normalize_name, text.split(",")) if name]
        if not names or len(names[0]) < _MIN_PREFIX_LENGTH or limit < 1:
            return []
        ranked = self._rank_candidates(names, limit)
        words = names[0].split(" ")
        for index in range(len(words) - 1, 0, -1):
            ranked = ranked or self._rank_candidates(
                [" ".join(words[:index]), " ".join(words[index:]), *names[1:]], limit
            )
        places = [self._place_factory.create_place(candidate, 1.0) for candidate in ranked]
        if self._regions:
            addresses, streets = (
                [self._place_factory.complete_local_match(match, 1.0) for match in matches]
                for matches in self._regions.search_streets(text, limit)
            )
            exact_count = sum(normalize_name(candidate.entry.name) == names[0] for candidate in ranked[:1])
            places = [*addresses, *places[:exact_count], *streets[: (limit + 1) // 2], *places[exact_count:], *streets]
        return list({place.place_id: place for place in places}.values())[:limit]

    def _rank_candidates(self, names: list[str], limit: int) -> list[Candidate]:
        name, *qualifiers = names
        scores: dict[tuple[bool, int], tuple[float, Candidate]] = {}
        for bonus, candidates in (
            (_WHOLE_NAME_BONUS, self._generator.find_candidates(name)),
            (0.0, self._find_by_prefix(name, limit + _CANDIDATE_POOL_SIZE)),
        ):
            for item in candidates:
                scores.setdefault((item.is_local, item.entry.fid), (self._score_candidate(item) + bonus, item))
        ranked = [candidate for _, candidate in sorted(scores.values(), key=lambda scored: -scored[0])]
        local_entries = [candidate.entry for candidate in ranked if candidate.is_local]
        return [
            candidate._replace(match_type="exact")
            for candidate in ranked
            if all(self._matches_qualifier(candidate.entry, qualifier) for qualifier in qualifiers)
            and (candidate.is_local or not any(_is_duplicate(candidate.entry, entry) for entry in local_entries))
        ][:limit]

    def _find_by_prefix(self, prefix: str, limit: int) -> Iterator[Candidate]:
        for entry, name_type in self._local.find_by_prefix(prefix, limit):
            yield Candidate(self._generator.complete_entry(entry), name_type, prefix, is_local=True)
        for entry, name_type in self._world.find_by_prefix(prefix, limit):
            yield Candidate(entry, name_type, prefix)

    def _matches_qualifier(self, entry: Entry, qualifier: str) -> bool:
        containers = (entry.town, entry.county, entry.admin1, entry.country)
        return any(normalize_name(container).startswith(qualifier) for container in containers) or any(
            is_large_region(other.entry) and is_contained_in(entry, other.entry)
            for other in self._generator.find_exact_matches(qualifier)
        )

    def _score_candidate(self, candidate: Candidate) -> float:
        entry = candidate.entry
        size = max(
            log10(1 + entry.population),
            entry.prominence,
            (_LOCAL_SIZE - (entry.label == "venue")) * candidate.is_local,
            _LARGE_REGION_SIZE * is_large_region(entry),
        )
        is_division = entry.place_type in ("county", "province")
        is_alias = candidate.name_type != NameType.MAIN and entry.place_type != "country"
        prior = self._priors.compute_log_odds(candidate)
        penalty = _INDIRECT_MATCH_PENALTY * (is_alias + candidate.is_fallback + is_division)
        return size - penalty + _PRIOR_WEIGHT * (prior.rank + prior.regional)


def _is_duplicate(first: Entry, second: Entry) -> bool:
    return normalize_name(first.name) == normalize_name(second.name) and is_same_place(first, second)
