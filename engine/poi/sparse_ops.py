"""The array types of the PoI model, and the row-wise sparse operations that SciPy lacks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Array = NDArray[Any]
Sparse = Any
"""A `scipy.sparse.csr_array`."""


def build_matrix(values: Array, rows: Array, columns: Array, shape: tuple[int, int]) -> Sparse:
    """Return a float32 matrix from coordinates. Values with the same row and column are summed."""
    coordinates = rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False)
    return csr_array((values.astype(np.float32, copy=False), coordinates), shape=shape)


def count_pairs(rows: Array, columns: Array, shape: tuple[int, int]) -> Sparse:
    return build_matrix(np.ones(len(rows), np.float32), rows, columns, shape)


def encode_one_hot(labels: Array, label_count: int) -> Sparse:
    return count_pairs(np.arange(len(labels)), labels, (len(labels), label_count))


def replace_values(matrix: Sparse, values: Array) -> Sparse:
    """Return a matrix that shares the sparsity pattern of `matrix` and stores `values`."""
    return csr_array((values.astype(np.float32, copy=False), matrix.indices, matrix.indptr), shape=matrix.shape)


def binarize(matrix: Sparse) -> Sparse:
    return replace_values(matrix, np.ones(matrix.nnz, np.float32))


def count_row_entries(matrix: Sparse) -> Array:
    return np.diff(matrix.indptr)


def get_row_indices(matrix: Sparse) -> Array:
    """Return the row index of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), count_row_entries(matrix))


def filter_entries(matrix: Sparse, mask: Array) -> Sparse:
    """Return `matrix` with only the stored entries for which `mask` is true."""
    kept_counts = np.zeros(matrix.nnz + 1, matrix.indptr.dtype)
    np.cumsum(mask, dtype=kept_counts.dtype, out=kept_counts[1:])
    indptr = kept_counts[matrix.indptr]
    del kept_counts
    return csr_array((matrix.data[mask], matrix.indices[mask], indptr), shape=matrix.shape)


def get_entries(matrix: Sparse, rows: Array, columns: Array) -> Array:
    # For empty indices, SciPy returns a sparse array.
    return matrix[rows, columns] if len(rows) else np.empty(0, matrix.dtype)


def search_entries(matrix: Sparse, rows: Array, columns: Array) -> Array:
    """Return `get_entries(matrix, rows, columns)` by binary search. The indices of `matrix` must be sorted.

    For a sample of under a tenth of the stored entries, SciPy scans whole rows instead.
    """
    if not matrix.nnz:
        return np.zeros(len(rows), matrix.dtype)
    positions, ends = matrix.indptr[rows], matrix.indptr[rows + 1]
    sizes = ends - positions
    for _ in range(int(sizes.max(initial=0)).bit_length()):
        halves = sizes >> 1
        sizes -= halves
        halves *= matrix.indices.take(positions + halves, mode="clip") <= columns
        positions += halves
    is_stored = (positions < ends) & (matrix.indices.take(positions, mode="clip") == columns)
    return matrix.data.take(positions, mode="clip") * is_stored


def keep_row_top_k(matrix: Sparse, k: int) -> Sparse:
    """Return `matrix` with only the `k` largest stored entries of each row."""
    mask = np.ones(matrix.nnz, bool)
    for row in np.flatnonzero(count_row_entries(matrix) > k):
        start, end = matrix.indptr[row : row + 2]
        mask[start + np.argpartition(matrix.data[start:end], -k)[:-k]] = False
    return filter_entries(matrix, mask)


def rank_within_groups(groups: Array, values: Array) -> Array:
    """Return each value's rank in its group, from 0 for the largest. The sort is stable."""
    order = np.lexsort((-values, groups))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


def split_range(item_count: int, batch_size: int) -> list[slice]:
    return [slice(start, min(start + batch_size, item_count)) for start in range(0, item_count, batch_size)]


def split_rows(matrix: Sparse, entry_count: int) -> list[slice]:
    """Return at least one range of rows, each with about `entry_count` stored entries."""
    starts = np.searchsorted(matrix.indptr, np.arange(entry_count, matrix.nnz, entry_count, dtype=matrix.indptr.dtype))
    return list(starmap(slice, pairwise(np.unique([0, *starts, matrix.shape[0]]).tolist())))


def concatenate_parts(parts: Iterable[Sequence[Array]]) -> list[Array]:
    """Concatenate the first vector of each of `parts`, the second, and so on. At least one part is required.

    The buffers grow in place, so peak memory is half that of `np.concatenate`, which needs every part at once.
    """
    buffers: dict[int, tuple[bytearray, np.dtype[Any]]] = {}
    for part in parts:
        for index, values in enumerate(part):
            buffer, dtype = buffers.setdefault(index, (bytearray(), values.dtype))
            buffer += np.ascontiguousarray(values, dtype).data
    return [np.frombuffer(buffer, dtype) for buffer, dtype in buffers.values()]


def stack_rows(matrices: Iterable[Sparse], column_count: int) -> Sparse:
    """Return `scipy.sparse.vstack(matrices)`, holding only one of `matrices` at a time."""
    data, indices, row_sizes = concatenate_parts(
        (part.data, part.indices, count_row_entries(part)) for part in matrices
    )
    indptr = np.zeros(len(row_sizes) + 1, indices.dtype)
    np.cumsum(row_sizes, out=indptr[1:])
    return csr_array((data, indices, indptr), shape=(len(row_sizes), column_count))


def softmax(scores: Array) -> Array:
    """Normalize each row of `scores` in place."""
    scores -= scores.max(axis=1, keepdims=True)
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=1, keepdims=True)
    return scores


def sigmoid(log_odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
