"""Creates variants of labelled sentences: other names, other case, fragments and table cells."""

import random
import re
from collections.abc import Mapping, Sequence

from placelens.engine.tagging.subword_encoder import split_words

from .examples import Example, Span
from .name_sampling import NON_PLACE, NameSampler, find_non_place_names
from .toponyms import Toponym

_SWAP_PROBABILITY = 0.55
_FOREIGN_NAME_PROBABILITY = 0.07
"""An English text can name the rue de Rivoli."""
_CASE_CHANGE_PROBABILITY = 0.12
_CELL_LABELS = (NON_PLACE, NON_PLACE, "area", "area", "venue", "street", "natural")


class Augmenter:
    def __init__(
        self, examples: Mapping[str, Sequence[Example]], toponyms: Sequence[Toponym], qualified_names: Sequence[str]
    ) -> None:
        self._samplers = {language: NameSampler(language, group, toponyms) for language, group in examples.items()}
        self._qualified_names = qualified_names

    def swap_place_names(self, example: Example, language: str, rng: random.Random) -> Example:
        """Replace about half of the parts with other names of the same label. The labels remain correct."""
        for span in reversed(example.spans):
            # That "Athens, Georgia" is one place and "Leeds, York" two is knowledge that random names would erase.
            has_container = sum(part.label == "area" for part in span.parts) > 1
            for part in reversed(span.parts):
                is_container = has_container and part.label == "area" and part != span.parts[0]
                if not is_container and rng.random() < _SWAP_PROBABILITY:
                    name = self._choose_sampler(language, rng).sample_name(part.label, rng)
                    example = _replace_name(example, part, name)
        return example

    def create_variant(self, example: Example, language: str, rng: random.Random) -> str:
        """Return a variant of `example` whose labels may differ, for the teacher to label."""
        if rng.random() < 0.025:
            return self._choose_sampler(language, rng).sample_name(rng.choice(_CELL_LABELS), rng)
        example = self.swap_place_names(example, language, rng)
        for span in reversed(find_non_place_names(example, language)):
            if rng.random() < 0.45:
                sampler = self._choose_sampler(language, rng, foreign_probability=0.25)
                name = sampler.sample_name("area" if rng.random() < 0.15 else NON_PLACE, rng)
                example = _replace_name(example, span, name)
        if example.spans:
            example = self._vary_mention(example, language, rng)
        if rng.random() < 0.03:
            return extract_mention(example, rng).text
        if rng.random() < 0.04:
            words = example.text.split()
            start = rng.randrange(max(1, len(words) - 3))
            return " ".join(words[start : start + rng.randint(3, 12)])
        return example.text.removesuffix(".") if rng.random() < 0.08 else example.text

    def _vary_mention(self, example: Example, language: str, rng: random.Random) -> Example:
        span = rng.choice(example.spans)
        mentions = self._choose_sampler(language, rng).street_level_mentions
        draw = rng.random()
        if draw < 0.13 and mentions:
            replacement = rng.choice(mentions)
        elif draw < 0.15 and language == "en" and self._qualified_names:
            replacement = rng.choice(self._qualified_names)
        elif draw < 0.16 and len(span.parts) == 1:
            replacement = "#" + example.text[span.start : span.end].replace(" ", "")
        else:
            return example
        spans = [other._replace(parts=()) for other in example.spans]
        return Example(example.text, spans).replace_span(span, replacement)

    def _choose_sampler(
        self, language: str, rng: random.Random, foreign_probability: float = _FOREIGN_NAME_PROBABILITY
    ) -> NameSampler:
        return self._samplers[rng.choice(list(self._samplers)) if rng.random() < foreign_probability else language]


def change_case(text: str, rng: random.Random) -> str:
    """Occasionally convert `text` to lower, upper or headline case, keeping the same words at the same offsets."""
    if rng.random() >= _CASE_CHANGE_PROBABILITY:
        return text
    headline = re.sub(r"(?<!\S)\w", lambda initial: initial[0].upper(), text)
    changed = rng.choice([text.lower(), text.lower(), text.upper(), headline])
    return changed if len(changed) == len(text) and len(split_words(changed)) == len(split_words(text)) else text


def extract_mention(example: Example, rng: random.Random) -> Example:
    """Return one mention of `example` without its context, as in a table cell."""
    if not example.spans:
        return example
    span = rng.choice(example.spans)
    return example.crop(span.start, span.end)


def _replace_name(example: Example, span: Span, name: str) -> Example:
    """Replace `span` with `name`, in the case of the text that it replaces."""
    original = example.text[span.start : span.end]
    if example.text.isupper() or (original.isupper() and original.isalpha() and len(original) > 3):
        name = name.upper()
    elif original.islower() and original[0].isalpha():
        name = name.lower()
    return example.replace_span(span, name)
