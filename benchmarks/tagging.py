"""Accuracy and speed of the tagger and its peers, on the dev files of a data directory.

The spaCy peers need en_core_web_sm or en_core_web_trf, and BERT needs torch and transformers.
"""

from __future__ import annotations

import argparse
import os
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from placelens.benchmarks import span_metrics
from placelens.benchmarks.data_files import read_records
from placelens.benchmarks.tagging_peers import Finder, Spans, load_bert_finder, load_spacy_finder
from placelens.engine.core.records import Mention
from placelens.engine.languages import Language, resolve_language
from placelens.engine.tagging.subword_encoder import find_word_spans
from placelens.engine.tagging.tagger import Tagger
from placelens.engine.text.language_detection import detect_language


class Dataset(NamedTuple):
    title: str
    path: str
    metrics: Sequence[Callable[[Sequence[span_metrics.TaggedText]], float]]


def _describe_place_word_sets(*names: str) -> list[Dataset]:
    return [Dataset(name, f"ner/{name}/dev.jsonl.gz", [span_metrics.compute_place_word_f1]) for name in names]


MENTION_METRICS = [span_metrics.compute_exact_f1, span_metrics.compute_tag_f1]
ENGLISH_DATASETS = [
    Dataset("mentions", "mentions/dev.jsonl.gz", MENTION_METRICS),
    *_describe_place_word_sets("harvey-locdesc", "wnut17", "worldwide-news"),
    *(
        Dataset(name, f"ner/{name}/dev.jsonl.gz", [span_metrics.compute_whole_recall])
        for name in ("gvdb", "cjp-chicago")
    ),
]
MULTILINGUAL_DATASETS = [
    Dataset("multilingual", "mentions/multilingual-dev.jsonl.gz", MENTION_METRICS),
    *_describe_place_word_sets("germeval-de", "conll2002-es", "fenec-fr", "kind-it", "conll2002-nl", "harem-pt"),
]
CONFIDENCE_BINS = (0.0, 0.5, 0.7, 0.9, 0.97, 1.001)


@cache
def get_text_language(text: str) -> Language:
    return resolve_language(detect_language(text))


def tag_texts(tagger: Tagger, texts: Sequence[str]) -> list[list[Mention]]:
    return tagger.tag(texts, list(map(get_text_language, texts)))


def create_placelens_finder(tagger: Tagger) -> Finder:
    return lambda texts: [[(mention.start, mention.end) for mention in row] for row in tag_texts(tagger, texts)]


def measure_finder(finder: Finder, datasets: Sequence[Dataset], data: Path) -> list[str]:
    """Return each dataset's metrics, then words per second of wall-clock time and of this process's CPU time."""
    finder(["Crews reached Leeds. Everything was loaded."])
    cells = []
    word_count, wall_seconds, cpu_seconds = 0, 0.0, 0.0
    for dataset in datasets:
        documents = read_records(data / dataset.path)
        texts = [document["text"] for document in documents]
        for text in texts:
            # Fills the cache before the timers start: the peers also receive the language.
            get_text_language(text)
        wall_start, cpu_start = time.perf_counter(), time.process_time()
        predictions = finder(texts)
        wall_seconds += time.perf_counter() - wall_start
        cpu_seconds += time.process_time() - cpu_start
        word_count += sum(len(text.split()) for text in texts)
        labels = ([(span["start"], span["end"]) for span in document["spans"]] for document in documents)
        tagged_texts = list(map(span_metrics.TaggedText, texts, labels, predictions))
        cells.append(" / ".join(f"{compute_metric(tagged_texts):.3f}" for compute_metric in dataset.metrics))
    return [*cells, f"{word_count / wall_seconds:,.0f}", f"{word_count / cpu_seconds:,.0f}"]


def compute_iob_tags(text: str, spans: Spans) -> list[str]:
    tags = []
    for word_start, _ in find_word_spans(text):
        span_start = next((start for start, end in spans if start <= word_start < end), None)
        tags.append("O" if span_start is None else "B" if span_start == word_start else "I")
    return tags


