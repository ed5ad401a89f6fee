"""A reviewer's corrections, and their effect on the placements of a run."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from .primary import assign_primary
from .records import DOUBTFUL_THRESHOLD, MAX_FALLBACK_CONFIDENCE, Document, Extent, Kind, Mention, Place, Placement
from .service_terms import ATTRIBUTIONS

REVIEW_GEOCODER = "review"
"""The `geocoder` of a place that a reviewer chose. A service's place keeps its provider, for attribution."""
RULE_CONFIDENCE = 0.95

Verdict = Literal["placed", "unplaced", "marked", "rejected"]
DocumentKey = tuple[str, str]

_REASON_BY_VERDICT = {"unplaced": "left unplaced in review", "marked": "marked in review, and not placed yet"}
_PATH_DIGEST_PATTERN = re.compile(r"#[0-9a-f]{10}\b")
_MAX_LOCAL_RADIUS_M = 100_000


@dataclass
class Correction:
    """The verdict on one span of a document."""

    start: int
    end: int
    verdict: Verdict
    kind: Kind
    sentence_start: int
    sentence_end: int
    place: Place | None = None

    @classmethod
    def from_mention(cls, mention: Mention, verdict: Verdict, place: Place | None = None) -> Correction:
        sentence = mention.sentence_start, mention.sentence_end
        return cls(mention.start, mention.end, verdict, mention.kind, *sentence, place and confirm_place(place))

    def overrides(self, start: int, end: int) -> bool:
        if (start, end) == (self.start, self.end):
            return True
        # A rejected "Washington" does not reject a "Washington Avenue" that a better tagger finds there.
        if self.verdict == "rejected":
            return self.start <= start < end <= self.end
        return start < self.end and self.start < end


@dataclass
class NameRule:
    """Assigns `place` to every mention of `name`, unless the document is set outside `area`."""

    name: str
    """As `get_name_key` returns it."""
    place: Place
    area: Extent

    def overrides(self, other: NameRule) -> bool:
        return self.name == other.name and self.area.contains(other.place.lat, other.place.lon)

    def count_support(self, context: list[Place]) -> int:
        """Return how many of the document's most precise places agree with this rule."""
        if local_places := [place for place in context if place.radius_m <= _MAX_LOCAL_RADIUS_M]:
            return sum(self.area.contains(place.lat, place.lon) for place in local_places)
        regions = [place for place in context if place.admin1] or context
        return sum(
            self.area.contains(region.lat, region.lon)
            or (region.country == self.place.country and region.admin1 in ("", self.place.admin1))
            for region in regions
        )


class CorrectionResult(NamedTuple):
    placements: list[Placement]
    corrected_count: int
    """The verdicts that were applied, and the mentions that a name rule placed."""
    ignored_count: int
    """The mentions that were removed because of their name."""


