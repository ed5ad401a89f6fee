"""Assembles the HTML file, with its libraries, styles and data embedded."""

from __future__ import annotations

import base64
import hashlib
import json
from urllib.parse import urlsplit

from markupsafe import escape

from ..core.errors import InputError
from ..core.paths import RESOURCES_DIRECTORY
from .features import Json

_DIRECTORY = RESOURCES_DIRECTORY / "web_map"


def render_page(title: str, data: Json, tile_url: str) -> str:
    """The page's content security policy allows no request, except for images if there is a `tile_url`."""
    licenses = _read_files("vendor/LICENSE")
    scripts = f"/*\n{licenses}*/\n" + _read_files("vendor/leaflet.js", "vendor/supercluster.js", "page.js")
    digest = base64.b64encode(hashlib.sha256(scripts.encode()).digest()).decode()
    image_source = f" {urlsplit(tile_url).scheme}:" if tile_url else ""
    policy = f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; img-src data:{image_source}"
    # An escaped "<" cannot end the script element.
    encoded = json.dumps({**data, "tileUrl": tile_url}, ensure_ascii=False, separators=(",", ":")).replace(
        "<", "\\u003c"
    )
    return _read_files("page.html").format(
        title=escape(title),
        policy=policy,
        styles=_read_files("vendor/leaflet.css", "page.css"),
        data=encoded,
        scripts=scripts,
    )


def validate_tile_url(tile_url: str) -> None:
    is_template = all(placeholder in tile_url for placeholder in ("{z}", "{x}", "{y}"))
    if tile_url and not (is_template and urlsplit(tile_url).scheme in ("http", "https")):
        raise InputError(
            "TILE_URL must be an HTTP address with {z}, {x} and {y}, such as https://example.org/{z}/{x}/{y}.png"
        )


def _read_files(*names: str) -> str:
    return "\n".join((_DIRECTORY / name).read_text(encoding="utf-8") for name in names)
