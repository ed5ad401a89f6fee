"""The parameters of an online service: its server, its API key, and consent to its terms."""

from __future__ import annotations

from qgis.core import (
    QgsApplication,
    QgsAuthMethodConfig,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingParameterAuthConfig,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterEnum,
    QgsProcessingParameterNumber,
    QgsProcessingParameterString,
    QgsSettings,
)

from ...bridge.translation import tr
from ...engine.core.errors import InputError
from ...engine.core.service_terms import TITLES, ServiceEndpoints, get_terms
from .. import Values
from .options import add_advanced_parameter

SERVICES = ["none", *TITLES]
_CONSENT_SETTING = "placelens/accepted_terms"
_STRING_PARAMETERS = ("SERVICE_URL", "GOOGLE_URL", "SERVICE_AUTH", "SERVICE_KEY_PARAMETER")
# The configuration keys in which the Basic and API Header methods store a secret.
_SECRET_CONFIG_KEYS = ("password", "x-goog-api-key", "api_key", "key")


def add_service_parameters(algorithm: QgsProcessingAlgorithm) -> None:
    titles = [tr("None: nothing leaves this computer"), *TITLES.values()]
    service = QgsProcessingParameterEnum("SERVICE", tr("Online service for what is not placed"), titles, defaultValue=0)
    service.setHelp(tr("The first run with a service stops and shows its terms."))
    rate = QgsProcessingParameterNumber(
        "SERVICE_RATE",
        tr("Requests a second that your server allows"),
        QgsProcessingParameterNumber.Type.Double,
        optional=True,
        minValue=0.01,
    )
    for parameter in (
        service,
        QgsProcessingParameterString("SERVICE_URL", tr("URL of the Nominatim, Photon or Pelias server"), optional=True),
        QgsProcessingParameterAuthConfig("SERVICE_AUTH", tr("API key, stored as a password"), optional=True),
        QgsProcessingParameterBoolean("ACCEPT_TERMS", tr("I have read the service's terms and accept them"), False),
        rate,
        QgsProcessingParameterString(
            "SERVICE_KEY_PARAMETER", tr("Name of the URL parameter for the API key, if unusual"), optional=True
        ),
        QgsProcessingParameterString("GOOGLE_URL", tr("URL of your gateway to Google Places"), optional=True),
    ):
        add_advanced_parameter(algorithm, parameter)


def get_service_options(
    algorithm: QgsProcessingAlgorithm, parameters: Values, context: QgsProcessingContext
) -> Values | None:
    """Return the engine's `Settings.service`. It contains the API key, so pass it only to the worker's pipe."""
    values = {name: algorithm.parameterAsString(parameters, name, context) for name in _STRING_PARAMETERS}
    endpoints = get_endpoints({**values, "SERVICE": algorithm.parameterAsEnum(parameters, "SERVICE", context)})
    if endpoints is None:
        return None
    accept_terms = algorithm.parameterAsBoolean(parameters, "ACCEPT_TERMS", context)
    require_consent(endpoints.consent_key, get_terms(endpoints), accept_terms)
    options: Values = {"name": endpoints.name, "accept_terms": True}
    options.update({"google_url" if provider == "google" else "url": url for provider, url in endpoints.urls.items()})
    if endpoints.key_recipient:
        options["key"] = _load_api_key(values["SERVICE_AUTH"])
        options["key_parameter"] = values["SERVICE_KEY_PARAMETER"].strip()
    if parameters.get("SERVICE_RATE"):
        options["rate"] = algorithm.parameterAsDouble(parameters, "SERVICE_RATE", context)
    return options


def get_endpoints(values: Values) -> ServiceEndpoints | None:
    """Return the endpoints that the parameter `values` select, or None if SERVICE is 0."""
    name = SERVICES[values.get("SERVICE", 0)]
    if name == "none":
        return None
    options = {"name": name, "url": values.get("SERVICE_URL"), "google_url": values.get("GOOGLE_URL")}
    return ServiceEndpoints.from_options(options, has_key=bool(values.get("SERVICE_AUTH")))


def has_consent(consent_key: str) -> bool:
    return consent_key in _read_consent_keys()


def require_consent(consent_key: str, terms: str, accept_terms: bool) -> None:
    """Store the consent if `accept_terms` is set. Without a stored consent, raise an error that shows `terms`."""
    if has_consent(consent_key):
        return
    if not accept_terms:
        message = tr("Nothing was sent. To use this service, read its terms and run again with ACCEPT_TERMS. {terms}")
        raise InputError(message.format(terms=" ".join(terms.split())))
    QgsSettings().setValue(_CONSENT_SETTING, "\n".join([*_read_consent_keys(), consent_key]))


def _read_consent_keys() -> list[str]:
    return str(QgsSettings().value(_CONSENT_SETTING, "")).splitlines()


def _load_api_key(config_id: str) -> str:
    manager = QgsApplication.authManager()
    # Messages omit `config_id`, because users sometimes pass the key itself.
    if config_id not in manager.configIds():
        raise InputError(
            tr(
                "SERVICE_AUTH is not the id of a configuration in QGIS's authentication store. Under Settings > "
                "Options > Authentication, add a Basic one with the key as its password, and give its id."
            )
        )
    config = QgsAuthMethodConfig()
    manager.loadAuthenticationConfig(config_id, config, True)
    stored = {name.lower(): value for name, value in config.configMap().items()}
    if key := next((stored[name] for name in _SECRET_CONFIG_KEYS if stored.get(name)), None):
        return key
    raise InputError(
        tr(
            "The authentication store is locked, or the configuration has no password. Enter the master password; "
            "without a window, name the file that holds it in QGIS_AUTH_PASSWORD_FILE."
        )
    )
