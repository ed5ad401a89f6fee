"""The files, standard streams and progress bar of one run of a subcommand."""

import argparse
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

from tqdm import tqdm

from ..engine.core.errors import InputError
from ..engine.core.input_table import split_layer_path
from ..engine.core.output_paths import NamedPath, check_output_paths
from ..engine.output.file_outputs import GEOPACKAGE_SUFFIX, FileOutputs, check_output_format, is_previous_output

STANDARD_STREAM = Path("-")

# The default lock is a multiprocessing one, which starts a second Python process to track it.
tqdm.set_lock(threading.RLock())


class InputPath(Path):
    """The type of an argument that names an input, which no output may replace."""


class Invocation(ExitStack):
    """Implements `Feedback`, on standard error."""

    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__()
        self._options = options
        self._outputs: FileOutputs | None = None
        self._bar: tqdm | None = None

    def __enter__(self) -> Self:
        for name, path in self._list_inputs():
            if not path.exists():
                raise InputError(f"{name} is {path}, which does not exist.")
        return self

    def info(self, message: str) -> None:
        tqdm.write(message, file=sys.stderr)

    def report_progress(self, fraction: float) -> None:
        if self._bar is None:
            bar_format = "{l_bar}{bar}| {elapsed}<{remaining}"
            self._bar = self.enter_context(tqdm(total=1, bar_format=bar_format, disable=None, leave=False, delay=0.5))
        self._bar.update(fraction - self._bar.n)

    def resolve_input(self, path: Path, default_format: str = "csv") -> Path:
        """Return `path` or, for "-", a temporary copy of standard input, since readers need to seek."""
        if path != STANDARD_STREAM:
            return path
        copy = self._create_temporary_path(f"stdin.{getattr(self._options, 'input_format', None) or default_format}")
        with copy.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        return copy

    def check_files(self, *outputs: NamedPath) -> None:
        """Raise `InputError` unless each of `outputs` is writable and is not an input."""
        if any(path == STANDARD_STREAM for _, path in outputs):
            raise InputError(f"{outputs[0][0]} must be a file, not standard output.")
        check_output_paths(outputs, self._list_inputs(), is_previous_output)

    @contextmanager
    def open_outputs(self, flags: Mapping[str, str], *other_files: NamedPath) -> Iterator[FileOutputs]:
        """`flags` has the option of each output, the main one first. A GeoPackage there takes all that have no path."""
        requested = {table: path for table, flag in flags.items() if (path := getattr(self._options, flag))}
        named = [(f"--{flags[table].replace('_', '-')}", path) for table, path in requested.items()]
        if [path for _, path in named].count(STANDARD_STREAM) > 1:
            raise InputError("Only one output can go to standard output.")
        files = [(name, path) for name, path in named if path != STANDARD_STREAM]
        for name, path in files:
            check_output_format(name, path)
        geopackages = {path: name for name, path in files if path.suffix.lower() == GEOPACKAGE_SUFFIX}
        separate_files = [(name, path) for name, path in files if path not in geopackages]
        self.check_files(*separate_files, *((name, path) for path, name in geopackages.items()), *other_files)

        main_path = requested.get(next(iter(flags)))
        paths = dict.fromkeys(flags, main_path) | requested if main_path and main_path in geopackages else requested
        stream_path = self._create_temporary_path(f"stdout.{self._options.format}") if len(files) < len(named) else None
        self._outputs = FileOutputs(
            {table: stream_path if stream_path and path == STANDARD_STREAM else path for table, path in paths.items()}
        )
        with self._outputs:
            yield self._outputs
        if stream_path:
            with stream_path.open("rb") as file:
                shutil.copyfileobj(file, sys.stdout.buffer)
            sys.stdout.buffer.flush()

    def list_partial_paths(self) -> list[Path]:
        return [path for path in self._outputs.partial_paths if path.exists()] if self._outputs else []

    def _list_inputs(self) -> list[NamedPath]:
        return [
            ("PATH" if name in ("paths", "path") else f"--{name.replace('_', '-')}", split_layer_path(Path(value))[0])
            for name, values in vars(self._options).items()
            for value in (values if isinstance(values, list) else [values])
            if isinstance(value, InputPath) and value != STANDARD_STREAM
        ]

    def _create_temporary_path(self, name: str) -> Path:
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="placelens-")), name)
