"""Creates HTTP sessions that identify Placelens, use the configured proxy and trust the system's certificates."""

from __future__ import annotations

import ipaddress
import ssl
from typing import Any
from urllib.parse import urlsplit

import requests
import truststore
from requests.adapters import HTTPAdapter

from ..core.service_terms import USER_AGENT


class _SystemTrustAdapter(HTTPAdapter):
    """A proxy that inspects TLS signs with a root certificate that only the system's store holds."""

    def __init__(self) -> None:
        super().__init__()
        self._ssl_context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

    def build_connection_pool_key_attributes(self, *arguments: Any, **keywords: Any) -> Any:
        host_parameters, pool_options = super().build_connection_pool_key_attributes(*arguments, **keywords)
        return host_parameters, {**pool_options, "ssl_context": self._ssl_context}


def open_session(url: str) -> requests.Session:
    session = requests.Session()
    session.headers["User-Agent"] = USER_AGENT
    session.mount("https://", _SystemTrustAdapter())
    # QGIS's proxy is passed in the environment. Requests to a loopback address must bypass it.
    session.trust_env = not is_loopback_host(urlsplit(url).hostname or "")
    return session


def is_loopback_host(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
