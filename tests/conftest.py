"""Makes the checkout importable as `placelens`, whatever its directory is named."""

import importlib.util
import sys
from pathlib import Path

if "placelens" not in sys.modules:
    spec = importlib.util.spec_from_file_location("placelens", Path(__file__).parents[1] / "__init__.py")
    sys.modules["placelens"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["placelens"])
