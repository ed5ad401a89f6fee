"""The Processing algorithms, one per module, and their provider. The subpackages contain their shared code."""

from typing import Any

Values = dict[str, Any]
"""An algorithm's parameters or results, by name."""
