"""Measures the time and memory of a command and of its child processes."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

_POLL_SECONDS = 0.2
_PEAK_RSS = re.compile(r"VmHWM:\s*(\d+) kB")

Command = Sequence[str | Path]


@dataclass
class Timing:
    seconds: float
    has_failed: bool = False
    output: str = ""
    main_cpu_seconds: float = 0
    """Of the process that the command started, without its children."""
    qgis_megabytes: float = 0
    engine_megabytes: list[float] = field(default_factory=list)
    """The peak RSS of each Python process."""


def time_command(command: Command, variables: Mapping[str, str]) -> Timing:
    peaks: dict[psutil.Process, tuple[str, float]] = {}
    has_exited = threading.Event()

    def sample_memory() -> None:
        while not has_exited.wait(_POLL_SECONDS):
            with suppress(psutil.Error, OSError):
                for member in (process, *process.children(recursive=True)):
                    if match := _PEAK_RSS.search(Path(f"/proc/{member.pid}/status").read_text()):
                        peaks[member] = member.name(), int(match[1]) * 1024 / 1e6

    with tempfile.TemporaryFile("w+", errors="replace") as output:
        start_time = time.perf_counter()
        process = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=variables)
        sampler = threading.Thread(target=sample_memory, daemon=True)
        sampler.start()
        # The CPU time of a process can be read until it is reaped.
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        seconds = time.perf_counter() - start_time
        has_exited.set()
        sampler.join()
        cpu_times = process.cpu_times()
        has_failed = process.wait() != 0
        output.seek(0)
        return Timing(
            seconds,
            has_failed,
            output.read(),
            cpu_times.user + cpu_times.system,
            max((size for name, size in peaks.values() if name.startswith("qgis")), default=0),
            [size for name, size in peaks.values() if name.startswith("python")],
        )
