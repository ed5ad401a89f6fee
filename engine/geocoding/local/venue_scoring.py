"""The likelihood of a queried venue name given a gazetteer name. Every distinctive word must be accounted for."""

from __future__ import annotations

from collections.abc import Sequence

from ...addresses.venue_names import VenueName
from ...addresses.venue_vocabulary import VenueVocabulary

MIN_WEIGHT = 0.01

# The likelihood of each deviation from the gazetteer name, which has a weight of 1.
_OPTIONAL_WORD_ADDED_WEIGHT = 0.55
_NOUN_ADDED_WEIGHT = 0.25
_GIVEN_NAME_ADDED_WEIGHT = 0.15
_PROPER_WORD_ADDED_WEIGHT = 0.02
_UNTYPED_PARTIAL_WEIGHT = 0.2
"""Unless both names have a type, a partial match is weak evidence."""
_OPTIONAL_WORD_OMITTED_WEIGHT = 0.8
_GIVEN_NAME_OMITTED_WEIGHT = 0.65
_PROPER_WORD_OMITTED_WEIGHT = 0.3
_REORDERED_WEIGHT = 0.6
_INITIAL_WEIGHT = 0.8
_WRONG_SCHOOL_LEVEL_WEIGHT = 0.1
_IMPLIED_TYPE_WEIGHT = 0.85
_TYPE_OMITTED_WEIGHT = 0.03
_LANDMARK_TYPE_OMITTED_WEIGHT = 0.25
_BUSINESS_TYPE_OMITTED_WEIGHT = 0.6
"""A business is known by its bare name, whereas a bare "Kensington" is a district rather than a school."""
_TYPE_ADDED_WEIGHT = 0.06
_BUSINESS_TYPE_ADDED_WEIGHT = 0.3
_WRONG_TYPE_WEIGHT = 0.012

_LANDMARK_TYPES = frozenset(["hospital", "university", "stadium", "museum", "theater"])
_BUSINESS_TYPES = frozenset(["restaurant", "bar", "pharmacy", "store", "hotel"])
_RELATED_TYPE_WEIGHTS = {
    "recreation": {"park": 0.3, "square": 0.3, "center": 0.3, "pool": 0.2, "field": 0.2},
    "park": {"recreation": 0.1, "square": 0.1, "garden": 0.1, "field": 0.1},
    "pool": {"recreation": 0.15},
    "field": {"stadium": 0.3, "recreation": 0.15},
    "stadium": {"field": 0.3},
    "center": {"recreation": 0.3, "hospital": 0.3, "mall": 0.3},
    "hospital": {"center": 0.3},
    "restaurant": {"bar": 0.3},
    "bar": {"restaurant": 0.3, "hotel": 0.3},
    "hotel": {"bar": 0.3},
    "store": {"pharmacy": 0.3},
    "pharmacy": {"store": 0.3},
}
"""By queried type, then by the venue's type."""


