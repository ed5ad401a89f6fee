"""Verifies the environment, the tagger model and the world gazetteer, and leaves them loaded."""

from __future__ import annotations

from ..core.errors import InstallationError
from ..core.records import Document, Place
from ..core.settings import Settings
from .mapping import map_documents

_TEXT = "The ferry left Lisbon, Portugal, at noon. Rain fell."


def run_self_check() -> Place:
    (mapped,) = map_documents([Document("check", "check", _TEXT)], Settings())
    if mapped.primary_place is None:
        raise InstallationError(f'The engine found no place in "{_TEXT}". Reinstall the plugin.')
    return mapped.primary_place
