"""Ranks a PoI model's venues for each short post."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from ..core.output_schema import Row, build_placement_row, compute_text_key
from ..core.primary import assign_primary
from ..core.ranking_options import RankingOptions
from ..core.records import Document, Placement
from ..geocoding.geocoder import Geocoder
from ..pipeline.batching import batch_documents
from ..pipeline.model_cache import load_ranker
from ..pipeline.poi_stage import create_inferred_mention
from ..poi.ranker import RankingResult


class RankedPost(NamedTuple):
    document: Document
    table: str
    """POINTS, with one row for each venue from the best down, or UNMATCHED, with one row."""
    rows: list[Row]


def rank_poi(documents: Iterable[Document], poi_model: Path, options: RankingOptions) -> Iterator[RankedPost]:
    ranker = load_ranker(poi_model)
    with closing(Geocoder()) as geocoder:
        for batch in batch_documents(documents):
            results = ranker.rank_texts([document.text for document in batch], options)
            for document, result in zip(batch, results, strict=True):
                yield _build_ranked_post(document, result, geocoder)


def _build_ranked_post(document: Document, result: RankingResult, geocoder: Geocoder) -> RankedPost:
    mention = create_inferred_mention(document, confidence=0)
    if not result.predictions:
        unmatched = Placement(mention, None, " ".join(document.problems) or result.reason)
        return RankedPost(document, "UNMATCHED", [build_placement_row(document, unmatched)])
    placements = [
        Placement(mention, geocoder.add_admin_hierarchy(prediction.place)) for prediction in result.predictions
    ]
    assign_primary(placements, placements[0])
    text_key = compute_text_key(document.text)
    rows = [
        {
            **build_placement_row(document, placement),
            "text_key": text_key,
            "rank": rank,
            "venue_key": prediction.venue_id,
            "venue_name": prediction.venue_name,
            "probability": round(prediction.probability, 4),
            "entities": prediction.entities,
        }
        for rank, (prediction, placement) in enumerate(zip(result.predictions, placements, strict=True), 1)
    ]
    return RankedPost(document, "POINTS", rows)
