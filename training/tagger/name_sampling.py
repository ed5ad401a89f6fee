"""Samples names for augmentation: those seen in labelled text, toponyms, and recombinations of the two."""

import random
import re
import string
from collections import Counter, defaultdict
from collections.abc import Iterable

from .examples import Example, Span
from .toponyms import Toponym

NON_PLACE = "non-place"
"""The label of a capitalized phrase outside every mention: mostly a person or an organization."""
_CAPITALIZED_WORD = r"[A-ZÀ-Ý][a-zß-ÿ]+"
# A capitalized word at the start of a sentence counts only if another follows.
_CAPITALIZED_PHRASE = re.compile(
    rf"(?:(?<=[^\W\d_] )|(?<=, )|^(?=\w+ [A-ZÀ-Ý])){_CAPITALIZED_WORD}(?: {_CAPITALIZED_WORD})*\b"
)
_NAME_WORD = re.compile(r"\b[A-ZÀ-Ý][a-zß-ÿ]{2,}\b")
_LANGUAGES_WITH_CAPITALIZED_NOUNS = {"de"}
_RECOMBINED_LABELS = ("venue", "street", "natural")
_MIN_GENERIC_COUNT = 4
_MIN_GENERIC_FRACTION = 0.003
_SUFFIX_LENGTHS = range(3, 9)
_MIN_SUFFIX_FRACTION = 0.7


def find_non_place_names(example: Example, language: str) -> list[Span]:
    requires_two_words = language in _LANGUAGES_WITH_CAPITALIZED_NOUNS
    return [
        Span(*phrase.span(), NON_PLACE)
        for phrase in _CAPITALIZED_PHRASE.finditer(example.text)
        if (" " in phrase[0] or not requires_two_words)
        and not any(span.overlaps(*phrase.span()) for span in example.spans)
    ]


class _NamePool:
    """The distinct names of one label. Frequent words and suffixes are generic: "Street", "rue", "-straße"."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = list(names)
        min_count = max(_MIN_GENERIC_COUNT, _MIN_GENERIC_FRACTION * len(self.names))
        word_counts = Counter(word for name in self.names for word in _NAME_WORD.findall(name))
        self._generic_words = {word for word, count in word_counts.items() if count >= min_count}
        compounds = [name for name in self.names if name.isalpha()]
        self._suffix_counts = Counter(
            name[-size:] for name in compounds for size in _SUFFIX_LENGTHS if size < len(name)
        )

    def recombine_name(self, name: str, specific_part: str) -> str:
        """Return `name` with `specific_part` in place of what is not generic in it."""
        if name.isalpha():
            # The longest suffix that nearly all names with the same last letters share.
            min_count = max(_MIN_GENERIC_COUNT, _MIN_SUFFIX_FRACTION * self._suffix_counts[name[-3:]])
            suffixes = [name[-size:] for size in _SUFFIX_LENGTHS if self._suffix_counts[name[-size:]] >= min_count]
            return specific_part.split()[-1] + suffixes[-1] if suffixes and suffixes[-1].islower() else name
        words = [word for word in _NAME_WORD.finditer(name) if word[0] not in self._generic_words]
        if not words or words[-1].end() - words[0].start() == len(name):
            return name
        return name[: words[0].start()] + specific_part + name[words[-1].end() :]


class NameSampler:
    """Samples names for texts in one `language`, given its labelled `examples`."""

    def __init__(self, language: str, examples: Iterable[Example], toponyms: Iterable[Toponym]) -> None:
        names: dict[str, dict[str, None]] = defaultdict(dict)
        self.street_level_mentions: list[str] = []
        for example in examples:
            parts = [part for mention in example.spans for part in mention.parts]
            for span in (*parts, *find_non_place_names(example, language)):
                name = example.text[span.start : span.end]
                if not name.islower() or span.label == "offset":
                    names[span.label][name] = None
            self.street_level_mentions += [
                example.text[span.start : span.end]
                for span in example.spans
                if any(part.label in ("street", "venue", "offset") for part in span.parts)
            ]
        self._pools = {label: _NamePool(group) for label, group in names.items()}
        local_toponyms, world_toponyms = defaultdict(list), defaultdict(list)
        for name, size_class, toponym_language in toponyms:
            world_toponyms[size_class].append(name)
            if toponym_language == language:
                local_toponyms[size_class].append(name)
        self._toponym_groups = [list(groups.values()) for groups in (local_toponyms, world_toponyms) if groups]

    def sample_name(self, label: str, rng: random.Random) -> str:
        if label not in self._pools or (label == "area" and rng.random() < 0.55):
            return self._sample_toponym(rng)
        name = rng.choice(self._pools[label].names)
        if label in ("number", "postcode"):
            return _randomize_code(name, rng) if rng.random() < 0.7 else name
        if label in _RECOMBINED_LABELS and rng.random() < 0.45:
            specific_part = self._sample_toponym(rng) if rng.random() < 0.55 else self.sample_name(NON_PLACE, rng)
            return self._pools[label].recombine_name(name, specific_part)
        if label == NON_PLACE and " " in name and rng.random() < 0.12:
            # A toponym inside another name is no mention: "Leeds United", "Denzel Washington".
            words = name.split()
            words[rng.choice([0, -1])] = self._sample_toponym(rng)
            return " ".join(words)
        return name

    def _sample_toponym(self, rng: random.Random) -> str:
        """Sample each size class equally often, or villages would be nearly all of the result."""
        return rng.choice(rng.choice(rng.choice(self._toponym_groups)))


def _randomize_code(code: str, rng: random.Random) -> str:
    """Return a house number or postcode in the format of `code`."""
    if any(character.islower() for character in code):
        return code
    code = re.sub(r"[1-9]", lambda _: rng.choice(string.digits[1:]), code)
    return re.sub(r"[A-Z]", lambda _: rng.choice(string.ascii_uppercase), code)
