"""Texts with labeled places, and the mentions that the tagger finds in them."""

import gzip
import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from placelens.engine.core.paths import RESOURCES_DIRECTORY
from placelens.engine.core.records import Document, Mention, Part
from placelens.engine.languages import Language, resolve_language

FULLY_LABELED_CORPORA = ("lgl", "trnews", "geowebnews")
"""In these, a name without a label is not a place."""
TRAINING_CORPORA = (*FULLY_LABELED_CORPORA, "idrisi-en", "wiktor-en", "wotr-en", "mobie-de")
"""The corpora whose licenses allow fitting."""
EVALUATION_CORPORA = ("hipe2020-de", "hipe2020-fr", "topres19th-en", "semeval2019-en")


@dataclass
class Article:
    corpus: str
    gold: dict[str, Any]
    mentions: list[Mention]

    @property
    def document(self) -> Document:
        return Document(self.gold["id"], self.corpus, self.gold["text"], language=_get_language(self.corpus).code)


def get_corpus_path(data_directory: Path, corpus: str) -> Path:
    return data_directory / "toponyms" / corpus / "dev.jsonl.gz"


def read_corpora(data_directory: Path, corpora: tuple[str, ...], cache_directory: Path | None) -> list[Article]:
    paths = [get_corpus_path(data_directory, corpus) for corpus in corpora]
    return [article for path in paths for article in read_articles(path, cache_directory)]


def read_articles(gold_path: Path, cache_directory: Path | None = None) -> list[Article]:
    """Tag a gold file. `cache_directory` keeps the mentions of each version of the tagger model between runs."""
    with gzip.open(gold_path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    corpus = gold_path.parent.name
    file_name = f"{corpus}-{gold_path.name.partition('.')[0]}-{_hash_tagger_model()}.json"
    cache_path = cache_directory / file_name if cache_directory else None
    if cache_path and cache_path.exists():
        tagged = [
            list(map(_parse_mention, mentions)) for mentions in json.loads(cache_path.read_text(encoding="utf-8"))
        ]
    else:
        from placelens.engine.tagging.tagger import Tagger

        tagged = Tagger().tag([row["text"] for row in rows], [_get_language(corpus)] * len(rows))
        if cache_path:
            cache_path.parent.mkdir(parents=True, exist_ok=True)
            cache_path.write_text(json.dumps([list(map(asdict, mentions)) for mentions in tagged]), encoding="utf-8")
    return [Article(corpus, row, mentions) for row, mentions in zip(rows, tagged, strict=True)]


def _get_language(corpus: str) -> Language:
    return resolve_language(corpus.rpartition("-")[2])


@cache
def _hash_tagger_model() -> str:
    paths = sorted(path for path in (RESOURCES_DIRECTORY / "model").iterdir() if path.suffix != ".md")
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:8]


def _parse_mention(fields: dict[str, Any]) -> Mention:
    return Mention(**{**fields, "parts": [Part(**part) for part in fields["parts"]]})
