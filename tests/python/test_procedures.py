"""Kernels, scans, solves and sparse matrices, on a real device."""

import numpy as np
import pytest

import strided as xp


def test_a_kernel_indexes_views(real):
    twice = xp.kernel("in a, out x, f32 plus", "x(i) = 2 * a(i) + plus;", name="twice")
    a, x = xp.asarray([1.0, 2, 3], device=real), xp.asarray([0.0, 0, 0], device=real)
    twice(a[::-1], x, np.float32(0.5))
    assert x.tolist() == [6.5, 4.5, 2.5]
    with pytest.raises(TypeError, match="output must be"):
        twice(a, np.zeros(3), 0)
    with pytest.raises(ValueError, match="twice"):
        twice(a, x)
    assert x.tolist() == [6.5, 4.5, 2.5]
    xp.kernel("out x", "x(i) = ;")(x)
    with pytest.raises(xp.CompileError):
        x.tolist()


def test_a_raw_kernel(real):
    fill = xp.raw_kernel(
        "fill",
        "out i32 x, i32 n",
        cuda="__global__ void fill(int *x, int n) { x[threadIdx.x] = n; }",
        opencl="kernel void fill(global int *x, int n) { x[get_local_id(0)] = n; }",
    )
    x = xp.asarray([0, 0, 0], "i4", device=real)
    fill(1, 2, x, 7)
    assert x.tolist() == [7, 7, 0]


def test_scans_take_operators_and_keys(real):
    x = xp.asarray([1, 2, 3, 4], device=real)
    assert xp.scan(x, "10 * a + b", keys=[0, 0, 1, 1]).tolist() == [1, 12, 3, 34]
    low, high = xp.reduce((x, x), "min(a0, b0), max(a1, b1)", initial=(0, 9))
    assert (int(low), int(high)) == (0, 9)


def test_tridiagonal_systems(real):
    a, b, c, d = xp.asarray([[0.0, 1], [2, 3], [1, 0], [4, 7]], device=real)
    assert xp.linalg.solve_tridiagonal(a, b, c, d).tolist() == [1, 2]
    zeros = xp.asarray([0.0, 0], device=real)
    with pytest.raises(np.linalg.LinAlgError):
        xp.linalg.solve_tridiagonal(zeros, zeros, zeros, d).tolist()


def test_sparse_matrices(real):
    m = xp.sparse.csr_array(([1.0, 2, 3], [0, 2, 1], [0, 2, 3]), (2, 3), device=real)
    assert (m @ [1.0, 10, 100]).tolist() == [201, 30]
    assert m.toarray().tolist() == [[1, 0, 2], [0, 3, 0]]
    coo = xp.sparse.coo_array(([5.0], ([1], [0])), (2, 3), device=real).T
    assert (coo.shape, coo.row.tolist(), coo.col.tolist(), coo.nnz) == ((3, 2), [0], [1], 1)
    with pytest.raises(ValueError):
        m @ [1.0, 2]