def print_tag_metrics(tagger: Tagger, documents: list[dict[str, Any]]) -> None:
    """Print the per-tag and weighted metrics of Gupta and Nishu (2020)."""
    confusion: Counter[tuple[str, str]] = Counter()
    texts = [document["text"] for document in documents]
    for text, document, spans in zip(texts, documents, create_placelens_finder(tagger)(texts), strict=True):
        gold_spans = [(span["start"], span["end"]) for span in document["spans"]]
        confusion.update(zip(compute_iob_tags(text, gold_spans), compute_iob_tags(text, spans), strict=True))
    metrics, support = {}, {}
    for tag in "BIO":
        support[tag] = sum(count for (expected, _), count in confusion.items() if expected == tag)
        predicted_count = sum(count for (_, predicted), count in confusion.items() if predicted == tag)
        denominators = (predicted_count, support[tag], (predicted_count + support[tag]) / 2)
        metrics[tag] = [confusion[tag, tag] / max(denominator, 1) for denominator in denominators]
    metrics["B and I, weighted"] = [
        (begin * support["B"] + inside * support["I"]) / (support["B"] + support["I"])
        for begin, inside in zip(metrics["B"], metrics["I"], strict=True)
    ]
    print_header(["Tag", "Precision", "Recall", "F1"])
    for tag, values in metrics.items():
        print_row([tag, *(f"{value:.3f}" for value in values)])


def print_calibration(tagger: Tagger, documents: list[dict[str, Any]]) -> None:
    outcomes = []
    for document, mentions in zip(
        documents, tag_texts(tagger, [document["text"] for document in documents]), strict=True
    ):
        gold_spans = {(span["start"], span["end"]) for span in document["spans"]}
        outcomes += [(mention.confidence, (mention.start, mention.end) in gold_spans) for mention in mentions]
    print_header(["Confidence", "Mentions", "Mean confidence", "Exactly right"])
    for low, high in pairwise(CONFIDENCE_BINS):
        if binned := [outcome for outcome in outcomes if low <= outcome[0] < high]:
            means = (f"{sum(column) / len(binned):.2f}" for column in zip(*binned, strict=True))
            print_row([f"{low:.2f} to {high:.2f}", str(len(binned)), *means])


def print_row(cells: Sequence[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_header(cells: Sequence[str]) -> None:
    print()
    print_row(cells)
    print_row(["---"] * len(cells))


def main() -> None:
    loaders: dict[str, Callable[[], Finder]] = {
        "placelens": lambda: create_placelens_finder(Tagger(arguments.model, arguments.cores)),
        "placelens-fast": lambda: create_placelens_finder(Tagger(arguments.model, arguments.cores, fast=True)),
        # In one process, since the CPU time of spaCy's own workers would not be counted.
        "spacy-small": lambda: load_spacy_finder("en_core_web_sm", 1),
        "spacy-transformer": lambda: load_spacy_finder("en_core_web_trf", 1),
        "bert-base": lambda: load_bert_finder(arguments.cores),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data directory")
    parser.add_argument("--taggers", nargs="+", choices=loaders, default=list(loaders))
    parser.add_argument("--model", type=Path, help="a model directory other than the bundled one")
    parser.add_argument("--cores", type=int, default=os.cpu_count())
    arguments = parser.parse_args()

    # The peers are English models.
    multilingual_taggers = [name for name in arguments.taggers if name.startswith("placelens")]
    multilingual_datasets = [dataset for dataset in MULTILINGUAL_DATASETS if (arguments.data / dataset.path).exists()]
    for datasets, names in ((ENGLISH_DATASETS, arguments.taggers), (multilingual_datasets, multilingual_taggers)):
        if datasets and names:
            print_header(["Tagger", *(dataset.title for dataset in datasets), "words/s", "words per CPU second"])
            for name in names:
                print_row([name, *measure_finder(loaders[name](), datasets, arguments.data)])
    if "placelens" in arguments.taggers:
        tagger = Tagger(arguments.model, arguments.cores)
        print_tag_metrics(tagger, read_records(arguments.data / "mentions/dev.jsonl.gz"))
        dev_paths = sorted(arguments.data.glob("mentions/*dev.jsonl.gz"))
        print_calibration(tagger, [document for path in dev_paths for document in read_records(path)])


if __name__ == "__main__":
    main()
