"""The record of the run that produced a result, which an update repeats.

The GeoPackage holds the options and the input state, as metadata of its DOCUMENTS table. Paths and service settings
would reveal something to whoever receives that file, so they are stored in the user's data directory.
"""

from __future__ import annotations

import base64
import json
import uuid
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..engine.core import paths
from ..engine.core.change_tracker import InputState
from ..engine.core.errors import InputError
from .gdal_datasets import find_layer_index, open_dataset, require_success
from .translation import tr

_FORMAT_VERSION = 1
_METADATA_DOMAIN, _METADATA_KEY = "PLACELENS", "RUN"
_MAX_RECORD_BYTES = 500_000_000

Parameters = dict[str, Any]


@dataclass
class RunRecord:
    algorithm: str
    tables: dict[str, str]
    """The table name of each output that is in the GeoPackage."""
    options: Parameters
    state: InputState
    private_parameters: Parameters = field(default_factory=dict)
    coverage_runs: list[Parameters] = field(default_factory=list)
    applied_gazetteers: list[str] = field(default_factory=list)
    """Those that every document was mapped with. This and the two fields above are empty on another computer."""
    run_id: str = field(default_factory=lambda: uuid.uuid4().hex)


def has_run_record(path: Path) -> bool:
    return bool(_read_metadata(path))


def read_run_record(path: Path) -> RunRecord | None:
    if not (metadata := _read_metadata(path)):
        return None
    try:
        content = json.loads(zlib.decompressobj().decompress(base64.b64decode(metadata), _MAX_RECORD_BYTES))
        if content["version"] > _FORMAT_VERSION:
            raise InputError(tr("{file} was made by a newer Placelens. Upgrade Placelens.").format(file=path))
        record = RunRecord(content["algorithm"], dict(content["tables"]), dict(content["options"]), content["state"])
        record.run_id = uuid.UUID(content["id"]).hex
        with suppress(FileNotFoundError):
            private = json.loads(_get_private_path(record).read_bytes())
            record.private_parameters, record.coverage_runs = private["parameters"], private["coverage"]
            record.applied_gazetteers = private["gazetteers"]
    except (ValueError, LookupError, TypeError, AttributeError, zlib.error) as error:
        message = tr("The record of the run in {file} is corrupt ({cause}). Map the input again.")
        raise InputError(message.format(file=path, cause=error)) from None
    return record


def write_run_record(path: Path, record: RunRecord) -> None:
    write_private_record(record)
    content = {
        "version": _FORMAT_VERSION,
        "id": record.run_id,
        "algorithm": record.algorithm,
        "tables": record.tables,
        "options": record.options,
        "state": record.state,
    }
    metadata = base64.b64encode(zlib.compress(json.dumps(content).encode())).decode()
    with open_dataset(path) as dataset:
        index = find_layer_index(dataset, record.tables["DOCUMENTS"])
        require_success(index is not None)
        dataset.GetLayerByIndex(index).SetMetadataItem(_METADATA_KEY, metadata, _METADATA_DOMAIN)


def write_private_record(record: RunRecord) -> None:
    content = {
        "parameters": record.private_parameters,
        "coverage": record.coverage_runs,
        "gazetteers": record.applied_gazetteers,
    }
    with paths.replace_atomically(_get_private_path(record)) as staged_path:
        staged_path.write_text(json.dumps(content))
        staged_path.chmod(0o600)


def _get_private_path(record: RunRecord) -> Path:
    return paths.get_data_directory() / "runs" / f"{record.run_id}.json"


def _read_metadata(path: Path) -> str:
    with open_dataset(path, update=False) as dataset:
        items = (layer.GetMetadataItem(_METADATA_KEY, _METADATA_DOMAIN) for layer in dataset)
        return next(filter(None, items), "")
