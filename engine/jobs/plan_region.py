"""Plans `download_region` without downloading its data. The result is a `DownloadPlan`."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.download_plan import GEOFABRIK_INDEX_URL, TIGER_URL
from ..core.feedback import Feedback
from ..core.records import Extent
from ..operations.region_download import RegionRequest, plan_region
from . import Json


def run(options: Json, inputs: Iterator[Json], feedback: Feedback) -> Iterator[Json]:
    yield plan_region(decode_request(options), feedback)._asdict()


def decode_request(options: Json) -> RegionRequest:
    return RegionRequest(
        options.get("place") or "",
        Extent(*options["extent"]) if options.get("extent") else None,
        options.get("index_url") or GEOFABRIK_INDEX_URL,
        options.get("tiger_url", TIGER_URL),
    )