class VenueScorer:
    def __init__(self, vocabulary: VenueVocabulary, town_words: frozenset[str]) -> None:
        """`town_words` name the gazetteer's main town, and so do not distinguish its venues."""
        self._vocabulary = vocabulary
        self._town_words = town_words
        self._common_words = town_words | vocabulary.common_words

    def compute_weight(self, query: VenueName, name: VenueName, implied_type: str, name_weight: float) -> float:
        weight = name_weight * _compute_type_likelihood(query, name, implied_type)
        if weight >= MIN_WEIGHT:
            weight *= self._compute_word_likelihood(query.words, name.words)
        if query.type and (name.type or implied_type):
            return weight
        query_words, name_words = (set(filter(self._is_distinctive, item.words)) for item in (query, name))
        return weight if query_words == name_words else weight * _UNTYPED_PARTIAL_WEIGHT

    def _compute_word_likelihood(self, query: Sequence[str], name: Sequence[str]) -> float:
        vocabulary = self._vocabulary
        added_words, omitted_words, initial_count = _align_words(query, name)
        shared_words = [word for word in query if word in name and vocabulary.is_proper_word(word)]
        if all(word.isdigit() for word in shared_words) and tuple(query) != tuple(name):
            return 0.0
        likelihood = _INITIAL_WEIGHT**initial_count
        if shared_words != [word for word in name if word in shared_words]:
            likelihood *= _REORDERED_WEIGHT
        if not any(map(vocabulary.school_levels.isdisjoint, (added_words, omitted_words))):
            likelihood *= _WRONG_SCHOOL_LEVEL_WEIGHT
        # Albert Einstein Hospital is Einstein Hospital, but Lurie Children's Hospital is not Children's Hospital.
        shares_rare_word = any(word.isalpha() and word not in self._common_words for word in shared_words)
        omits_distinctive_word = any(map(self._is_distinctive, omitted_words))
        for word in added_words:
            if not self._is_distinctive(word):
                is_noun = word in vocabulary.nouns and word not in vocabulary.school_levels
                likelihood *= _NOUN_ADDED_WEIGHT if is_noun else _OPTIONAL_WORD_ADDED_WEIGHT
            elif shares_rare_word and not omits_distinctive_word and self._is_given_name(word, query, shared_words):
                likelihood *= _GIVEN_NAME_ADDED_WEIGHT
            else:
                likelihood *= _PROPER_WORD_ADDED_WEIGHT
        for word in omitted_words:
            if not self._is_distinctive(word):
                likelihood *= _OPTIONAL_WORD_OMITTED_WEIGHT
            elif not shares_rare_word:
                likelihood *= _PROPER_WORD_ADDED_WEIGHT
            elif self._is_given_name(word, name, shared_words):
                likelihood *= _GIVEN_NAME_OMITTED_WEIGHT
            else:
                likelihood *= _PROPER_WORD_OMITTED_WEIGHT
        return likelihood

    def _is_distinctive(self, word: str) -> bool:
        return self._vocabulary.is_proper_word(word) and word not in self._town_words

    def _is_given_name(self, word: str, name: Sequence[str], shared_words: list[str]) -> bool:
        is_name_word = word.isalpha() and word not in self._vocabulary.common_words
        return is_name_word and name.index(word) < name.index(shared_words[-1])


def _align_words(query: Sequence[str], name: Sequence[str]) -> tuple[list[str], list[str], int]:
    """Return the words only in `query`, the words only in `name`, and the number of words that match by initial."""
    omitted_words = list(name)
    unmatched_words = []
    for word in query:
        if word in omitted_words:
            omitted_words.remove(word)
        else:
            unmatched_words.append(word)
    added_words = []
    for word in unmatched_words:
        counterpart = next((other for other in omitted_words if other[0] == word or word[0] == other), None)
        if counterpart and not word.isdigit() and not counterpart.isdigit():
            omitted_words.remove(counterpart)
        else:
            added_words.append(word)
    return added_words, omitted_words, len(unmatched_words) - len(added_words)


def _compute_type_likelihood(query: VenueName, name: VenueName, implied_type: str) -> float:
    if query.type == name.type:
        return 1.0
    if not query.type:
        if name.type in _LANDMARK_TYPES and len(query.proper_words) > 1:
            return _LANDMARK_TYPE_OMITTED_WEIGHT
        return _BUSINESS_TYPE_OMITTED_WEIGHT if name.type in _BUSINESS_TYPES else _TYPE_OMITTED_WEIGHT
    if query.type == implied_type:
        return _IMPLIED_TYPE_WEIGHT
    if not (name.type or implied_type):
        return _BUSINESS_TYPE_ADDED_WEIGHT if query.type in _BUSINESS_TYPES else _TYPE_ADDED_WEIGHT
    related_weights = _RELATED_TYPE_WEIGHTS.get(query.type, {})
    return max(related_weights.get(venue_type, _WRONG_TYPE_WEIGHT) for venue_type in (name.type, implied_type))
