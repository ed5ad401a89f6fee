"""The Processing provider."""

from __future__ import annotations

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .buildgazetteer import BuildGazetteer
from .common.base import ICON
from .coverage import Coverage
from .downloadosm import DownloadOsm
from .downloadplaces import DownloadPlaces
from .downloadregion import DownloadRegion
from .evaluate import Evaluate
from .extract import Extract
from .geocode import Geocode
from .mapfiles import MapFiles
from .maplayer import MapLayer
from .rankpoi import RankPoi
from .setup import Setup
from .trainpoi import TrainPoi
from .update import Update
from .webmap import WebMap

_ALGORITHM_CLASSES = (
    BuildGazetteer,
    Coverage,
    DownloadOsm,
    DownloadPlaces,
    DownloadRegion,
    Evaluate,
    Extract,
    Geocode,
    MapFiles,
    MapLayer,
    RankPoi,
    Setup,
    TrainPoi,
    Update,
    WebMap,
)


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "placelens"

    def name(self) -> str:
        return "Placelens"

    def icon(self) -> QIcon:
        return QIcon(str(ICON))

    def svgIconPath(self) -> str:
        return str(ICON)

    def loadAlgorithms(self) -> None:
        for algorithm_class in _ALGORITHM_CLASSES:
            self.addAlgorithm(algorithm_class())
