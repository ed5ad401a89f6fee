"""The menu that lists the ignored names and name rules, and exports training data."""

from __future__ import annotations

from pathlib import Path

from qgis.PyQt.QtWidgets import QMenu, QToolButton

from ...bridge.translation import tr
from ...engine.core.corrections import Corrections
from ...engine.core.errors import PlacelensError
from ..common.widgets import get_icon, prompt_save_path
from .controller import ReviewController


class CorrectionsMenuButton(QToolButton):
    def __init__(self, controller: ReviewController) -> None:
        super().__init__()
        self._controller = controller
        self.setIcon(get_icon("mActionOptions"))
        self.setToolTip(tr("Ignored names, placed names and training data"))
        self.setAutoRaise(True)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self._populate_menu)

    def _populate_menu(self) -> None:
        self.menu().clear()
        export_action = self.menu().addAction(tr("Export corrected texts as training data…"))
        export_action.setEnabled(self._controller.session is not None)
        export_action.triggered.connect(self._export_training_data)
        try:
            corrections = self._controller.get_corrections_store().load()
        except PlacelensError as error:
            self._controller.failed.emit(str(error))
            return
        ignored = [(name, name, Corrections(ignored_names={name})) for name in sorted(corrections.ignored_names)]
        rules = [
            (f"{name} → {rule.place.name}", name, Corrections(name_rules={name: [rule]}))
            for name in sorted(corrections.name_rules)
            for rule in corrections.name_rules[name]
        ]
        self._add_removal_menu(tr("Stop ignoring"), ignored)
        self._add_removal_menu(tr("Stop placing everywhere"), rules)

    def _add_removal_menu(self, title: str, items: list[tuple[str, str, Corrections]]) -> None:
        """Each of `items` has a label, a name, and the corrections to remove."""
        submenu = self.menu().addMenu(title)
        submenu.setEnabled(bool(items))
        for label, name, removed in items:
            submenu.addAction(label.replace("&", "&&")).triggered.connect(
                lambda _, name=name, removed=removed: self._controller.remove_corrections(removed, name)
            )

    def _export_training_data(self) -> None:
        if path := prompt_save_path(self, tr("Export training data"), Path("training.jsonl"), tr("JSON Lines")):
            self._controller.export_training_data(path)
