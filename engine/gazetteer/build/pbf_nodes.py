"""Selects the nodes of a PBF file that lie in an extent.

pyosmium has no spatial filter: it either stores every node's location, at 16 bytes each, or passes each node through
Python. This decodes only the id and coordinate columns, with NumPy. See https://wiki.openstreetmap.org/wiki/PBF_Format.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.feedback import Feedback
from ...core.records import Extent

_VARINT, _LENGTH_DELIMITED = 0, 2
# Field numbers, by message.
_HEADER_TYPE, _HEADER_DATA_SIZE = 1, 3
_BLOB_RAW, _BLOB_ZLIB_DATA = 1, 3
_BLOCK_GROUP, _BLOCK_GRANULARITY, _BLOCK_LAT_OFFSET, _BLOCK_LON_OFFSET = 2, 17, 19, 20
_GROUP_NODE, _GROUP_DENSE_NODES = 1, 2
_NODE_ID, _NODE_LAT, _NODE_LON = 1, 8, 9
_DEFAULT_GRANULARITY = 100
_DEGREES_PER_UNIT = 1e-9
_MAX_BLOCK_BYTES = 32 << 20


def iter_nodes_in_extent(path: Path, extent: Extent, feedback: Feedback) -> Iterator[tuple[int, float, float]]:
    """Yield the id, longitude and latitude of each node. A malformed file raises ValueError."""
    try:
        for block in _iter_data_blocks(path, feedback):
            fields = list(_iter_fields(block))
            header = dict(fields)
            granularity = header.get(_BLOCK_GRANULARITY, _DEFAULT_GRANULARITY)
            for group in (value for number, value in fields if number == _BLOCK_GROUP):
                group_type, message = next(_iter_fields(group), (0, group))
                if group_type == _GROUP_NODE:
                    raise ValueError("its nodes are not in the DenseNodes encoding")
                if group_type != _GROUP_DENSE_NODES:
                    # The ways and relations of a sorted file follow all its nodes.
                    if group_type:
                        return
                    continue
                columns = dict(_iter_fields(message))
                lats, lons = (
                    (_decode_deltas(columns[column]) * granularity + header.get(offset, 0)) * _DEGREES_PER_UNIT
                    for column, offset in ((_NODE_LAT, _BLOCK_LAT_OFFSET), (_NODE_LON, _BLOCK_LON_OFFSET))
                )
                mask = (lats >= extent.south) & (lats <= extent.north) & (lons >= extent.west) & (lons <= extent.east)
                if mask.any():
                    ids = _decode_deltas(columns[_NODE_ID])
                    yield from zip(ids[mask].tolist(), lons[mask].tolist(), lats[mask].tolist(), strict=True)
    except (LookupError, TypeError, zlib.error) as error:
        raise ValueError(f"invalid PBF block: {error!r}") from error


def _iter_data_blocks(path: Path, feedback: Feedback) -> Iterator[memoryview]:
    file_size = path.stat().st_size
    with path.open("rb") as file:
        while size_prefix := file.read(4):
            header = dict(
                _iter_fields(memoryview(file.read(min(int.from_bytes(size_prefix, "big"), _MAX_BLOCK_BYTES))))
            )
            blob = dict(_iter_fields(memoryview(file.read(min(header[_HEADER_DATA_SIZE], _MAX_BLOCK_BYTES)))))
            feedback.report_progress(file.tell() / file_size)
            if header[_HEADER_TYPE] == b"OSMData":
                yield blob.get(_BLOB_RAW) or memoryview(
                    zlib.decompressobj().decompress(blob[_BLOB_ZLIB_DATA], _MAX_BLOCK_BYTES)
                )


def _iter_fields(message: memoryview) -> Iterator[tuple[int, Any]]:
    """Yield the number and the value, a signed integer or a memoryview, of each field of a protobuf message."""
    offset = 0
    while offset < len(message):
        key, offset = _read_varint(message, offset)
        value, offset = _read_varint(message, offset)
        if key & 7 == _VARINT:
            yield key >> 3, value - (value >> 63 << 64)
        elif key & 7 == _LENGTH_DELIMITED and offset + value <= len(message):
            yield key >> 3, message[offset : offset + value]
            offset += value
        else:
            raise ValueError("truncated or invalid PBF block")


def _read_varint(message: memoryview, offset: int) -> tuple[int, int]:
    value = 0
    for index in range(10):
        value |= (message[offset + index] & 0x7F) << 7 * index
        if message[offset + index] < 0x80:
            return value, offset + index + 1
    raise ValueError("invalid varint in a PBF block")


def _decode_deltas(packed: memoryview) -> NDArray[np.int64]:
    """Decode a packed field of zigzag varints, each of which is the difference from the previous value."""
    data = np.frombuffer(packed, np.uint8)
    ends = np.flatnonzero(data < 0x80)
    starts = np.concatenate([[0], ends[:-1] + 1])
    shifts = 7 * (np.arange(len(data)) - np.repeat(starts, ends - starts + 1))
    zigzag = np.add.reduceat((data & 0x7F).astype(np.int64) << shifts, starts)
    return np.cumsum((zigzag >> 1) ^ -(zigzag & 1))
