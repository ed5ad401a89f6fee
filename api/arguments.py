"""Converts the API's arguments to the types of `engine.operations`."""

import logging
import sys
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..engine.core.errors import InputError
from ..engine.core.feedback import NullFeedback
from ..engine.core.input_table import InputTable, TableSource, split_layer_path
from ..engine.core.output_paths import check_output_paths
from ..engine.core.records import Document

if TYPE_CHECKING:
    from pandas import DataFrame

LOGGER = logging.getLogger("placelens")

type FilePath = str | PathLike[str]
type Table = FilePath | DataFrame
"""A CSV, spreadsheet or vector file, as in "city.gpkg|layername=streets", or a DataFrame or GeoDataFrame."""
type Texts = Iterable[str | Document | None]
"""Strings, or documents with an id and a hint of their own. None and NaN are blank."""


class _LoggingFeedback(NullFeedback):
    def info(self, message: str) -> None:
        LOGGER.info(message)


FEEDBACK = _LoggingFeedback()


def is_dataframe(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame)


def create_documents(texts: Texts, dataframe_function: str = "map_dataframe") -> Iterator[Document]:
    """Validate `texts` eagerly, and convert its items lazily."""
    if is_dataframe(texts):
        raise InputError(
            f"Expected texts, but got a DataFrame. Call {dataframe_function}(frame, fields), or pass one column."
        )
    if isinstance(texts, str):
        raise InputError("Expected texts, but got one string. Pass [text] for one text, or call map_files for a path.")
    if isinstance(texts, PathLike):
        raise InputError(f"Expected texts, but got the path {texts}. Call map_files(path) to read it.")
    if isinstance(texts, bytes | Mapping) or not isinstance(texts, Iterable):
        raise InputError(f"Expected an iterable of strings, but got {type(texts).__name__}.")
    return (_create_document(text, number) for number, text in enumerate(texts, 1))


def _create_document(text: Any, number: int) -> Document:
    if isinstance(text, Document):
        return text
    if isinstance(text, str):
        return Document(str(number), "text", text)
    pandas = sys.modules.get("pandas")
    if text is None or (isinstance(text, float) and text != text) or (pandas and text is pandas.NA):
        return Document(str(number), "text", "")
    raise InputError(f"Text {number} is a {type(text).__name__}. Give strings, Documents or None.")


def create_table_source(table: Table, name: str) -> TableSource:
    """`name` is the parameter, for error messages."""
    if isinstance(table, str | PathLike):
        return Path(table)
    if not is_dataframe(table):
        raise InputError(f"{name} is a {type(table).__name__}; expected a path, a DataFrame or a GeoDataFrame.")
    return convert_dataframe(table, name)


def convert_dataframe(frame: DataFrame, name: str) -> InputTable:
    from ..engine.layers.vector_files import encode_geometries, encode_value

    geometries = [""] * len(frame)
    if geometry_name := getattr(frame, "active_geometry_name", None):
        geometries = encode_geometries(frame.geometry.to_numpy(), frame.crs)
        frame = frame.drop(columns=geometry_name)
    columns = (map(encode_value, column.astype(object).where(column.notna(), None)) for _, column in frame.items())
    return InputTable(name, list(map(str, frame.columns)), zip(geometries, *columns, strict=True), len(frame))


def check_output(name: str, output: FilePath, inputs: Iterable[object]) -> Path:
    """Return `output` as a path, after checking that it is writable and is none of the paths among `inputs`."""
    paths = [("an input", split_layer_path(Path(item))[0]) for item in inputs if isinstance(item, str | PathLike)]
    check_output_paths([(name, Path(output))], paths)
    return Path(output)