@dataclass
class Corrections:
    documents: dict[DocumentKey, list[Correction]] = field(default_factory=dict)
    ignored_names: set[str] = field(default_factory=set)
    """As `get_name_key` returns them."""
    name_rules: dict[str, list[NameRule]] = field(default_factory=dict)
    """By `NameRule.name`."""
    shapes: dict[str, bytes] = field(default_factory=dict)
    """The geometries of the chosen places, by `place_id`."""

    def merge(self, added: Corrections, removed: Corrections | None = None) -> Corrections:
        """Remove `removed` and whatever `added` overrides, then insert `added`. Return all that was removed."""
        removed = removed or Corrections()
        dropped = Corrections(ignored_names=self.ignored_names & removed.ignored_names)
        for key in {*added.documents, *removed.documents}:
            new, current = added.documents.get(key, []), self.documents.pop(key, [])
            dropped.documents[key] = [
                old
                for old in current
                if old in removed.documents.get(key, []) or any(item.overrides(old.start, old.end) for item in new)
            ]
            if remaining := [old for old in current if old not in dropped.documents[key]] + new:
                self.documents[key] = remaining
        for name in {*added.name_rules, *removed.name_rules}:
            new_rules, current_rules = added.name_rules.get(name, []), self.name_rules.pop(name, [])
            dropped.name_rules[name] = [
                old
                for old in current_rules
                if old in removed.name_rules.get(name, []) or any(rule.overrides(old) for rule in new_rules)
            ]
            if remaining_rules := [old for old in current_rules if old not in dropped.name_rules[name]] + new_rules:
                self.name_rules[name] = remaining_rules
        self.ignored_names = (self.ignored_names - removed.ignored_names) | added.ignored_names
        self.shapes.update(added.shapes)
        return dropped

    def apply(self, document: Document, placements: list[Placement], span: range | None = None) -> CorrectionResult:
        """Correct the `placements` of `document`, or of its section at `span`. The arguments are not modified."""
        if not (self.documents or self.ignored_names or self.name_rules):
            return CorrectionResult(placements, 0, 0)
        corrections = self.documents.get(get_document_key(document), []) if self.documents else []
        remaining = [
            placement
            for placement in placements
            if not any(item.overrides(placement.mention.start, placement.mention.end) for item in corrections)
        ]
        corrected = [
            placement
            for placement in remaining
            if placement.has_verdict or get_name_key(placement.mention.text) not in self.ignored_names
        ]
        ignored_count = len(remaining) - len(corrected)
        applicable = [
            item
            for item in corrections
            if (span is None or item.start in span) and item.sentence_end <= len(document.text)
        ]
        by_span = {(placement.mention.start, placement.mention.end): placement for placement in placements}
        corrected += [
            self._apply_verdict(document, item, by_span.get((item.start, item.end)))
            for item in applicable
            if item.verdict != "rejected"
        ]
        corrected = sorted(map(replace, corrected), key=lambda placement: placement.mention.start)
        corrected_count = len(applicable) + self._apply_name_rules(corrected)
        if corrected_count or ignored_count:
            assign_primary(corrected)
        return CorrectionResult(corrected, corrected_count, ignored_count)

    def _apply_verdict(self, document: Document, correction: Correction, placement: Placement | None) -> Placement:
        if placement is None:
            span, sentence = (correction.start, correction.end), (correction.sentence_start, correction.sentence_end)
            mention = Mention(*span, document.text[slice(*span)], [], correction.kind, 1.0, *sentence)
            placement = Placement(mention, None)
        placement = self._replace_place(placement, correction.place)
        placement.reason = _REASON_BY_VERDICT.get(correction.verdict, "")
        placement.review_state = correction.verdict  # type: ignore[assignment]  # It is never "rejected".
        return placement

    def _apply_name_rules(self, placements: list[Placement]) -> int:
        """Replace the items of `placements` that a rule matches, and return their count."""
        if not self.name_rules:
            return 0
        names = [get_name_key(placement.mention.text) for placement in placements]
        originals, count = list(placements), 0
        for index, placement in enumerate(originals):
            if placement.has_verdict or not (rules := self.name_rules.get(names[index])):
                continue
            context = list(_find_context(item for item, name in zip(originals, names) if name != names[index]))
            if placement.is_fallback:
                context += _find_context([placement])
            supported = [rule for rule in rules if not context or rule.count_support(context)]
            # If rules for several areas fit, the name is ambiguous and stays as the geocoder resolved it.
            if len(supported) == 1 and not _is_confident_match(placement, supported[0].place):
                place = replace(supported[0].place, confidence=RULE_CONFIDENCE)
                placements[index] = replace(self._replace_place(placement, place), reason="", review_state="rule")
                count += 1
        return count

    def _replace_place(self, placement: Placement, place: Place | None) -> Placement:
        candidates = [placement.place, *placement.runners_up] if placement.place else placement.runners_up
        return replace(
            placement,
            place=place and replace(place, shape=self.shapes.get(place.place_id)),
            runners_up=[candidate for candidate in candidates if place is None or candidate.place_id != place.place_id],
        )


def confirm_place(place: Place) -> Place:
    """Return `place` as a correction stores it."""
    geocoder = place.geocoder if place.geocoder in ATTRIBUTIONS else REVIEW_GEOCODER
    return replace(place, confidence=1.0, geocoder=geocoder, shape=None)


def get_portable_id(doc_id: str) -> str:
    """Return `doc_id` without the digest of its path, which changes when the file is moved."""
    return _PATH_DIGEST_PATTERN.sub("", doc_id, count=1)


def get_document_key(document: Document) -> DocumentKey:
    """The id alone would also match an edited text, or the same row number of another layer."""
    return get_portable_id(document.doc_id), hashlib.sha256(document.text.encode("utf-8", "surrogatepass")).hexdigest()


def get_name_key(name: str) -> str:
    """Return `name` with case, whitespace, apostrophes and Unicode composition normalized."""
    return " ".join(unicodedata.normalize("NFC", name).replace("\u2019", "'").split()).casefold()


def _is_confident_match(placement: Placement, place: Place) -> bool:
    current = placement.place
    is_confident = current is not None and current.confidence >= DOUBTFUL_THRESHOLD and not placement.reason
    return is_confident and current is not None and current.place_id == place.place_id


def _find_context(placements: Iterable[Placement]) -> Iterable[Place]:
    """Yield the places that are evidence of where a document is set."""
    for placement in placements:
        threshold = MAX_FALLBACK_CONFIDENCE if placement.is_fallback else DOUBTFUL_THRESHOLD
        if placement.place and placement.place.confidence >= threshold and placement.review_state != "rule":
            yield placement.place
