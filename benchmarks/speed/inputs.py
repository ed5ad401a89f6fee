"""Writes the benchmark's inputs from the data directory. No text occurs twice in one input, except in the huge ones."""

from __future__ import annotations

import csv
import random
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched, chain, cycle, islice
from pathlib import Path

from ..data_files import read_records

NEWS_PATTERNS = (
    "text/wikinews.jsonl.gz", "toponyms/lgl/dev.jsonl.gz", "toponyms/trnews/dev.jsonl.gz",
    "toponyms/geowebnews/dev.jsonl.gz", "cities/philadelphia/news.jsonl.gz", "ner/gvdb/dev.jsonl.gz",
    "ner/cjp-chicago/*.jsonl.gz",
)  # fmt: skip
MIX_SHARES = {"news": 0.35, "papers": 0.2, "encyclopedia": 0.2, "sentences": 0.25}
PARAGRAPH_WORD_COUNT = 80
_LEAD_SENTENCE_COUNT = 8
_SENTENCE_BOUNDARY = re.compile(r"(?<=[a-z]\.) (?=[A-Z])|\n+")
_SENTENCE_LENGTHS = range(30, 300)
_MAX_JITTER_DEGREES = 0.2


@dataclass
class TableInput:
    """A CSV file with the columns `id` and `text`."""

    label: str
    path: Path
    count: int
    """Words or rows, whichever the label states."""


class Inputs:
    def __init__(self, data_directory: Path, create_path: Callable[[str], Path], scale: float) -> None:
        self.data_directory, self._create_path, self._scale = data_directory, create_path, scale

    def scale_count(self, count: float) -> int:
        return max(1, round(count * self._scale))

    def read_texts(self, *patterns: str) -> list[str]:
        """Return the distinct texts of the matching files, shuffled."""
        paths = [path for pattern in patterns for path in self.data_directory.glob(pattern)]
        if not paths:
            raise FileNotFoundError(f"{self.data_directory} has no {' or '.join(patterns)}.")
        texts = sorted({record["text"] for path in paths for record in read_records(path)})
        return random.Random(0).sample(texts, len(texts))

    @cached_property
    def articles(self) -> list[str]:
        return self.read_texts(*NEWS_PATTERNS)

    @cached_property
    def sentences(self) -> list[str]:
        candidates = chain.from_iterable(map(_SENTENCE_BOUNDARY.split, self.read_texts("text/wikinews-en.jsonl.gz")))
        return list(dict.fromkeys(text for text in candidates if len(text) in _SENTENCE_LENGTHS))

    @cached_property
    def warm_up_table(self) -> Path:
        texts = ["The ferry left Lisbon, Portugal, at noon.", "Zagreb je glavni grad Hrvatske i njezin najveći grad."]
        return self.write_rows(texts, "").path

    @cached_property
    def city_layers(self) -> dict[str, list[Path]]:
        city = self.data_directory / "cities/philadelphia"
        return {
            "STREETS": [city / "street_centerline.zip"],
            "VENUES": sorted(city.glob("venues/*")),
            "AREAS": [city / "neighborhoods.geojson", city / "city_limits.geojson"],
        }

    def list_paragraphs(self, count: int) -> list[str]:
        words = (text.split() for text in reversed(self.articles))
        paragraphs = (" ".join(item[:PARAGRAPH_WORD_COUNT]) for item in words if len(item) >= PARAGRAPH_WORD_COUNT)
        return list(islice(paragraphs, count))

    def take_words(self, texts: Iterable[str], word_count: float) -> list[str]:
        """Return the first texts that have `word_count` words together, after scaling, or all if they have fewer."""
        taken, remaining_count = [], self.scale_count(word_count)
        for text in texts:
            taken.append(text)
            if (remaining_count := remaining_count - len(text.split())) <= 0:
                break
        return taken

    def list_mixed_texts(self, word_count: int) -> list[str]:
        """Wikipedia's sentences, joined into paragraphs, supplement the leads, which are too few."""
        paragraphs = batched(self.read_texts("text/wikipedia-en.jsonl.gz"), _LEAD_SENTENCE_COUNT, strict=False)
        sources: dict[str, Iterable[str]] = {
            "news": self.articles,
            "papers": self.read_texts("toponyms/semeval2019-en/dev.jsonl.gz"),
            "encyclopedia": chain(self.read_texts("toponyms/wiktor-en/dev.jsonl.gz"), map(" ".join, paragraphs)),
            "sentences": self.sentences,
        }
        texts = [
            text for kind, share in MIX_SHARES.items() for text in self.take_words(sources[kind], share * word_count)
        ]
        return random.Random(0).sample(texts, len(texts))

    def list_addresses(self, count: int) -> list[str]:
        """Return Philadelphia's real queries, then the same with other house numbers."""
        queries = [row["query"] for row in read_records(self.data_directory / "cities/philadelphia/truth.csv")]
        addresses = [query.split(" ", 1) for query in queries if query.partition(" ")[0].isdigit() and " " in query]
        distinct, offset = dict.fromkeys(queries), 0
        while len(distinct) < count:
            offset += 1
            distinct |= dict.fromkeys(f"{int(number) + offset} {street}" for number, street in addresses)
        return list(distinct)[:count]

    def generate_coordinates(self, count: int) -> Iterator[str]:
        """Yield positions near random entries of the world gazetteer, so that few are at sea."""
        from placelens.engine.gazetteer.world import open_world

        world, rng = open_world(), random.Random(0)
        [(max_fid,)] = world.query_rows("SELECT max(fid) FROM places")
        for entry in filter(None, map(world.get_entry, rng.sample(range(1, max_fid + 1), count))):
            lat, lon = (value + rng.uniform(-1, 1) * _MAX_JITTER_DEGREES for value in (entry.lat, entry.lon))
            yield f"{max(-89, min(89, lat)):.5f}, {max(-179.9, min(179.9, lon)):.5f}"

    def repeat_sentences(self, count: int) -> list[str]:
        return list(islice(cycle(self.sentences), count))

    def write_texts(self, texts: Sequence[str], description: str) -> TableInput:
        word_count = sum(len(text.split()) for text in texts)
        return TableInput(f"{word_count:,} words {description}", self.write_rows(texts, "").path, word_count)

    def write_rows(self, texts: Sequence[str], noun: str) -> TableInput:
        path = self.write_table(["id", "text"], enumerate(texts))
        return TableInput(f"{len(texts):,} {noun}", path, len(texts))

    def write_files(self, texts: Iterable[str], directory: Path | None = None, prefix: str = "") -> Path:
        directory = directory or self._create_path("")
        directory.mkdir(exist_ok=True)
        for index, text in enumerate(texts):
            (directory / f"{prefix}{index}.txt").write_text(text, encoding="utf-8")
        return directory

    def write_table(self, header: Sequence[str], rows: Iterable[Iterable[object]]) -> Path:
        path = self._create_path(".csv")
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows(chain([header], rows))
        return path
