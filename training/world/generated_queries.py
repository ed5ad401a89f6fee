"""Generates labeled location strings from the world gazetteer, since no open corpus has table cells.

The queries are resolved against a copy of the gazetteer that lacks many small places, so that the ranker also learns
what a query for an unlisted place looks like.
"""

import random
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from placelens.engine.gazetteer.collection import GazetteerCollection
from placelens.engine.gazetteer.entry import Entry, NameType
from placelens.engine.gazetteer.reverse_geocoder import ReverseGeocoder
from placelens.engine.geocoding.candidates.candidate import EMBEDDED_USAGES, Candidates, Toponym, ToponymUsage
from placelens.engine.geocoding.candidates.embedded_toponyms import EmbeddedToponymExtractor
from placelens.engine.geocoding.candidates.generator import CandidateGenerator
from placelens.engine.geocoding.candidates.hierarchy import (
    NEAR_M,
    SETTLEMENT_TYPES,
    compute_entry_distance_m,
    is_contained_in,
    is_large_region,
)
from placelens.engine.geocoding.candidates.toponyms import ToponymParser
from placelens.engine.geocoding.context.style_features import Style
from placelens.engine.geocoding.context.windows import ContextWindow, Occurrences
from placelens.engine.geocoding.disambiguation.candidate_features import (
    CandidateFeatureExtractor,
    list_language_countries,
)
from placelens.engine.languages import Language, get_language, list_languages
from placelens.engine.text.normalization import normalize_name

from .corpus_labels import LabeledWindow, Labels
from .place_sampler import LANGUAGE_FACTOR, PlaceSampler, get_stratum

_QUERY_WEIGHT = 0.4
_STRATUM_FREQUENCIES = {"town": 66, "country": 12, "admin1": 8, "county": 2, "natural": 5, "venue": 6, "region": 1}
# A place is sampled in proportion to this power of its size. People omit the containers of large places only.
_BARE_EXPONENT, _QUALIFIED_EXPONENT, _COUNTRY_EXPONENT = 0.9, 0.5, 0.1
_MAX_SAMPLE_ATTEMPTS = 10
_MAX_ASIDE_COUNT = 6
_HOLD_OUT_RATES = ((2000, 0.3), (20_000, 0.06))
"""The fraction of the towns below each population that is held out."""
_TEMPLATE_FREQUENCIES = {
    "name": 34, "name,country": 10, "name,admin1": 7, "name,admin1_code": 10, "name,admin1,country": 5,
    "name,county,admin1": 1, "name,county": 2, "name,country_code": 0.6, "name,other,country": 2, "name,other": 1,
    "name,unknown": 1, "unknown,name": 2, "other,name": 2, "name,other_postcode": 2, "postcode,name": 3,
    "other,postcode": 0.3, "other,admin1_code,postcode": 0.5, "postcode": 2, "word": 1.5, "code": 4,
    "venue": 3, "capital": 3, "aside": 1.5, "prose_code": 2,
}  # fmt: skip
_TYPE_WORD_RATE = 0.04
_ALIAS_RATE, _MISSPELLING_RATE, _SHORT_TEXT_RATE, _STREET_RATE = 0.12, 0.06, 0.25, 0.25


class _HoldOutGenerator(CandidateGenerator):
    def _find_exact_matches(self, name: str) -> Candidates:
        return tuple(candidate for candidate in super()._find_exact_matches(name) if not _is_held_out(candidate.entry))


