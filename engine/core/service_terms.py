"""The available services and their terms. QGIS imports this module, so it uses only the standard library."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from .errors import InputError

TITLES = {
    "nominatim": "Nominatim",
    "photon": "Photon",
    "pelias": "Pelias",
    "google": "Google Places",
    "nominatim+google": "Nominatim for areas, Google Places for the rest",
}
USER_AGENT = "Placelens (text-mapping plugin for QGIS)"
GOOGLE_URL = "https://places.googleapis.com"
PUBLIC_OVERPASS_URL = "https://overpass-api.de/api/interpreter"
OSM_CREDIT = "© OpenStreetMap contributors, ODbL (https://www.openstreetmap.org/copyright)"
ATTRIBUTIONS = {
    "nominatim": OSM_CREDIT,
    "photon": OSM_CREDIT,
    "pelias": "Pelias, with the data sources that the server lists at /attribution",
    "google": "Google Maps",
}
"""By provider, which is the `geocoder` of its results."""

_PUBLIC_DOMAINS = (".openstreetmap.org", ".osm.org", ".komoot.io", ".qgis.org")
_DISCLOSURE = (
    "Sent to {servers}: the words of every mention that is unmatched offline, and of every address, intersection, "
    "street and venue that is placed only at its town. Without a local gazetteer, that is every street address in "
    "your texts. Each goes with a box around its town, or else your AREA. Sentences and other fields are not sent."
)
_PRIVACY_WARNING = "Do not use it for personal or confidential addresses unless the server is your own."
_PROVIDER_TERMS = {
    "nominatim": (
        "The server's operator sets its terms. nominatim.openstreetmap.org allows only small one-off jobs, at one "
        "request a second, and tells geocoding applications to run their own server: read "
        "https://operations.osmfoundation.org/policies/nominatim/ before you use it."
    ),
    "photon": "The server's operator sets its terms. photon.komoot.io throttles or bans heavy use.",
    "pelias": "The server's operator sets its terms and prices.",
    "google": (
        "Google bills each request. Its terms (https://cloud.google.com/maps-platform/terms/maps-service-terms) forbid "
        "using Places results with a map that is not Google's, keeping their coordinates for more than 30 days, and "
        "exporting them in bulk. Saving them as a layer over an OpenStreetMap base conflicts with those terms."
    ),
}


class ServiceEndpoints(NamedTuple):
    """The recipients of a run's queries and API key. Consent applies to exactly these."""

    name: str
    urls: dict[str, str]
    """By provider."""
    key_recipient: str
    """The provider that receives the API key, or an empty string."""

    @classmethod
    def from_options(cls, options: Mapping[str, Any], has_key: bool) -> ServiceEndpoints:
        """`options` has the `name`, `url` and `google_url` of `Settings.service`."""
        name = options.get("name", "")
        urls = {}
        for provider in get_providers(name):
            # Google has its own option, so that a URL left from another service never receives Google's key.
            url = (options.get("google_url") or GOOGLE_URL) if provider == "google" else options.get("url") or ""
            urls[provider] = validate_url(url, TITLES[provider])
        last_provider = list(urls)[-1]
        accepts_key = last_provider != "photon" and not is_public_server(urls[last_provider])
        return cls(name, urls, last_provider if has_key and accepts_key else "")

    @property
    def consent_key(self) -> str:
        """The stored form of an acceptance. A default is omitted, so that acceptances of version 0.1.0 stay valid."""
        parts = [self.name, next((url for provider, url in self.urls.items() if provider != "google"), "")]
        if self.urls.get("google", GOOGLE_URL) != GOOGLE_URL:
            parts.append(self.urls["google"])
        if self.key_recipient == "nominatim":
            parts.append("with-key")
        return " ".join(parts)


def get_providers(name: str) -> list[str]:
    if name not in TITLES:
        raise InputError(f'There is no service "{name}". Choose one of: {", ".join(TITLES)}.')
    return name.split("+")


def get_terms(endpoints: ServiceEndpoints) -> str:
    paragraphs = [_DISCLOSURE.format(servers=" and ".join(endpoints.urls.values()))]
    if endpoints.key_recipient:
        paragraphs[0] += f" Your API key is sent to {endpoints.urls[endpoints.key_recipient]}."
    paragraphs.append(_PRIVACY_WARNING)
    paragraphs += [f"{_PROVIDER_TERMS[name]} Credit the results to: {ATTRIBUTIONS[name]}." for name in endpoints.urls]
    return "\n\n".join(paragraphs)


def is_public_server(url: str) -> bool:
    """Return whether `url` is a free, shared server. Such a server has strict limits and takes no API key."""
    return f".{(urlsplit(url).hostname or '').rstrip('.')}".endswith(_PUBLIC_DOMAINS)


def validate_url(url: str, title: str) -> str:
    """Return the normalized `url`. Error messages omit it, since an invalid one may contain a key."""
    try:
        parts = urlsplit(url.strip())
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise InputError(f"Give the URL of your {title} server, starting with https:// or http://.")
    if parts.query or parts.fragment or "@" in parts.netloc:
        raise InputError(
            f"The URL of the {title} server must not contain a key, a password or a query. "
            "Give an API key as SERVICE_AUTH, or in Python as `key`."
        )
    return parts.geturl().rstrip("/")
