"""Calls one function of the Python API, consumes its results, and prints the duration of the call.

Its argument is the JSON list [function, arguments, keywords]. An argument may be {"texts": CSV}, {"frame": CSV},
{"spans": CSV} or {"settings": keywords}. The keyword `warm_up` loads the models with one short text first.

It imports nothing else from the repository, so that it also runs against an earlier commit.
"""

from __future__ import annotations

import csv
import json
import sys
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from placelens import api

_WARM_UP_CHARACTERS = 300


def decode_argument(argument: Any) -> Any:
    match argument:
        case {"texts": path}:
            csv.field_size_limit(1 << 30)
            with Path(path).open(encoding="utf-8", newline="") as file:
                return [row["text"] for row in csv.DictReader(file)]
        case {"spans": path}:
            results = api.extract(decode_argument({"texts": path}))
            return [[(mention.start, mention.end) for mention in mentions] for mentions in results]
        case {"frame": path}:
            import pandas

            return pandas.read_csv(path)
        case {"settings": keywords}:
            return api.Settings(**keywords)
    return argument


def call_function(name: str, arguments: list[Any], keywords: dict[str, Any]) -> None:
    result = getattr(api, name)(*arguments, **keywords)
    if isinstance(result, Iterator):
        deque(result, maxlen=0)


def main() -> None:
    name, encoded_arguments, keywords = json.loads(sys.argv[1])
    arguments = list(map(decode_argument, encoded_arguments))
    if keywords.pop("warm_up", False):
        texts, *others = arguments
        call_function(name, [[texts[0][:_WARM_UP_CHARACTERS]], *others], keywords)
    start_time = time.perf_counter()
    call_function(name, arguments, keywords)
    print(f"seconds={time.perf_counter() - start_time}")


if __name__ == "__main__":
    main()
