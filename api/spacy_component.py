"""The spaCy pipeline component `placelens`: `nlp.add_pipe("placelens")`."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import tee
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..engine.core.settings import Settings
from .texts import map_texts


class PlacelensComponent:
    """Sets `doc.spans[spans_key]` to the mentions, labeled with their kind. `span._.place` is a dictionary or None."""

    def __init__(self, settings: Settings, spans_key: str) -> None:
        self._settings, self._spans_key = settings, spans_key
        # A dictionary, unlike a `Place`, survives `Doc.to_bytes`.
        Span.set_extension("place", default=None, force=True)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """`batch_size` is part of spaCy's interface. The engine chooses its own batches."""
        inputs, outputs = tee(docs)
        for mapped, doc in zip(map_texts((doc.text for doc in inputs), self._settings), outputs, strict=True):
            spans = []
            for placement in mapped.placements:
                mention, place = placement.mention, placement.place
                span = doc.char_span(mention.start, mention.end, mention.kind, alignment_mode="expand")
                if span is not None and mention.text:
                    if place:
                        span.kb_id_, span._.place = place.place_id, asdict(place)
                    spans.append(span)
            doc.spans[self._spans_key] = spans
            yield doc


@Language.factory("placelens", default_config={"spans_key": "placelens", "settings": {}})
def create_component(nlp: Language, name: str, spans_key: str, settings: dict[str, Any]) -> PlacelensComponent:
    """`settings` holds the fields of `Settings`."""
    return PlacelensComponent(Settings(**settings), spans_key)
