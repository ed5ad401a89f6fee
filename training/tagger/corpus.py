"""Collects every training sentence from the data directory and from the project's own labels."""

from __future__ import annotations

import csv
import json
import lzma
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from placelens.engine.core.errors import InputError
from placelens.engine.languages import get_language

from .examples import Example, Span, parse_spans, read_examples, read_lines, read_records
from .toponyms import Toponym, collect_toponyms

OWN_DATA_DIRECTORY = Path(__file__).parent / "data"
LANGUAGE_FRACTIONS = {"en": 0.46, "de": 0.1, "es": 0.095, "fr": 0.09, "pt": 0.085, "it": 0.085, "nl": 0.085}
"""The model's languages, each with its fraction of the augmented sentences."""
NON_PLACE_LABELS = ("PER", "ORG")
_TEXT_ONLY_CORPORA = ("cjp-chicago", "popcorn-fr")
"""These leave many places unlabelled, so their labels would teach false negatives."""
# Prefixes of the other corpora's labels. Any other label is an area.
_LABEL_PREFIXES_BY_PART = {
    "street": ("C2", "C3", "C4", "C5", "C11", "Road", "location-road", "STREET"),
    "venue": ("C7", "C8", "Human", "building", "organization", "STOP"),
    "natural": ("C6", "Natural", "Island", "location-bodies", "location-mountain", "location-island"),
}
_TIPS_PER_CITY = 6_000
_HARD_CASE_COPIES = 3
_FINGERPRINT_LENGTH = 50
_NON_ALPHANUMERIC = re.compile(r"[\W_]+")


@dataclass
class Corpus:
    labeled: dict[str, list[Example]]
    """By language, labelled as docs/developer/training.md specifies."""
    auxiliary: dict[str, list[Example]]
    """By corpus name, each in its own convention. Spans include those with NON_PLACE_LABELS."""
    unlabeled: dict[str, list[str]]
    """By language."""
    dev: list[Example]
    """For progress reports and calibration only."""
    toponyms: list[Toponym]
    qualified_names: list[str]

    def save(self, path: Path) -> None:
        stored = {
            "labelled": self.labeled,
            "auxiliary": self.auxiliary,
            "unlabelled": self.unlabeled,
            "dev": self.dev,
            "toponyms": self.toponyms,
            "qualified_names": self.qualified_names,
        }
        content = json.dumps(stored, ensure_ascii=False, default=lambda example: [example.text, example.spans])
        path.write_bytes(lzma.compress(content.encode(errors="replace"), preset=2))

    @classmethod
    def load(cls, path: Path) -> Corpus:
        def restore_spans(rows: list[Any]) -> list[Span]:
            return [Span(start, end, label, tuple(restore_spans(parts))) for start, end, label, parts in rows]

        def restore_examples(rows: list[Any]) -> list[Example]:
            return [Example(text, restore_spans(spans)) for text, spans in rows]

        stored = json.loads(lzma.decompress(path.read_bytes()))
        return cls(
            {language: restore_examples(rows) for language, rows in stored["labelled"].items()},
            {name: restore_examples(rows) for name, rows in stored["auxiliary"].items()},
            stored["unlabelled"],
            restore_examples(stored["dev"]),
            [Toponym(*row) for row in stored["toponyms"]],
            stored["qualified_names"],
        )


