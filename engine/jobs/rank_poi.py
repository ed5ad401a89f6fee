"""Ranks venues. The first result names the documents' attributes; then each document has one result."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ..core.feedback import Feedback
from ..core.ranking_options import RankingOptions
from ..operations.poi_ranking import rank_poi
from . import Json
from .inputs import decode_documents


def run(options: Json, inputs: Iterator[Json], feedback: Feedback) -> Iterator[Json]:
    ranking_options = RankingOptions(**options["ranking"])
    header, documents = decode_documents(options, inputs, feedback)
    yield header
    for document, table, rows in rank_poi(documents, Path(options["poi_model"]), ranking_options):
        yield {"table": table, "doc_id": document.doc_id, "attributes": document.attributes, "rows": rows}
