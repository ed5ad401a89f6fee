"""The panel that is shown until the engine is set up."""

from __future__ import annotations

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QLabel, QWidget

from ...algorithms import Values
from ...algorithms.common.base import ICON
from ...bridge.translation import tr
from ..common.algorithm_runner import get_algorithm
from ..common.parameter_form import ParameterForm, create_collapsed_box
from ..common.widgets import create_button, create_hbox, create_label, create_vbox, set_bold

_LOGO_PIXELS = 48


class SetupPanel(QWidget):
    setup_requested = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(QIcon(str(ICON)).pixmap(_LOGO_PIXELS))
        heading = create_hbox(logo, set_bold(create_label(tr("Put the places in your text on the map"))))
        heading.setStretch(1, 1)
        explanation = create_label(
            tr(
                "Placelens finds addresses, intersections, venues and towns in text in seven languages.\n\n"
                "Its engine needs one download, into its data directory. After that it works offline, and your "
                "text stays on this computer."
            )
        )
        self.setup_button = set_bold(create_button(tr("Set up"), self.setup_requested.emit, "mIconSuccess"))
        self.form = ParameterForm(get_algorithm("setup").parameterDefinitions(), settings_group="setup")
        self.setLayout(
            create_vbox(heading, explanation, create_collapsed_box(tr("Set-up options"), self.form), self.setup_button)
        )

    def get_parameters(self) -> Values:
        return self.form.get_values()
