"""Offers street data for a result whose addresses fell back to their town, and draws the streets under a result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QWidget

from ...bridge.run_record import read_run_record
from ...bridge.translation import tr
from ...engine.core.errors import PlacelensError
from ...engine.core.gazetteer_info import GazetteerInfo
from ...engine.core.records import Place
from ..common.download_prompt import DownloadPrompt, create_region_request
from ..common.gazetteer_library import covers_position, list_street_gazetteers
from ..common.widgets import create_button, create_label, create_vbox
from ..results.basemap import add_street_layers
from .controller import ReviewController
from .index import Entry, ResultIndex
from .session import ReviewSession

_MAX_PLACE_COUNT = 200


class StreetPrompt(QWidget):
    remap_requested = pyqtSignal()

    def __init__(self, controller: ReviewController) -> None:
        super().__init__()
        self._controller = controller
        self._new_result_paths: set[Path] = set()
        self._label, self.download_prompt = create_label(), DownloadPrompt()
        self.remap_button = create_button(tr("Map again with the new streets"), self.remap_requested.emit)
        self.setLayout(create_vbox(self._label, self.remap_button, self.download_prompt))
        self.hide()
        controller.opened.connect(self.refresh)
        controller.changed.connect(self._update_label)

    def draw_streets_when_opened(self, result_path: Path) -> None:
        """Streets are added only for a new run, since the user may have removed them from an older result."""
        self._new_result_paths.add(result_path)

    def refresh(self) -> None:
        session = None if self._controller.is_busy else self._controller.session
        town, can_remap = "", False
        # Review reports a result that was changed or removed on disk.
        with suppress(PlacelensError):
            if session and session.store.path in self._new_result_paths:
                self._new_result_paths.remove(session.store.path)
                add_street_layers(find_covering_gazetteers(session.store.index))
            if session and session.store.index.town_only_count:
                town, can_remap = _find_remedies(session)
        self.download_prompt.set_request(create_region_request(town) if town else None)
        self.remap_button.setVisible(can_remap)
        self._update_label()

    def _update_label(self) -> None:
        session = self._controller.session
        count = session.store.index.town_only_count if session else 0
        self._label.setText(
            tr("Addresses, streets and venues placed only at their town: {count:,}.").format(count=count)
        )
        self.setVisible(count > 0 and not (self.download_prompt.isHidden() and self.remap_button.isHidden()))


def _find_remedies(session: ReviewSession) -> tuple[str, bool]:
    """Return the uncovered town with the most fallbacks, and whether a gazetteer that the run lacked covers any."""
    gazetteers, record = list_street_gazetteers(), read_run_record(session.store.path)
    town_counts: Counter[str] = Counter()
    can_remap = False
    for place, count in _count_places(
        session, (item for item in session.store.index.entries.values() if item.is_town_only)
    ):
        paths = [str(info.path) for info in gazetteers if covers_position(info, place.lat, place.lon)]
        if place.town and not paths:
            town_counts[", ".join(dict.fromkeys(filter(None, (place.town, place.admin1, place.country))))] += count
        can_remap = can_remap or (record is not None and not set(paths) <= set(record.applied_gazetteers))
    return max(town_counts, key=town_counts.__getitem__, default=""), can_remap


def find_covering_gazetteers(index: ResultIndex) -> list[GazetteerInfo]:
    """Return the enabled street gazetteers whose extent has a point of the result."""
    points = [entry for entry in index.list_mentions() if entry.table == "POINTS"]
    gazetteers = list_street_gazetteers()
    return [info for info in gazetteers if any(covers_position(info, entry.lat, entry.lon) for entry in points)]


def _count_places(session: ReviewSession, entries: Iterable[Entry]) -> list[tuple[Place, int]]:
    """Return the most frequent places of `entries`, with their counts."""
    counts = Counter(entry.place_id for entry in entries).most_common(_MAX_PLACE_COUNT)
    index = session.store.index
    placements = [session.read_placement(next(iter(index.get_place_mentions(place_id)))) for place_id, _ in counts]
    return [(placement.place, count) for placement, (_, count) in zip(placements, counts) if placement.place]
