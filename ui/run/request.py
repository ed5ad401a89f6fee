"""What an input page asks the dock to run."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ...algorithms import Values
from ...bridge.translation import tr


@dataclass
class Request:
    title: str
    algorithm: str
    parameters: Values
    is_small: bool = False
    note: str = ""
    """Names the fields that are read and not read."""


def create_files_request(paths: list[Path], title: str = "") -> Request:
    if not title:
        template = "{first}" if len(paths) == 1 else tr("{first} and {count} more")
        title = template.format(first=paths[0].name, count=len(paths) - 1)
    return Request(title, "mapfiles", {"FILES": [str(path) for path in paths]})
