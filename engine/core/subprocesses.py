"""Starts a module of the engine in a subprocess, and reserves its standard streams for a protocol."""

from __future__ import annotations

import os
import subprocess  # nosec B404
import sys
from pathlib import Path
from typing import IO

from .paths import get_data_directory


def start_engine_module(module_name: str, *arguments: str) -> subprocess.Popen[bytes]:
    """Run `module_name` with this process's interpreter and import path. Its standard input and output are pipes."""
    import_root = Path(sys.modules[__name__.partition(".")[0]].__path__[0]).parent
    search_path = [str(Path(directory).absolute()) for directory in (*filter(None, sys.path), str(import_root))]
    variables = {"PYTHONPATH": os.pathsep.join(search_path), "PLACELENS_HOME": str(get_data_directory().absolute())}
    # The module may import numpy before it could set this. Idle BLAS threads spin on the other processes' cores.
    variables["OPENBLAS_NUM_THREADS"] = "1"
    return subprocess.Popen(  # nosec B603
        [sys.executable, "-m", module_name, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        # Python imports from its working directory first, and the user's may hold untrusted files.
        cwd=sys.prefix,
        env={**os.environ, **variables},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def detach_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Return standard input and output. Libraries and child processes get others, so cannot disturb the protocol."""
    requests, responses = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, responses
