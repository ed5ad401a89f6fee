"""Adds candidates from downloaded GeoNames gazetteers, where the world gazetteer's may not suffice.

Common names have thousands of GeoNames features, so a mention that the world gazetteer settles is not looked up.
"""

from __future__ import annotations

from collections.abc import Sequence

from ...gazetteer.entry import Entry, Label
from ...gazetteer.reader import Gazetteer
from ...gazetteer.schema import Setting
from .candidate import Candidate, Candidates, Toponym
from .hierarchy import ADMIN1_TYPES, is_large_region, is_same_place
from .joint_resolution import MAX_CODE_LENGTH, NamePart

AREA_LABELS: tuple[Label, ...] = ("area", "natural", "postcode")
VENUE_LABELS: tuple[Label, ...] = ("venue", "natural")
_MIN_DOMINANT_POPULATION = 20_000
"""A bare name with so large a candidate is not taken to mean a place that the world gazetteer omits."""
_MAX_BARE_MATCHES, _MAX_QUALIFIED_MATCHES = 20, 2000


class GeoNamesCandidates:
    def __init__(self, gazetteers: Sequence[Gazetteer]) -> None:
        self._gazetteers = gazetteers
        self._admin1_names = {
            (country, geonames_name): world_name
            for gazetteer in gazetteers
            for country, geonames_name, world_name in gazetteer.get_setting(Setting.ADMIN1_NAMES)
        }

    def extend_parts(self, parts: list[NamePart], toponym: Toponym) -> list[NamePart] | None:
        """Return `parts` with candidates for the names that `toponym` leaves open, or None if there are no more."""
        if toponym.is_complete and (len(parts) > 1 or any(map(_is_dominant, toponym.candidates))):
            return None
        extended = []
        for index, part in enumerate(parts):
            is_open = index == 0 or not part.candidates or part.name in toponym.unresolved_names
            other_parts = parts[:index] + parts[index + 1 :]
            added = self.find_candidates(part, other_parts, AREA_LABELS) if is_open else ()
            extended.append(part._replace(candidates=part.candidates + added) if added else part)
        return None if extended == parts else extended

    def find_candidates(self, part: NamePart, other_parts: Sequence[NamePart], labels: Sequence[Label]) -> Candidates:
        """Return the matches of `part` that it lacks, within the countries of the candidates of `other_parts`."""
        entries = [candidate.entry for other in other_parts for candidate in other.candidates]
        countries = {entry.name if entry.place_type == "country" else entry.country for entry in entries} - {""}
        limit = _MAX_QUALIFIED_MATCHES if countries else _MAX_BARE_MATCHES
        known = {candidate.entry.key: candidate.entry for candidate in part.candidates}
        candidates = {}
        for gazetteer in self._gazetteers:
            for entry, name_type in gazetteer.find_largest_by_name(part.name, labels, sorted(countries), limit):
                is_short_alias = name_type and len(part.name) <= MAX_CODE_LENGTH and part.name.isascii()
                if not (
                    is_short_alias or entry.key in known or any(_is_duplicate(entry, other) for other in known.values())
                ):
                    candidates[entry.key] = Candidate(self._adapt_entry(entry), name_type, part.name)
        return tuple(candidates.values())

    def _adapt_entry(self, entry: Entry) -> Entry:
        """Return `entry` with the world gazetteer's name for its division. A `fid` would refer to that gazetteer."""
        if entry.place_type in ADMIN1_TYPES:
            return entry._replace(name=self._admin1_names.get((entry.country, entry.name), entry.name), fid=0)
        return entry._replace(admin1=self._admin1_names.get((entry.country, entry.admin1), entry.admin1), fid=0)


def _is_dominant(candidate: Candidate) -> bool:
    entry = candidate.entry
    is_large = entry.population >= _MIN_DOMINANT_POPULATION or is_large_region(entry)
    return is_large or candidate.is_local or (entry.label != "area" and entry.prominence > 0)


def _is_duplicate(entry: Entry, other: Entry) -> bool:
    return (entry.country, entry.label) == (other.country, other.label) and is_same_place(entry, other)
