"""Builds a gazetteer of all GeoNames features and postcodes of some countries, or of the world."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core import download_plan
from ..core.download_plan import DownloadPlan
from ..core.errors import InputError
from ..core.feedback import NULL_FEEDBACK, Feedback, ScaledFeedback
from ..core.service_terms import validate_url
from ..downloads.cache import delete_expired_files, fetch_file, plan_file, track_downloads
from ..downloads.transfer import MissingFileError
from ..downloads.verification import verify_text, verify_zip
from ..gazetteer.build.geonames_gazetteer import GeoNamesFiles, write_geonames_gazetteer
from ..gazetteer.build.output_guard import check_gazetteer_output
from ..gazetteer.reverse_geocoder import get_shared_reverse_geocoder
from .gazetteer_building import GazetteerCounts

_WORLD_FILE_STEM = "allCountries"
_DIVISION_FILES = {"admin1CodesASCII.txt": "Names of first-level divisions", "admin2Codes.txt": "Names of districts"}
_DOWNLOADED = 0.3
_COUNT_NOUNS = {
    "area": "settlements and areas",
    "natural": "natural features",
    "venue": "venues",
    "postcode": "postcodes",
}


@dataclass(frozen=True)
class PlacesRequest:
    countries: Sequence[str] = ()
    """ISO 3166-1 alpha-2 codes; an item may list several, separated by commas. None for the world."""
    geonames_url: str = download_plan.GEONAMES_URL
    """The directory that holds `dump/` and `zip/`."""


def plan_places(request: PlacesRequest, feedback: Feedback = NULL_FEEDBACK) -> DownloadPlan:
    """Return the files that `download_places` needs. An optional file that the server lacks is logged and omitted."""
    root_url = validate_url(request.geonames_url, "GeoNames")
    names = _resolve_countries(request.countries) or {_WORLD_FILE_STEM: "the world"}
    files = [plan_file(f"Places of {name}", f"{root_url}/dump/{stem}.zip") for stem, name in names.items()]
    optional_titles = {f"zip/{stem}.zip": f"Postcodes of {name}" for stem, name in names.items()}
    optional_titles |= {f"dump/{file_name}": title for file_name, title in _DIVISION_FILES.items()}
    for path, title in optional_titles.items():
        try:
            files.append(plan_file(title, f"{root_url}/{path}"))
        except MissingFileError as error:
            feedback.info(f"{title} are omitted. {error}")
    return DownloadPlan(f"Places of {', '.join(names.values())}", None, files, download_plan.GEONAMES_TERMS)


def download_places(request: PlacesRequest, output: Path, feedback: Feedback = NULL_FEEDBACK) -> GazetteerCounts:
    check_gazetteer_output(output)
    delete_expired_files()
    plan = plan_places(request, feedback)
    for line in plan.describe():
        feedback.info(line)
    sources = GeoNamesFiles([], [], [])
    for file, file_feedback in track_downloads(plan.files, ScaledFeedback(feedback, 0, _DOWNLOADED)):
        _, directory, file_name = file.url.rsplit("/", 2)
        is_text = file_name in _DIVISION_FILES
        paths = sources.divisions if is_text else sources.postcodes if directory == "zip" else sources.features
        try:
            paths.append(fetch_file(file.url, verify_text if is_text else verify_zip, file_feedback))
        except MissingFileError as error:
            if paths is sources.features:
                raise
            feedback.info(f"{file.title} are omitted. {error}")
    counts = write_geonames_gazetteer(sources, plan.name, output, ScaledFeedback(feedback, _DOWNLOADED, 1))
    summary = ", ".join(f"{counts[label]:,} {noun}" for label, noun in _COUNT_NOUNS.items())
    feedback.info(f"The gazetteer holds {summary}.")
    return GazetteerCounts(0, 0, counts["venue"], counts.total() - counts["venue"])


def _resolve_countries(countries: Sequence[str]) -> dict[str, str]:
    """Return the name of each country by its code."""
    text = countries if isinstance(countries, str) else ",".join(countries)
    codes = re.findall(r"[^\s,;]+", text.upper())
    names = {code: name for name, code in get_shared_reverse_geocoder().world.country_codes.items()}
    if unknown_codes := [code for code in codes if code not in names]:
        raise InputError(
            f"COUNTRIES has {', '.join(unknown_codes)}, but takes two-letter ISO 3166-1 codes, such as FR,BE."
            " The United Kingdom is GB."
        )
    return {code: names[code] for code in codes}
