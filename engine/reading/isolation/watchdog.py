"""A process that runs the parser, and kills it when it exceeds the memory limit or the watchdog's stdin closes.

A parser blocked in native code cannot detect that the worker has exited. The watchdog parses nothing, so it can.
"""

from __future__ import annotations

import os
import subprocess  # nosec B404
import sys
import threading
from contextlib import suppress

import psutil

from ..limits import OUT_OF_MEMORY_EXIT_CODE

_POLL_SECONDS = 0.05
_REQUEST_BYTES = 65536


def main(max_memory_bytes: int, command: list[str]) -> int:
    parser = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0)  # nosec B603
    threading.Thread(target=_forward_requests, args=(parser,), daemon=True).start()
    while True:
        with suppress(subprocess.TimeoutExpired):
            return parser.wait(_POLL_SECONDS)
        if _measure_memory(parser) > max_memory_bytes:
            parser.kill()
            parser.wait()
            return OUT_OF_MEMORY_EXIT_CODE


def _forward_requests(parser: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        while parser.stdin and (request := os.read(sys.stdin.fileno(), _REQUEST_BYTES)):
            parser.stdin.write(request)
    parser.kill()


def _measure_memory(parser: subprocess.Popen[bytes]) -> int:
    try:
        process = psutil.Process(parser.pid)
        # On Windows, the python.exe of a virtual environment only launches the real interpreter.
        processes = [process, *process.children()] if sys.platform == "win32" else [process]
        return sum(member.memory_info().rss for member in processes)
    except psutil.Error:
        return 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
