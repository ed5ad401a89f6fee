"""Trains PoI models, and places short posts with them."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ..engine.core.output_schema import Row
from ..engine.core.ranking_options import DEFAULT_CONFIDENCE, METHODS, RankingOptions
from .arguments import FEEDBACK, FilePath, Table, Texts, check_output, create_documents, create_table_source

if TYPE_CHECKING:
    from ..engine.operations.poi_training import PoiModelCounts


def train_poi_model(
    output: FilePath,
    venues: Table,
    tips: Table | None = None,
    *,
    venue_id: str = "",
    venue_name: str = "",
    tip_venue: str = "",
    tip_text: str = "",
    lexicon: FilePath | None = None,
    language: str | None = None,
) -> PoiModelCounts:
    """Train the PoI model `output`. With no `tips`, `venues` holds geotagged posts. Field names are optional."""
    from ..engine.operations import poi_training

    return poi_training.train_poi_model(
        create_table_source(venues, "venues"),
        None if tips is None else create_table_source(tips, "tips"),
        check_output("output", output, [venues, tips, lexicon]),
        poi_training.PoiFields(venue_id, venue_name, tip_venue, tip_text),
        Path(lexicon) if lexicon else None,
        FEEDBACK,
        language,
    )


def rank_poi(
    texts: Texts,
    poi_model: FilePath,
    *,
    top_n: int = 1,
    min_confidence: float = DEFAULT_CONFIDENCE,
    method: str = METHODS[0],
    theta: float | None = None,
) -> Iterator[list[Row]]:
    """Yield each post's rows of POINTS, best first, as dictionaries. A post that is not placed has none."""
    from ..engine.operations import poi_ranking

    options = RankingOptions(top_n, min_confidence, method, theta)
    posts = poi_ranking.rank_poi(create_documents(texts), Path(poi_model), options)
    return (post.rows if post.table == "POINTS" else [] for post in posts)
