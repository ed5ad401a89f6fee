"""The dock's handling of an online service: its options, and the consent dialog."""

from __future__ import annotations

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QMessageBox, QWidget

from ...algorithms import Values
from ...algorithms.parameters.service import SERVICES, get_endpoints, has_consent
from ...bridge.translation import tr
from ...engine.core.service_terms import TITLES, get_providers, get_terms


def get_option_visibility(options: Values) -> dict[str, bool]:
    """Return, for each service parameter, whether the selected service uses it."""
    name = SERVICES[options.get("SERVICE", 0)]
    providers = set() if name == "none" else set(get_providers(name))
    return {
        "SERVICE_URL": bool(providers - {"google"}),
        "SERVICE_RATE": bool(providers - {"google"}),
        "SERVICE_AUTH": bool(providers - {"photon"}),
        "SERVICE_KEY_PARAMETER": name == "nominatim" and bool(options.get("SERVICE_AUTH")),
        "GOOGLE_URL": "google" in providers,
    }


def request_consent(parent: QWidget, options: Values) -> bool:
    """Return whether the run may proceed. Show the terms unless no service is selected or consent is stored."""
    endpoints = get_endpoints(options)
    if endpoints is None or has_consent(endpoints.consent_key):
        return True
    dialog = QMessageBox(QMessageBox.Icon.Question, TITLES[endpoints.name], get_terms(endpoints), parent=parent)
    dialog.setTextFormat(Qt.TextFormat.PlainText)
    accept_button = dialog.addButton(tr("Accept and send"), QMessageBox.ButtonRole.AcceptRole)
    dialog.setDefaultButton(dialog.addButton(QMessageBox.StandardButton.Cancel))
    dialog.exec()
    dialog.deleteLater()
    return dialog.clickedButton() is accept_button
