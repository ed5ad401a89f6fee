import numpy as np
import pytest
from scipy.sparse import random_array

from placelens.engine.poi.sparse_ops import search_entries, split_rows, stack_rows


@pytest.fixture(params=[0, 0.02, 0.5, 1])
def matrix(request):
    return random_array((30, 40), density=request.param, format="csr", rng=0)


def test_entry_search_equals_dense_indexing(matrix):
    rows, columns = np.indices(matrix.shape).reshape(2, -1)
    assert np.array_equal(search_entries(matrix, rows, columns), matrix.toarray().ravel())


@pytest.mark.parametrize("entry_count", [1, 7, 10_000])
def test_stacking_split_rows_restores_the_matrix(matrix, entry_count):
    stacked = stack_rows((matrix[rows] for rows in split_rows(matrix, entry_count)), matrix.shape[1])
    assert np.array_equal(stacked.toarray(), matrix.toarray())
