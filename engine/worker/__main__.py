"""Entry point of the worker process."""

import os
from contextlib import suppress

from ..core.subprocesses import detach_standard_streams
from ..pipeline.interpreter_settings import configure_interpreter
from .server import WorkerServer

requests, responses = detach_standard_streams()
configure_interpreter()
with suppress(KeyboardInterrupt, BrokenPipeError):
    WorkerServer(requests, responses).serve()

# Jobs have closed their files by now, and unloading the native libraries only costs time.
os._exit(0)
