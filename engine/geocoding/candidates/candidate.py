"""The records of candidate generation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from ...gazetteer.entry import Entry, NameType

MatchType = Literal["exact", "variant", "fuzzy", "enclosing"]
"""How a name reached an entry. With "enclosing" it names a part of the entry, as "Northeast Texas" does."""

ToponymUsage = Literal["area", "natural", "venue", "partial", "untagged", "civic", "embedded", "unmarked"]
"""The first three are a mention's own label. "partial" is some words of a mention that no gazetteer has whole, and
"untagged" a whole name that the tagger passed over. The others are inside a longer name: that of an organization that
serves the place, of any other organization or venue, or one without an organization noun."""
EMBEDDED_USAGES = ("civic", "embedded", "unmarked")


class PartFit(NamedTuple):
    """How a candidate explains the other names of its mention."""

    inside_count: int = 0
    """The names that contain the candidate."""
    near_count: int = 0
    """The names that are only near it."""
    by_state_code: bool = False
    by_country_code: bool = False
    by_postcode: bool = False
    skipped_known_count: int = 0
    skipped_unknown_count: int = 0
    skipped_log_size: float = 0.0
    """The highest `compute_log_size` among the candidates of the skipped names."""
    skips_division: bool = False
    finer_names: tuple[str, ...] = ()
    """The skipped names that are written as lying inside the candidate."""

    @property
    def is_qualified(self) -> bool:
        return self.inside_count + self.near_count > 0


class Candidate(NamedTuple):
    entry: Entry
    name_type: NameType
    name: str
    """The normalized name as the text has it."""
    is_local: bool = False
    match_type: MatchType = "exact"
    fit: PartFit = PartFit()

    @property
    def is_code(self) -> bool:
        return self.name_type == NameType.CODE

    @property
    def is_fallback(self) -> bool:
        """Whether the entry is only a container of what was written."""
        return self.match_type == "enclosing" or bool(self.fit.finer_names)


Candidates = tuple[Candidate, ...]


@dataclass(frozen=True, eq=False)
class Toponym:
    """The names of one mention, with the candidates that explain them best. Instances hash by identity."""

    name: str
    """The name of the first candidate, or the first name if there is none."""
    candidates: Candidates
    usage: ToponymUsage = "area"
    unresolved_names: tuple[str, ...] = ()
    """The finer names that no candidate explains."""

    @property
    def is_qualified(self) -> bool:
        return bool(self.candidates) and self.candidates[0].fit.is_qualified

    @property
    def is_confirmed(self) -> bool:
        """Whether its finest name was found inside another of its names."""
        return self.is_qualified and not self.unresolved_names

    @property
    def is_complete(self) -> bool:
        """Whether its first candidate explains every name."""
        fit = self.candidates[0].fit if self.candidates else None
        return fit is not None and fit.skipped_known_count + fit.skipped_unknown_count == 0
