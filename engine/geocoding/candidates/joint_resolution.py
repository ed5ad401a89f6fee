"""Finds the candidates that best explain all the names of one mention together, in any order.

Each candidate of each name is an interpretation of the whole mention. It scores for its own name and for every other
name that contains it, so the finest consistent name is selected, and an inconsistent name is skipped.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...gazetteer.entry import NameType
from ...text.normalization import normalize_name
from .candidate import Candidate, Candidates, PartFit
from .hierarchy import (
    ADMIN1_TYPES,
    COUNTY_TYPES,
    DIVISION_TYPES,
    Containment,
    compute_log_size,
    get_containment,
    is_contained_in,
)

MAX_CODE_LENGTH = 3
WORLD_CITY_PROMINENCE = 4
_MIN_CITY_POPULATION = 50_000
_MAX_HOUSE_NUMBER_LENGTH = 4
# These order the evidence: a stated country outweighs any two other names, and a stated state any one.
_COUNTRY_SCORE, _STATE_SCORE, _NAME_SCORE = 3, 2, 1


class NamePart(NamedTuple):
    """One name of a mention, with its candidates."""

    name: str
    candidates: Candidates
    is_postcode: bool = False


class _Qualifier(NamedTuple):
    """A name in its role as the container of another."""

    containers: Candidates
    score: int
    log_size: float
    unlisted_code: str
    """The name, if it may be a state's code that the gazetteer lacks."""


class _Match(NamedTuple):
    """A name of the mention that contains a candidate."""

    part_index: int
    containment: Containment
    container: Candidate | None
    """None for a code that the gazetteer lacks."""


class _Interpretation(NamedTuple):
    score: int
    part_index: int
    candidate: Candidate
    matches: list[_Match]


def resolve_parts(parts: Sequence[NamePart]) -> Candidates:
    """Return the candidates with the highest score, each with its `fit`. The ranker chooses among them."""
    qualifiers = [_create_qualifier(part) for part in parts]
    interpretations = [
        interpretation
        for index, part in enumerate(parts)
        for candidate in _drop_township_aliases(qualifiers[index].containers if index else part.candidates)
        if _is_safe(interpretation := _interpret_candidate(candidate, index, qualifiers))
    ]
    best_score = max((item.score for item in interpretations if item.candidate.match_type != "fuzzy"), default=0)
    best = [
        item._replace(candidate=item.candidate._replace(fit=_describe_fit(item, parts, qualifiers)))
        for item in interpretations
        if item.score >= best_score
    ]
    qualified = [item for item in best if item.matches]
    if any(_is_established_town(item.candidate) for item in qualified):
        best = [item for item in best if not _is_shortened(item.candidate)]
        qualified = [item for item in best if item.matches]
    return tuple(item.candidate for item in best if not any(_is_refined_by(item, other) for other in qualified))


def _is_established_town(candidate: Candidate) -> bool:
    entry = candidate.entry
    is_named = candidate.name_type == NameType.MAIN and candidate.match_type == "exact"
    return is_named and entry.place_type == "town" and bool(entry.population or entry.prominence)


def _is_shortened(candidate: Candidate) -> bool:
    """Return whether the name lacks the noun of a township or a river, as "Franklin" for Franklin Township does."""
    entry = candidate.entry
    return candidate.name_type != NameType.MAIN and (
        entry.place_type == "township" or (entry.label == "natural" and candidate.is_code)
    )


def _drop_township_aliases(candidates: Candidates) -> Candidates:
    """The text "Iowa, Nebraska" is a list of states, although Nebraska has an Iowa Township."""
    if not any(item.entry.place_type in DIVISION_TYPES and not item.is_code for item in candidates):
        return candidates
    return tuple(item for item in candidates if item.entry.place_type != "township" or item.name_type == NameType.MAIN)


def _create_qualifier(part: NamePart) -> _Qualifier:
    """After another name, "Ohio" is not the river, and "PA" is not a town's alias or an airport."""
    containers = tuple(item for item in part.candidates if not (item.is_code and item.entry.label != "area"))
    divisions = tuple(
        item for item in containers if item.entry.place_type in DIVISION_TYPES and item.match_type != "fuzzy"
    )
    if divisions and len(part.name) <= MAX_CODE_LENGTH:
        containers = divisions + tuple(
            item for item in containers if item.is_code and item.entry.place_type in COUNTY_TYPES
        )
    is_country = any(item.entry.place_type == "country" and not item.is_code for item in divisions)
    score = _COUNTRY_SCORE if is_country else _STATE_SCORE if divisions else _NAME_SCORE
    is_known = any(item.entry.place_type in ADMIN1_TYPES or not item.is_code for item in containers)
    is_code = len(part.name) <= MAX_CODE_LENGTH and part.name.isalpha()
    log_size = max((compute_log_size(item.entry) for item in containers if item.match_type == "exact"), default=0.0)
    return _Qualifier(containers, score, log_size, part.name if is_code and not is_known else "")