class QueryGenerator:
    def __init__(self, reverse_geocoder: ReverseGeocoder, seed: int = 0) -> None:
        self._world = world = reverse_geocoder.world
        self._random = random.Random(seed)
        generator = _HoldOutGenerator(GazetteerCollection(()), reverse_geocoder)
        self._parser = ToponymParser(generator)
        self._extractor = CandidateFeatureExtractor(world)
        self._embedded_extractor = EmbeddedToponymExtractor(generator, self._parser, self._extractor.common_words)
        self._sampler = PlaceSampler(world, self._random)
        self._aliases: dict[int, list[str]] = defaultdict(list)
        self._codes: dict[int, list[str]] = defaultdict(list)
        for name, fid, name_type in world.query_rows("SELECT name, fid, standing FROM names WHERE standing"):
            (self._codes if name_type == NameType.CODE else self._aliases)[fid].append(name)
        divisions = [*self._sampler.list_entries("admin1"), *self._sampler.list_entries("country")]
        self._division_codes = {(entry.name, entry.country): self._codes[entry.fid] for entry in divisions}
        directions = get_language().get_list("toponyms.subregion_prefixes")
        self._words = [
            [word for word in sorted(self._extractor.common_words) if world.find_by_name(word)],
            [
                name
                for first in ("", *directions)
                for last in directions
                if world.find_by_name(name := f"{first} {last}".strip())
            ],
        ]

    def _sample_language(self) -> Language:
        languages = list_languages()
        return self._random.choices(languages, [len(languages) if item is get_language() else 1 for item in languages])[
            0
        ]

    def generate_windows(self, count: int) -> Iterator[LabeledWindow]:
        for template in self._random.choices(
            list(_TEMPLATE_FREQUENCIES), list(_TEMPLATE_FREQUENCIES.values()), k=count
        ):
            language = self._sample_language()
            if template in ("capital", "aside"):
                yield from (
                    self._generate_capital_window(language)
                    if template == "capital"
                    else self._generate_aside_window(language)
                )
                continue
            truth, names = self._create_query(template.split(","), language)
            if not all(names):
                continue
            is_cell = template == "code" or (template != "prose_code" and self._random.random() > _SHORT_TEXT_RATE)
            usage: ToponymUsage = "natural" if truth and truth.label == "natural" and not is_cell else "area"
            is_venue = truth is not None and (template == "venue" or (truth.label == "venue" and not is_cell))
            if template == "venue":
                toponym = self._embedded_extractor.extract_from_venue(names[0], language)
            else:
                toponym = (
                    self._parser.parse_venue(names[0], names[1:])
                    if is_venue
                    else self._parser.parse_names(names, usage)
                )
            if toponym and toponym.candidates:
                is_town = truth is not None and truth.place_type in SETTLEMENT_TYPES
                occurrences = Occurrences(1.0, [(0, 0)], int(not is_venue))
                occurrences.locative_count = int(not is_cell and self._random.random() < 0.5)
                occurrences.is_town_expected = is_town and self._random.random() < _STREET_RATE
                occurrences.is_lower_case = truth is None and not is_cell and self._random.random() < 0.5
                window = ContextWindow([], language, is_cell=is_cell, occurrences={toponym: occurrences})
                features = [self._extractor.extract_features(toponym, language)]
                yield LabeledWindow(window, features, {toponym: _label_candidates(toponym, truth)}, _QUERY_WEIGHT)

    def _generate_capital_window(self, language: Language) -> Iterator[LabeledWindow]:
        """Yield a headline's capital with another capital or a country, where a capital stands for its government."""
        strata = ("capital", self._random.choice(["capital", "country"]))
        entries = [self._sampler.sample_entry(stratum, _QUALIFIED_EXPONENT, language) for stratum in strata]
        window = ContextWindow([], language, style=Style(international=self._random.random()))
        yield from self._label_pair(window, entries, [(entry.name,) for entry in entries], 1)

    def _generate_aside_window(self, language: Language) -> Iterator[LabeledWindow]:
        """Yield a story that names a country, and a town with its province that has nothing to do with it."""
        country = self._sampler.sample_entry("country", _QUALIFIED_EXPONENT, language)
        town = self._sampler.sample_entry(self._random.choice(["town", "county"]), _QUALIFIED_EXPONENT, language)
        window = ContextWindow([], language, style=Style(local=self._random.random() ** 2), is_short=False)
        names = [(country.name,), (town.name, town.admin1 or town.country)]
        yield from self._label_pair(window, [country, town], names, _MAX_ASIDE_COUNT)

    def _label_pair(
        self, window: ContextWindow, entries: list[Entry], names: Sequence[tuple[str, ...]], max_count: int
    ) -> Iterator[LabeledWindow]:
        """Yield `window` with a toponym for each of two `entries`, which occurs up to `max_count` times."""
        toponyms = [self._parser.parse_names(tuple(map(normalize_name, item))) for item in names]
        if toponyms[0] is not toponyms[1] and all(toponym.candidates for toponym in toponyms):
            for toponym, offset in zip(toponyms, (0, self._random.randrange(5, 100)), strict=True):
                count = self._random.randint(1, max_count)
                locative_count = self._random.randint(0, count)
                window.occurrences[toponym] = Occurrences(count, [(offset, offset)] * count, count, locative_count)
            features = [self._extractor.extract_features(toponym, window.language) for toponym in toponyms]
            labels = dict(zip(toponyms, map(_label_candidates, toponyms, entries, strict=True), strict=True))
            yield LabeledWindow(window, features, labels, _QUERY_WEIGHT)

    def _create_query(self, fields: list[str], language: Language) -> tuple[Entry | None, tuple[str, ...]]:
        """Return the place that is meant, and the normalized names. A name is empty if the place has no such field."""
        choose = self._random.choice
        if fields == ["word"]:
            return None, (choose(choose(self._words)),)
        if fields == ["venue"]:
            # The names of landmarks show how often the place in a venue's name is where the venue is.
            entry = self._sampler.sample_entry(choose(["venue", "venue", "natural"]), _BARE_EXPONENT, language)
            return entry, (entry.name,)
        if fields == ["code"]:
            stratum = choose(["country"] * 8 + ["admin1"] * 3 + ["venue"])
            entry = self._sampler.sample_entry(stratum, _QUALIFIED_EXPONENT * (stratum != "country"), language)
            return entry, (choose([code for code in self._codes[entry.fid] if len(code) <= 3] or [""]),)
        if fields == ["prose_code"]:
            # Prose abbreviates the states of its own countries. What looks like another code is an acronym.
            stratum = choose(["state"] * 4 + ["country", "venue"])
            entry = self._sampler.sample_entry(stratum, _QUALIFIED_EXPONENT, language)
            code = choose([code for code in self._codes[entry.fid] if len(code) <= 3] or [""])
            return entry if stratum == "state" else None, (code,)
        if "postcode" in fields:
            return self._create_postal_query(fields, language)
        [stratum] = self._random.choices(list(_STRATUM_FREQUENCIES), list(_STRATUM_FREQUENCIES.values()))
        is_qualified = fields[-1].startswith(("admin1", "country", "county"))
        exponent = (
            _QUALIFIED_EXPONENT if is_qualified else _COUNTRY_EXPONENT if stratum == "country" else _BARE_EXPONENT
        )
        for _ in range(_MAX_SAMPLE_ATTEMPTS):
            truth = self._sampler.sample_entry(
                stratum if len(fields) == 1 or is_qualified else "town", exponent, language
            )
            if all(self._create_name(field, truth, language) for field in fields[1:]):
                break
        return truth, tuple(self._create_name(field, truth, language, is_qualified) for field in fields)

    def _create_postal_query(self, fields: list[str], language: Language) -> tuple[Entry | None, tuple[str, ...]]:
        postcode = self._sample_postcode(language)
        if postcode is None:
            return None, ("",)
        names = {"postcode": normalize_name(postcode.name), "name": normalize_name(postcode.town)}
        return postcode, tuple(
            names[field] if field in names else self._create_name(field, postcode, language) for field in fields
        )

    def _create_name(self, field: str, entry: Entry, language: Language, may_misspell: bool = False) -> str:
        choose = self._random.choice
        if field in ("admin1_code", "country_code"):
            key = (entry.admin1, entry.country) if field == "admin1_code" else (entry.country, "")
            return choose(self._division_codes.get(key) or [""])
        if field == "other_postcode":
            return str(self._random.randrange(1000, 99_999))
        if field in ("other", "unknown"):
            other = normalize_name(self._sampler.sample_entry("town", 0.0, language).name)
            return other if field == "other" else other[::-1]
        if field != "name":
            return normalize_name(getattr(entry, field))
        name = normalize_name(entry.name)
        # A translated name is used mainly in its own language.
        aliases = (
            self._aliases[entry.fid] if self._random.random() < _ALIAS_RATE or language is not get_language() else []
        )
        if translations := [
            alias for alias in aliases[:80] if language.code in self._world.get_name_languages(alias, entry.fid)
        ]:
            name = choose(translations)
        elif aliases and (language is get_language() or self._random.random() < _ALIAS_RATE):
            name = choose(aliases)
        if entry.label == "area" and self._random.random() < _TYPE_WORD_RATE:
            prefixes, suffixes = (language.get_list(f"toponyms.type_{key}") for key in ("prefixes", "suffixes"))
            return choose([*(f"{prefix} {name}" for prefix in prefixes), *(f"{name} {suffix}" for suffix in suffixes)])
        if may_misspell and len(name) > 4 and self._random.random() < _MISSPELLING_RATE:
            index = self._random.randrange(3, len(name))
            return normalize_name(name[:index] + choose(["", choose("aeiouhsy"), name[index] * 2]) + name[index + 1 :])
        return name

    def _sample_postcode(self, language: Language) -> Entry | None:
        entries = self._world.find_postcodes(
            f"{self._random.randrange(1000, 99_999):05}"[self._random.random() < 0.2 :]
        )
        codes = [self._world.country_codes.get(entry.country) for entry in entries]
        weights = [LANGUAGE_FACTOR**2 if code in list_language_countries(language) else 1 for code in codes]
        return self._random.choices(entries, weights)[0] if entries else None


def _is_held_out(entry: Entry) -> bool:
    rate = next((rate for population, rate in _HOLD_OUT_RATES if entry.population < population), 0.0)
    return get_stratum(entry.label, entry.place_type) == "town" and zlib.crc32(entry.key.encode()) % 1000 < 1000 * rate


def _label_candidates(toponym: Toponym, truth: Entry | None) -> Labels:
    """The place itself is right, or one at its position. Failing those, a container is right as a fallback."""
    candidates = toponym.candidates
    if truth is None:
        return np.zeros(len(candidates), bool)
    labels = np.array([
        (not item.fit.finer_names
        and is_large_region(item.entry) == is_large_region(truth)
        and compute_entry_distance_m(item.entry, truth) < NEAR_M)
        or (toponym.usage in EMBEDDED_USAGES and is_contained_in(truth, item.entry))
        for item in candidates
    ])  # fmt: skip
    is_same = np.array([candidate.entry == truth for candidate in candidates])
    if is_same.any() or labels.any():
        return is_same if is_same.any() else labels
    return np.array([candidate.is_fallback and is_contained_in(truth, candidate.entry) for candidate in candidates])
