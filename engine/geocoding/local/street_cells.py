"""Matches cells that are an address, a block, an intersection or a segment, resolving each distinct locality once."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from ...core.records import Document, Mention, Part, PartLabel
from ...text.normalization import normalize_name
from .region_classifier import LocalResult
from .region_set import RegionSetClassifier

_LOCALITY_CACHE_SIZE = 4096
_STREET_LABELS = ("number", "street")
_LOCALITY_LABELS = ("area", "postcode")


class StreetCellMatcher:
    """The town and postcode after a street decide the region, and a table repeats them in most rows."""

    def __init__(
        self,
        create_classifier: Callable[[Document, Mention], RegionSetClassifier],
        user_defined_names: frozenset[str],
    ) -> None:
        self._create_classifier = create_classifier
        self._user_defined_names = user_defined_names
        self._get_classifier = lru_cache(_LOCALITY_CACHE_SIZE)(self._classify_locality)

    def match_cell(self, cell: Document, mention: Mention) -> LocalResult | None:
        """Return the matches of `mention`, or None if it has another form or names a user-defined place."""
        parts = mention.parts
        count = len(parts)
        while count and parts[count - 1].label in _LOCALITY_LABELS:
            count -= 1
        if count < 2 or [part for part in parts[:count] if part.label not in _STREET_LABELS]:
            return None
        if self._user_defined_names:
            name = cell.text[parts[0].start : parts[count - 1].end]
            if normalize_name(name) in self._user_defined_names:
                return None
        start = parts[count].start if count < len(parts) else len(cell.text)
        spans = [(part.label, part.start - start, part.end - start) for part in parts[count:]]
        return self._get_classifier(cell.text[start:], cell.hint, cell.language, *spans).match_cell(mention)

    def _classify_locality(
        self, text: str, hint: str, language_code: str, *spans: tuple[PartLabel, int, int]
    ) -> RegionSetClassifier:
        """Return the classifier of a cell whose number and street are empty, and whose locality is `text`."""
        parts = [Part("number", 0, 0, ""), Part("street", 0, 0, "")]
        parts += [Part(label, start, end, text[start:end]) for label, start, end in spans]
        mention = Mention(0, parts[-1].end, text[: parts[-1].end], parts, "address", 1.0, 0, len(text))
        return self._create_classifier(Document("", "", text, hint=hint, language=language_code), mention)
