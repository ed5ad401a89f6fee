"""The manifest of a model directory: format version, calibration, and a checksum for each file."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InstallationError
from ..core.paths import RESOURCES_DIRECTORY

FORMAT = "placelens-tagger"
VERSION = 2
BUNDLED_MODEL_DIRECTORY = RESOURCES_DIRECTORY / "model"
MANIFEST_FILE = "model.json"
SCREEN_FILE = "screen.onnx"
"""Optional. Without it, the network reads every sentence."""
NETWORK_FILE = "network.onnx"
REFINEMENT_FILE = "refinement.onnx"
TOKENIZER_FILE = "tokenizer.json"
NAMES_FILE = "names.npz"
_FILES_BY_VERSION = {
    1: (NETWORK_FILE, TOKENIZER_FILE, NAMES_FILE),
    2: (NETWORK_FILE, REFINEMENT_FILE, TOKENIZER_FILE, NAMES_FILE),
}
_CALIBRATION_FIELD_BY_STORED_KEY = {"slope": "slope", "intercept": "intercept"}
_REMEDY = "Reinstall Placelens or, if you chose this directory as the model, choose one that a training command wrote."


@dataclass
class Calibration:
    """Platt scaling: a linear map from a span's log-odds to the log-odds that the span is exactly correct."""

    slope: float = 1.0
    intercept: float = 0.0


def write_manifest(directory: Path, calibration: Calibration) -> None:
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "calibration": {key: getattr(calibration, field) for key, field in _CALIBRATION_FIELD_BY_STORED_KEY.items()},
        "sha256": {name: _compute_checksum(directory / name) for name in _list_files(directory, VERSION)},
    }
    (directory / MANIFEST_FILE).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def read_manifest(directory: Path) -> Calibration:
    """Verify the format version and checksums of the model in `directory`, and return its calibration."""
    try:
        manifest = json.loads((directory / MANIFEST_FILE).read_bytes())
        if manifest["format"] != FORMAT:
            raise InstallationError(f"{directory} holds no Placelens tagger model. {_REMEDY}")
        if manifest["version"] not in _FILES_BY_VERSION:
            raise InstallationError(
                f"The tagger model in {directory} has format version {manifest['version']}, and this Placelens reads "
                f"versions up to {VERSION}. Update Placelens, or train the model again."
            )
        for name in _list_files(directory, manifest["version"]):
            if _compute_checksum(directory / name) != manifest["sha256"][name]:
                raise InstallationError(f"Tagger model file {directory / name} is truncated or modified. {_REMEDY}")
        stored = manifest["calibration"]
        return Calibration(**{field: float(stored[key]) for key, field in _CALIBRATION_FIELD_BY_STORED_KEY.items()})
    except OSError as error:
        raise InstallationError(f"Tagger model file {error.filename} is missing or unreadable. {_REMEDY}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise InstallationError(f"{directory / MANIFEST_FILE} is not a valid tagger manifest. {_REMEDY}") from error


def _list_files(directory: Path, version: int) -> list[str]:
    return [*_FILES_BY_VERSION[version], *([SCREEN_FILE] if (directory / SCREEN_FILE).exists() else [])]


def _compute_checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