def collect_corpus(data_directory: Path) -> Corpus:
    """Read the layout in docs/developer/training.md, dropping each sentence that also occurs in a dev file."""
    dev = [example for path in sorted(data_directory.glob("mentions/*dev.jsonl.gz")) for example in read_examples(path)]
    if not dev:
        raise InputError(f"{data_directory / 'mentions/dev.jsonl.gz'} is missing or empty; calibration requires it.")
    held_out = {
        fingerprint
        for path in data_directory.rglob("*dev.jsonl.gz")
        for record in read_records(path)
        for sentence in Example(record["text"], []).split_sentences(
            get_language(record.get("language") or _parse_language_code(path.parent.name))
        )
        for fingerprint in _compute_fingerprints(sentence.text)
    }

    def filter_examples(examples: Iterable[Example]) -> list[Example]:
        return [example for example in examples if held_out.isdisjoint(_compute_fingerprints(example.text))]

    def collect_sentences(examples: Iterable[Example], source_name: str = "") -> list[Example]:
        language = get_language(_parse_language_code(source_name))
        sentences = {sentence.text: sentence for example in examples for sentence in example.split_sentences(language)}
        return filter_examples(sentences.values())

    labeled = read_written_examples()
    labeled["en"] += read_examples(OWN_DATA_DIRECTORY / "written-hard-cases.txt") * (_HARD_CASE_COPIES - 1)
    labeled["en"] += _read_standoff_examples(data_directory)
    for path in sorted(data_directory.glob("mentions/train*.jsonl.gz")):
        labeled[_parse_language_code(path.name)] += read_examples(path)

    auxiliary = {}
    unlabeled: dict[str, list[Example]] = defaultdict(list)
    for path in sorted(data_directory.glob("ner/*/train.jsonl.gz")):
        name = path.parent.name
        sentences = collect_sentences(map(_convert_auxiliary_record, read_records(path)), name)
        unlabeled[_parse_language_code(name)] += sentences
        if name not in _TEXT_ONLY_CORPORA:
            auxiliary[name] = sentences
    for path in sorted(data_directory.glob("text/*.jsonl.gz")):
        documents = (Example(record["text"], []) for record in read_records(path))
        unlabeled[_parse_language_code(path.name)] += collect_sentences(documents, path.name)
    for path in sorted(data_directory.glob("tips/*/tips_train.csv.gz")):
        tips = [Example(row["text"], []) for row in csv.DictReader(read_lines(path))]
        unlabeled["en"] += collect_sentences(random.Random(0).sample(tips, min(len(tips), _TIPS_PER_CITY)))

    return Corpus(
        {language: filter_examples(examples) for language, examples in labeled.items()},
        auxiliary,
        {language: list(dict.fromkeys(example.text for example in group)) for language, group in unlabeled.items()},
        dev,
        *collect_toponyms(LANGUAGE_FRACTIONS),
    )


def read_written_examples() -> dict[str, list[Example]]:
    """Return the project's own sentences by language."""
    examples: dict[str, list[Example]] = {language: [] for language in LANGUAGE_FRACTIONS}
    for path in sorted(OWN_DATA_DIRECTORY.glob("written-*.txt")):
        examples[_parse_language_code(path.name)] += read_examples(path)
    return examples


def _parse_language_code(name: str) -> str:
    """Return the language code that ends a file's or corpus's `name`, or English if there is none."""
    suffix = name.partition(".")[0].rpartition("-")[2]
    return suffix if suffix in LANGUAGE_FRACTIONS else "en"


def _compute_fingerprints(text: str) -> tuple[str, str]:
    """Return both ends of `text`, normalized: a syndicated or retokenized copy usually shares at least one."""
    characters = _NON_ALPHANUMERIC.sub("", text).lower()
    return characters[:_FINGERPRINT_LENGTH], characters[-_FINGERPRINT_LENGTH:]


def _read_standoff_examples(data_directory: Path) -> Iterator[Example]:
    """Yield the project's labels for sentences that it may not publish, if their file is in `data_directory`."""

    @cache
    def read_texts(file: str) -> dict[str, str]:
        path = data_directory / file
        return {record["id"]: record["text"] for record in read_records(path)} if path.exists() else {}

    for path in sorted(OWN_DATA_DIRECTORY.glob("labels-*.jsonl")):
        for record in read_records(path):
            if text := read_texts(record["file"]).get(record["id"]):
                yield parse_spans(text[record["start"] : record["end"]], record["spans"])


def _convert_auxiliary_record(record: dict[str, Any]) -> Example:
    spans = []
    for start, end, label, _ in parse_spans(record["text"], record["spans"]).spans:
        part_label = next(
            (part for part, prefixes in _LABEL_PREFIXES_BY_PART.items() if label.startswith(prefixes)), "area"
        )
        spans.append(Span(start, end, "mention", (Span(start, end, part_label),)))
    other_entities = parse_spans(record["text"], record.get("other", [])).spans
    return Example(record["text"], sorted(spans + [span for span in other_entities if span.label in NON_PLACE_LABELS]))
