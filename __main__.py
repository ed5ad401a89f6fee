"""`python -m placelens` is the `placelens` command."""

import sys

from .cli import main

sys.exit(main())