def _interpret_candidate(candidate: Candidate, own_index: int, qualifiers: Sequence[_Qualifier]) -> _Interpretation:
    entry = candidate.entry
    is_division = entry.place_type in DIVISION_TYPES
    # A first name is what the others locate, so it states no division: "Mexico, Ohio".
    score = (
        0
        if candidate.match_type == "fuzzy"
        else qualifiers[own_index].score
        if own_index and is_division
        else _NAME_SCORE
    )
    # A short code is a state's by convention, unless it follows a world city: "Salem, IN", but "London, CA".
    if own_index and _is_country_code(candidate):
        score -= any(item.entry.place_type in ADMIN1_TYPES for item in qualifiers[own_index].containers)
    matches = []
    for index, qualifier in enumerate(qualifiers):
        if index != own_index and (match := _find_container(candidate, index, qualifier)):
            matches.append(match)
            _, containment, container = match
            is_stated = container is None or (
                container.entry != entry
                and (
                    containment == Containment.INSIDE
                    or (container.entry.place_type in DIVISION_TYPES and not is_division)
                )
            )
            score += qualifier.score if is_stated else _NAME_SCORE
            if container and _is_country_code(container):
                score -= is_division or entry.prominence < WORLD_CITY_PROMINENCE
    return _Interpretation(score, own_index, candidate, matches)


def _find_container(candidate: Candidate, index: int, qualifier: _Qualifier) -> _Match | None:
    entry, near = candidate.entry, None
    for container in qualifier.containers:
        if container.entry == entry:
            # A name may be repeated for a city and its division: "Singapore, Singapore".
            containment = Containment.NONE if container.match_type == "enclosing" else Containment.NEAR
        elif container.match_type == candidate.match_type == "fuzzy":
            continue
        else:
            containment = get_containment(entry, container.entry)
        if containment == Containment.INSIDE:
            return _Match(index, containment, container)
        if containment and near is None:
            near = _Match(index, containment, container)
    if near is None and qualifier.unlisted_code and _abbreviates_division(qualifier.unlisted_code, candidate):
        return _Match(index, Containment.NEAR, None)
    return near


def _abbreviates_division(code: str, candidate: Candidate) -> bool:
    """Return whether the letters of `code` spell, in order, the start of a city's own division: "Pune, MH"."""
    entry = candidate.entry
    is_city = entry.population >= _MIN_CITY_POPULATION and candidate.match_type == "exact"
    return is_city and any(re.match(".*".join(code), normalize_name(name)) for name in (entry.admin1, entry.county))


def _is_country_code(candidate: Candidate) -> bool:
    return candidate.entry.place_type == "country" and candidate.is_code


def _describe_fit(item: _Interpretation, parts: Sequence[NamePart], qualifiers: Sequence[_Qualifier]) -> PartFit:
    matched = [match.part_index for match in item.matches]
    skipped = [index for index in range(len(parts)) if index != item.part_index and index not in matched]
    inside = [
        container for _, containment, container in item.matches if container and containment == Containment.INSIDE
    ]
    known = [qualifiers[index] for index in skipped if qualifiers[index].log_size]
    is_division = item.candidate.entry.place_type in DIVISION_TYPES
    return PartFit(
        inside_count=len(inside),
        near_count=len(matched) - len(inside),
        by_state_code=any(
            container.is_code and len(container.name) <= MAX_CODE_LENGTH and not _is_country_code(container)
            for container in inside
        ),
        by_country_code=any(map(_is_country_code, inside)),
        by_postcode=any(container.entry.label == "postcode" for container in inside),
        skipped_known_count=len(known),
        skipped_unknown_count=len(skipped) - len(known),
        skipped_log_size=max((qualifier.log_size for qualifier in known), default=0.0),
        skips_division=any(qualifier.score > _NAME_SCORE for qualifier in known),
        finer_names=_list_finer_names(item.part_index, is_division, parts, matched, skipped) if skipped else (),
    )


def _list_finer_names(
    own_index: int, is_division: bool, parts: Sequence[NamePart], matched: list[int], skipped: list[int]
) -> tuple[str, ...]:
    """Return the skipped names on the side away from the containers. A postcode represents its town, known or not."""
    if parts[own_index].is_postcode:
        return ()
    containers = [index for index in matched if not parts[index].is_postcode]
    is_largest_first = max(containers) < own_index if containers else is_division and own_index == 0
    return tuple(
        parts[index].name
        for index in skipped
        if not parts[index].is_postcode and (index > own_index) == is_largest_first
    )


def _is_safe(item: _Interpretation) -> bool:
    """Return False for a misspelling that no container confirms, and for a short number that no name confirms."""
    candidate = item.candidate
    if candidate.match_type == "fuzzy":
        return any(match.containment == Containment.INSIDE for match in item.matches)
    return bool(item.matches) or not (len(candidate.name) <= _MAX_HOUSE_NUMBER_LENGTH and candidate.name.isdigit())


def _is_refined_by(item: _Interpretation, other: _Interpretation) -> bool:
    """Return whether `other` is a smaller place of another name that lies in `item`."""
    outer, inner = item.candidate.entry, other.candidate.entry
    if other.part_index == item.part_index or other.candidate.match_type == "fuzzy":
        return False
    if inner.label == "postcode" and other.candidate.fit.by_state_code and not item.candidate.fit.by_postcode:
        # A postcode that fits its state is more reliable than a name that does not fit the postcode.
        return True
    is_smaller = inner.radius_m < outer.radius_m
    is_mutual = "postcode" not in (inner.label, outer.label) and is_contained_in(outer, inner)
    # Of two neighbors that are each near the other, the first is the one that the text locates.
    return (other.part_index < item.part_index if is_mutual else is_smaller) and is_contained_in(inner, outer)
