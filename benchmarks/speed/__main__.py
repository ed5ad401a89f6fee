"""Times every operation through every interface that has it, beside a peer, and prints Markdown tables.

Run it through `make bench`, on an otherwise idle Linux machine.
"""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

from . import location_groups, model_groups, serial_share, text_groups
from .workspace import Workspace

DEFAULT_GROUPS = {
    "mix": text_groups.measure_mix,
    "news": text_groups.measure_news,
    "languages": text_groups.measure_languages,
    "paragraph": text_groups.measure_paragraph,
    "locations": location_groups.measure_locations,
    "serial": serial_share.measure_serial_share,
    "results": location_groups.measure_result_operations,
    "gazetteers": model_groups.measure_gazetteers,
    "posts": model_groups.measure_posts,
}
GROUPS = {**DEFAULT_GROUPS, "huge": text_groups.measure_huge_inputs}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that docs/developer/benchmark-data.md describes")
    parser.add_argument("peers_python", type=Path, help="a Python with spaCy's models, torch and transformers")
    parser.add_argument("--only", nargs="*", choices=GROUPS, help="the groups to run; by default all but huge")
    parser.add_argument("--scale", type=float, default=1, help="the factor for the size of every large input")
    options = parser.parse_args()
    print(f"Cores: {os.process_cpu_count()}. Scale of the large inputs: {options.scale:g}.", flush=True)
    with tempfile.TemporaryDirectory() as directory:
        workspace = Workspace(options.data.absolute(), options.peers_python.absolute(), Path(directory), options.scale)
        for name in options.only or DEFAULT_GROUPS:
            start_time = time.perf_counter()
            try:
                GROUPS[name](workspace)
            except Exception:
                # The other groups take minutes, and do not depend on this one.
                traceback.print_exc()
                workspace.failures.append(f"the group {name}")
            print(f"The group {name} took {time.perf_counter() - start_time:.0f} s.", file=sys.stderr)
    if workspace.failures:
        print(f"Failed: {'; '.join(workspace.failures)}.", file=sys.stderr)
    return bool(workspace.failures)


if __name__ == "__main__":
    sys.exit(main())
