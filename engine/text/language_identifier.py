"""Loads py3langid's identifier from a memory-mapped copy of its model in the data directory.

Decompressing the model takes half a second and 100 MB in each process. The copy opens at once, and is shared.
"""

from __future__ import annotations

import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from py3langid import __version__, langid, modelio

from ..core.paths import get_data_directory, replace_atomically

_ARRAY_NAMES = ("weights", "priors", "codes", "transitions", "transition_rows", "features")
"""In the order in which `load_model` returns them."""
_LOAD_LOCK = threading.Lock()


def load_identifier() -> langid.LanguageIdentifier:
    """Return the process-wide identifier, whose scores are probabilities."""
    with _LOAD_LOCK:
        return _create_identifier(get_data_directory())


@cache
def _create_identifier(data_directory: Path) -> langid.LanguageIdentifier:
    paths = [data_directory / "language-identifier" / __version__ / f"{name}.npy" for name in _ARRAY_NAMES]
    try:
        arrays = [np.asarray(np.load(path, mmap_mode="r")) for path in paths]
    except (OSError, ValueError, EOFError):
        arrays = [np.asarray(values) for values in modelio.load_model(langid.MODEL_DIR / langid.MODEL_FILE)]
        _save_arrays(arrays, paths)
    weights, priors, codes, transitions, transition_rows, features = arrays
    # The identifier indexes `transitions` and `features` for each byte, which is faster in a memoryview.
    return langid.LanguageIdentifier(
        weights, priors, codes.tolist(), transitions.data, features.data, norm_probs=True, tk_row=transition_rows.data
    )


def _save_arrays(arrays: list[NDArray[Any]], paths: list[Path]) -> None:
    # A read-only data directory only makes each start slower.
    with suppress(OSError):
        for array, path in zip(arrays, paths, strict=True):
            with replace_atomically(path) as temporary_path, temporary_path.open("wb") as file:
                np.save(file, array)
