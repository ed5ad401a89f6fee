"""The parser subprocess. It responds to each request with lines of JSON: batches of results, then null."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .. import file_parser
from ..inputs import ReadOptions

_BATCH_SIZE = 200
_MAX_BATCH_SECONDS = 1.0


def main() -> None:
    # Libraries print to standard output, which would corrupt the responses.
    with os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="ascii") as responses:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

        def send_response(batch: list[Any] | None) -> None:
            print(json.dumps(batch, default=vars), file=responses, flush=True)

        for request in sys.stdin:
            task, path, source, options = json.loads(request)
            arguments = Path(path), source, ReadOptions(**options)
            results: Iterator[Any] = (
                file_parser.list_tables(*arguments)
                if task == "list_tables"
                else file_parser.parse_file(*arguments, keep_alive=lambda: send_response([]))
            )
            batch: list[Any] = []
            deadline = time.monotonic() + _MAX_BATCH_SECONDS
            for result in results:
                batch.append(result)
                if len(batch) >= _BATCH_SIZE or time.monotonic() > deadline:
                    send_response(batch)
                    batch, deadline = [], time.monotonic() + _MAX_BATCH_SECONDS
            if batch:
                send_response(batch)
            send_response(None)


if __name__ == "__main__":
    main()
