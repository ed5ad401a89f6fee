"""Selects sentences for labelling, by the three heuristics of Gupta and Nishu (2020)."""

import argparse
import random
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from placelens.engine.reading.document_source import DocumentSource
from placelens.engine.text.sentences import split_sentences

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_PLACE_ENTITY_TYPES = {"GPE", "LOC", "FAC"}
# Patterns over one class letter for each token: Location, Number, Preposition, nOun.
HEURISTICS = {
    "place in place": re.compile("LPL"),
    "number noun of place": re.compile("NOPL"),
    "number place": re.compile("NL"),
}
UNMATCHED_FRACTION = 0.2
"""The fraction of selected sentences that name a place but match no heuristic."""


def _classify_token(token: Token) -> str:
    if token.like_num:
        return "N"
    if token.ent_type_ in _PLACE_ENTITY_TYPES:
        return "L"
    return {"ADP": "P", "NOUN": "O"}.get(token.pos_, "-")


def select_sentences(parsed: Iterable[Doc], count: int) -> list[str]:
    matched, unmatched = [], []
    for sentence in parsed:
        letters = "".join(map(_classify_token, sentence))
        if any(heuristic.search(letters) for heuristic in HEURISTICS.values()):
            matched.append(sentence.text)
        elif "L" in letters:
            unmatched.append(sentence.text)
    rng = random.Random(0)
    selected = rng.sample(matched, min(len(matched), round(count * (1 - UNMATCHED_FRACTION))))
    selected += rng.sample(
        unmatched, min(len(unmatched), round(len(selected) * UNMATCHED_FRACTION / (1 - UNMATCHED_FRACTION)))
    )
    rng.shuffle(selected)
    return selected


def main() -> None:
    import spacy

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="files or directories of any kind that Placelens reads")
    parser.add_argument("--count", type=int, default=500, help="maximum number of sentences to print, one per line")
    arguments = parser.parse_args()
    distinct = dict.fromkeys(
        " ".join(document.text[start:end].split())
        for document in DocumentSource(arguments.paths).iter_documents(lambda _: None)
        for start, end in split_sentences(document.text)
    )
    pipeline = spacy.load("en_core_web_sm", exclude=["parser", "lemmatizer"])
    for sentence in select_sentences(pipeline.pipe(distinct), arguments.count):
        print(sentence)


if __name__ == "__main__":
    main()
