"""Builds the plugin's zip: python tools/build_zip.py dist/placelens.zip"""

from __future__ import annotations

import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

CHECKOUT_DIRECTORY = Path(__file__).resolve().parents[1]
SHIPPED_PATHS = [
    "__init__.py", "plugin.py", "metadata.txt", "requirements.txt", "LICENSE", "README.md", "CREDITS.md",
    "CHANGELOG.md", "algorithms", "bridge", "engine", "ui", "resources",
]  # fmt: skip
MAX_ZIP_BYTES = 25_000_000


def list_shipped_files() -> Iterator[Path]:
    for entry in (CHECKOUT_DIRECTORY / name for name in SHIPPED_PATHS):
        for file in sorted(entry.rglob("*")) if entry.is_dir() else [entry]:
            parts = file.relative_to(CHECKOUT_DIRECTORY).parts
            is_excluded = any(part.startswith(".") or part == "__pycache__" for part in parts)
            if not is_excluded and not file.is_dir():
                yield file


def build_zip(zip_path: Path) -> None:
    zip_path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(zip_path, "w", zipfile.ZIP_DEFLATED, compresslevel=9, strict_timestamps=False) as archive:
        for file in list_shipped_files():
            archive.write(file, Path("placelens", file.relative_to(CHECKOUT_DIRECTORY)))
    size = zip_path.stat().st_size
    if size > MAX_ZIP_BYTES:
        zip_path.unlink()
        sys.exit(f"The zip would be {size:,} bytes, and the plugin repository's limit is {MAX_ZIP_BYTES:,}.")
    print(f"{zip_path}: {size:,} bytes")


if __name__ == "__main__":
    build_zip(Path(sys.argv[1]))
