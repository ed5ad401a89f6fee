"""Parses the arguments, runs one subcommand, and turns a failure into one line and an exit status."""

import argparse
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NoReturn

from ..engine.core.errors import PlacelensError
from ..engine.pipeline.interpreter_settings import configure_interpreter
from . import analysis, gazetteers, mapping, short_posts, web_map
from .invocation import Invocation

_USAGE_EXIT_STATUS, _SIGNAL_EXIT_BASE, _BROKEN_PIPE_EXIT_STATUS = 2, 128, 141


class _Terminated(KeyboardInterrupt):
    """Raised by SIGTERM."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(_USAGE_EXIT_STATUS, f"{self.prog}: {message}. See {self.prog} --help.\n")


class _PandasBlocker:
    """No command uses pandas, but pyogrio and Arrow import it if they can, which takes 0.5 s and 70 MB."""

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name in ("pandas", "geopandas"):
            raise ModuleNotFoundError(f"The placelens command does not load {name}.", name=name)


def main(arguments: Sequence[str] | None = None) -> int:
    options = create_parser().parse_args(arguments)
    configure_interpreter()
    # With `arguments`, the process is a caller's, who may need pandas.
    if arguments is None:
        sys.meta_path.insert(0, _PandasBlocker())
    invocation = Invocation(options)
    try:
        with _raise_on_sigterm(), invocation:
            options.run(options, invocation)
    except BrokenPipeError:
        # Python would report the error again when it flushes standard output at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE_EXIT_STATUS
    except (PlacelensError, OSError, KeyboardInterrupt) as error:
        print(f"placelens: {str(error) or 'Interrupted.'}", file=sys.stderr)
        for path in invocation.list_partial_paths():
            print(f"placelens: An incomplete result is kept in {path}", file=sys.stderr)
        if isinstance(error, KeyboardInterrupt):
            return _SIGNAL_EXIT_BASE + (signal.SIGTERM if isinstance(error, _Terminated) else signal.SIGINT)
        return 1
    return 0


def create_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="placelens", description="Turns text into map layers, offline.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (mapping, gazetteers, short_posts, analysis, web_map):
        module.add_commands(commands)
    return parser


@contextmanager
def _raise_on_sigterm() -> Iterator[None]:
    """By default SIGTERM ends the process immediately, which would leave the staging directories behind."""

    def raise_terminated(*_: object) -> None:
        raise _Terminated("Terminated.")

    with ExitStack() as stack:
        # Only the main thread may set a handler.
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, raise_terminated))
        yield
