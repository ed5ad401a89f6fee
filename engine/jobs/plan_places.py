"""Plans `download_places` without downloading its data. The result is a `DownloadPlan`."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.download_plan import GEONAMES_URL
from ..core.feedback import Feedback
from ..operations.places_download import PlacesRequest, plan_places
from . import Json


def run(options: Json, inputs: Iterator[Json], feedback: Feedback) -> Iterator[Json]:
    yield plan_places(decode_request(options), feedback)._asdict()


def decode_request(options: Json) -> PlacesRequest:
    return PlacesRequest(options.get("countries") or (), options.get("geonames_url") or GEONAMES_URL)
