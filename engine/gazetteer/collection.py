"""The gazetteer files of one run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from ..geometry.geodesy import compute_distance_m
from .entry import Entry, NameMatch
from .reader import Gazetteer
from .schema import Setting

_FID_BITS = 40
"""An entry's `fid` has the index of its file above these bits."""


class GazetteerCollection:
    """Reads several local gazetteers as one. It is false if it has none. GeoNames gazetteers are only listed."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.local_files: list[Gazetteer] = []
        self.geonames_files: list[Gazetteer] = []
        with ExitStack() as stack:
            for path in dict.fromkeys(paths):
                gazetteer = stack.enter_context(closing(Gazetteer(path)))
                is_geonames = gazetteer.get_setting(Setting.ADMIN1_NAMES) is not None
                (self.geonames_files if is_geonames else self.local_files).append(gazetteer)
            self.close = stack.pop_all().close

    def __bool__(self) -> bool:
        return bool(self.local_files)

    def find_by_name(self, name: str) -> list[NameMatch]:
        return self._merge_matches(lambda gazetteer: gazetteer.find_by_name(name))

    def find_by_prefix(self, prefix: str, limit: int) -> list[NameMatch]:
        """Return up to `limit` matches from each file."""
        return self._merge_matches(lambda gazetteer: gazetteer.find_by_prefix(prefix, limit))

    def get_user_defined_names(self) -> frozenset[str]:
        return frozenset(name for gazetteer in self.local_files for name in gazetteer.get_user_defined_names())

    def get_shape(self, fid: int) -> bytes | None:
        file_index, file_fid = divmod(fid, 1 << _FID_BITS)
        return self.local_files[file_index].get_shape(file_fid)

    def _merge_matches(self, find_matches: Callable[[Gazetteer], list[NameMatch]]) -> list[NameMatch]:
        """Where files overlap, the earlier file's entry is kept."""
        merged: list[NameMatch] = []
        for index, gazetteer in enumerate(self.local_files):
            matches = find_matches(gazetteer)
            if index:
                matches = [
                    NameMatch(entry._replace(fid=index << _FID_BITS | entry.fid), name_type)
                    for entry, name_type in matches
                    if not _is_duplicate(entry, merged)
                ]
            merged += matches
        return merged


def _is_duplicate(entry: Entry, matches: Sequence[NameMatch]) -> bool:
    return not entry.is_user_defined and any(
        (other.name, other.place_type) == (entry.name, entry.place_type)
        and compute_distance_m(entry.lat, entry.lon, other.lat, other.lon) < max(entry.radius_m, other.radius_m)
        for other, _ in matches
    )
