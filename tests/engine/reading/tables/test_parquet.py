import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet


@pytest.mark.parametrize("compression", ["snappy", "zstd(1)", "gzip(6)"])
def test_rows_are_documents_with_dates(read_documents, tmp_path, compression):
    columns = {
        "text": Array(["Fire in São Paulo.", None], DataType.string()),
        "created_at": Array([1709285400000] * 2, DataType.int64()).cast(DataType.timestamp("ms")),
        "geometry": Array([b"\x01", b"\x02"], DataType.binary()),
    }
    write_parquet(Table.from_pydict(columns), tmp_path / "a.parquet", compression=compression)
    first, second = read_documents(tmp_path / "a.parquet")
    assert (first.text, first.attributes["date"], first.problems) == ("Fire in São Paulo.", "2024-03-01T09:30:00", [])
    assert (second.text, second.problems) == ("", [])


def test_damaged_file_is_reported(read_document):
    assert "damaged" in read_document("a.parquet", b"PAR1 and nothing more").problems[0]
