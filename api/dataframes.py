"""Maps and geocodes the columns of a pandas DataFrame."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal

from ..engine.core.errors import InputError
from ..engine.core.feedback import Feedback
from ..engine.core.input_table import get_field_index
from ..engine.core.output_schema import COLUMNS, Columns, Row, deduplicate_field_names
from ..engine.core.records import Document, MappedDocument
from ..engine.core.row_documents import LOCATION_SEPARATOR, TextFields
from ..engine.core.settings import Settings
from ..engine.operations.mapping import geocode_documents, map_sections
from ..engine.operations.table_documents import read_table_documents
from .arguments import FEEDBACK, convert_dataframe, is_dataframe

if TYPE_CHECKING:
    from geopandas import GeoDataFrame
    from pandas import DataFrame

type Output = Literal["POINTS", "UNMATCHED", "DOCUMENTS"]
type _Operation = Callable[[Iterable[Document], Settings, Feedback], Iterator[MappedDocument]]

_DTYPES = {str: "str", int: "Int64", float: "float64", bool: "boolean"}


def map_dataframe(
    frame: DataFrame,
    fields: str | Sequence[str],
    settings: Settings | None = None,
    *,
    hint_field: str = "",
    output: Output = "POINTS",
) -> GeoDataFrame:
    """Map the free text in `fields`. Each row of `output` has the index and the other columns of its row of `frame`."""
    return _run_on_frame(map_sections, frame, TextFields(_list_fields(fields), hint_field), settings, output)


def geocode_dataframe(
    frame: DataFrame,
    fields: str | Sequence[str],
    settings: Settings | None = None,
    *,
    hint_field: str = "",
    output: Output = "POINTS",
) -> GeoDataFrame:
    """Geocode rows whose `fields` together are one location. The result keeps the index and all columns of `frame`."""
    text_fields = TextFields(_list_fields(fields), hint_field, LOCATION_SEPARATOR)
    return _run_on_frame(geocode_documents, frame, text_fields, settings, output)


def create_geodataframe(rows: Sequence[Row], columns: Columns, attributes: DataFrame) -> GeoDataFrame:
    """Return `rows` with their geometries, beside the columns and the index of `attributes`."""
    import geopandas
    import pandas

    from ..engine.output.layer_writer import create_geometry

    frame = pandas.DataFrame(
        {
            name: pandas.array([row.get(name) for row in rows], _DTYPES[value_type])
            for name, value_type in columns.items()
        }
    )
    names = deduplicate_field_names(list(map(str, attributes.columns)), columns)
    renamed = pandas.DataFrame(attributes).set_axis(names, axis="columns").reset_index(drop=True)
    frame = pandas.concat([frame, renamed], axis="columns").set_axis(attributes.index)
    return geopandas.GeoDataFrame(
        frame, geometry=geopandas.array.from_shapely(list(map(create_geometry, rows)), "EPSG:4326")
    )


def _list_fields(fields: str | Sequence[str]) -> list[str]:
    return list(map(str, fields)) if isinstance(fields, Iterable) and not isinstance(fields, str) else [str(fields)]


def _run_on_frame(
    operation: _Operation, frame: DataFrame, text_fields: TextFields, settings: Settings | None, output: Output
) -> GeoDataFrame:
    from ..engine.output.rows import generate_result_rows

    if not is_dataframe(frame):
        raise InputError(
            f"frame is a {type(frame).__name__}; expected a DataFrame. For texts, call map_texts or geocode."
        )
    if output not in ("POINTS", "UNMATCHED", "DOCUMENTS"):
        raise InputError(f'output is "{output}"; expected "POINTS", "UNMATCHED" or "DOCUMENTS".')
    names = list(map(str, frame.columns))
    text_indexes = [get_field_index(names, name) for name in text_fields.names]
    used_indexes = {*text_indexes, *([get_field_index(names, text_fields.hint)] if text_fields.hint else [])}
    table = convert_dataframe(frame.iloc[:, sorted(used_indexes)], "frame")
    documents = read_table_documents(table, text_fields).documents

    rows, positions = [], []
    for row in generate_result_rows(operation(documents, settings or Settings(), FEEDBACK), FEEDBACK.info, [output]):
        if row["table"] == output:
            rows.append(row)
            # A document's id starts with its row number.
            positions.append(int(row["doc_id"].partition(":")[0]) - 1)
    kept_indexes = [
        index
        for index, name in enumerate(frame.columns)
        if (text_fields.separator or index not in text_indexes) and name != getattr(frame, "active_geometry_name", None)
    ]
    return create_geodataframe(rows, COLUMNS[output], frame.iloc[positions, kept_indexes])
