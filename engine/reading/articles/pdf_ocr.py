"""Reads scanned PDF pages with the Tesseract program, if it is installed."""

from __future__ import annotations

import os
import shutil
import subprocess  # nosec B404
from contextlib import closing
from functools import cache
from itertools import groupby
from statistics import mean
from typing import NamedTuple

import pypdfium2 as pdfium

from ...languages import get_language, list_language_codes
from ...text.language_detection import detect_language
from ..inputs import InputFile
from .pdf_layout import Page, Run

# The Windows installer does not add Tesseract to PATH, and applications on macOS do not inherit Homebrew's.
_INSTALLATION_DIRECTORIES = (
    r"%ProgramFiles%\Tesseract-OCR", r"%LOCALAPPDATA%\Programs\Tesseract-OCR", "/opt/homebrew/bin", "/usr/local/bin",
)  # fmt: skip
_ORIENTATION_MODEL = "osd"
_DPI, _POINTS_PER_INCH = 300, 72
_MAX_SIDE_PIXELS = 6_000
_PAGE_TIMEOUT_SECONDS = 50
_MIN_MEAN_CONFIDENCE = 50
"""Of 100. Tesseract finds words of lower confidence in any photograph."""
_TSV_COLUMN_COUNT = 12
_LINE_HEIGHT = 10.0


class _Word(NamedTuple):
    paragraph: tuple[str, ...]
    line: str
    confidence: float
    text: str


class OcrReader:
    """Reads the scanned pages of one file, in `language_code` or else in the language of the first such page."""

    def __init__(self, file: InputFile, language_code: str) -> None:
        self._file, self._language_code = file, language_code

    def read_page(self, page: pdfium.PdfPage, page_number: int) -> Page | None:
        """Return the text of `page`, or report why there is none."""
        if not (program := _find_program()):
            cause = "is a scan or picture. To read it by OCR, install Tesseract and run again."
        else:
            try:
                words = self._recognize_in_document_language(program, _render_page(page))
            except (OSError, subprocess.SubprocessError) as error:
                cause = f"is a scan, and Tesseract failed on it ({type(error).__name__}). Check its installation."
            else:
                if words and mean(word.confidence for word in words) >= _MIN_MEAN_CONFIDENCE:
                    return _build_page(words)
                cause = "is a scan or picture in which OCR found no legible text."
        self._file.problems.append(f"Page {page_number} {cause}")
        return None

    def _recognize_in_document_language(self, program: str, image: bytes) -> list[_Word]:
        installed_models = _list_models(program)
        usable_models = [model for code in list_language_codes() if (model := _get_model(code)) in installed_models]
        preferred_models = [_get_model(self._language_code), _get_model(get_language().code), *usable_models]
        first_model = next((model for model in preferred_models if model in installed_models), preferred_models[1])
        words = self._recognize(program, image, first_model)
        # Text that was read with another language's model is accurate enough to identify its language.
        self._language_code = self._language_code or detect_language(" ".join(word.text for word in words))
        model = _get_model(self._language_code)
        if model and model not in installed_models:
            self._file.problems.append(
                f"Scanned pages were read with Tesseract's {first_model} data, so accents may be wrong. "
                f"Install its {model} language data and run again."
            )
        elif model and model != first_model:
            return self._recognize(program, image, model)
        return words

    def _recognize(self, program: str, image: bytes, model: str) -> list[_Word]:
        segmentation_mode = "1" if _ORIENTATION_MODEL in _list_models(program) else "3"
        arguments = ["stdin", "stdout", "-l", model, "--psm", segmentation_mode, "--dpi", str(_DPI)]
        try:
            output = _run_program([program, *arguments, "-c", "tessedit_create_tsv=1"], image)
        finally:
            self._file.keep_alive()
        rows = (line.split("\t") for line in output.splitlines()[1:])
        return [
            _Word(tuple(row[2:4]), row[4], float(row[10]), row[11])
            for row in rows
            if len(row) == _TSV_COLUMN_COUNT and row[11].strip()
        ]


def _get_model(language_code: str) -> str:
    is_supported = language_code in list_language_codes()
    return get_language(language_code).get_value("ocr.tesseract_model") if is_supported else ""


def _find_program() -> str | None:
    directories = [*os.get_exec_path(), *map(os.path.expandvars, _INSTALLATION_DIRECTORIES)]
    return shutil.which("tesseract", path=os.pathsep.join(filter(os.path.isabs, directories)))


@cache
def _list_models(program: str) -> frozenset[str]:
    return frozenset(_run_program([program, "--list-langs"], b"").splitlines()[1:])


def _run_program(command: list[str], standard_input: bytes) -> str:
    return subprocess.run(  # nosec B603
        command,
        input=standard_input,
        capture_output=True,
        check=True,
        timeout=_PAGE_TIMEOUT_SECONDS,
        # OpenMP's threads spin while the tagger uses the same cores, which makes Tesseract many times slower.
        env={**os.environ, "OMP_THREAD_LIMIT": "1"},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ).stdout.decode(errors="replace")


def _render_page(page: pdfium.PdfPage) -> bytes:
    """Return `page` as a binary PGM image."""
    scale = min(_DPI / _POINTS_PER_INCH, _MAX_SIDE_PIXELS / max(page.get_size()))
    with closing(page.render(scale, grayscale=True)) as bitmap:
        return b"P5 %d %d 255\n" % (bitmap.width, bitmap.height) + bitmap.to_numpy().tobytes()


def _build_page(words: list[_Word]) -> Page:
    """Lay the lines out in one column, since Tesseract has already put them in reading order."""
    runs = []
    top = 0.0
    for _, paragraph in groupby(words, key=lambda word: word.paragraph):
        for _, line in groupby(paragraph, key=lambda word: word.line):
            runs.append(Run(" ".join(word.text for word in line), 0, top, _LINE_HEIGHT, top + _LINE_HEIGHT))
            top += _LINE_HEIGHT
        top += 2 * _LINE_HEIGHT
    return Page(runs, top - 2 * _LINE_HEIGHT)
