"""Sparse matrices, named as in SciPy. docs/sparse.md gives their rules."""

from __future__ import annotations

from typing import Any, ClassVar, Self

import numpy as np

from . import _core
from ._array import Array
from ._creation import common_device, operand
from ._devices import DeviceLike, resolve

__all__ = ["coo_array", "coo_matrix", "csr_array", "csr_matrix"]


class _Matrix:
    format: ClassVar[str]
    _NUMBER: ClassVar[int]
    # NumPy's operators would otherwise take it for one element.
    __array_ufunc__ = None
    ndim = 2

    def __init__(
        self, source: Any, shape: tuple[int, int] | None = None, *, device: DeviceLike = None
    ) -> None:
        """From a dense matrix, a sparse one of ours or SciPy's, or SciPy's tuples with a shape."""
        if isinstance(source, _Matrix):
            convert = _core.tocoo if self._NUMBER else _core.tocsr
            self._vectors, self.shape = convert(*source._parts), source.shape
            return
        if hasattr(source, "tocoo"):
            other = source.tocoo() if self._NUMBER else source.tocsr()
            indices = ((other.row, other.col),) if self._NUMBER else (other.indices, other.indptr)
            source, shape = (other.data, *indices), other.shape
        if not isinstance(source, tuple):
            dense = operand(source, device)
            self._vectors = _core.sparse_from_dense(dense, self._NUMBER)
            self.shape = dense.shape
            return
        if shape is None:
            raise TypeError("a matrix from its vectors needs a shape")
        is_coo = len(source) == 2
        given = (source[0], *source[1]) if is_coo else source
        place = common_device(given) if device is None else resolve(device)
        data, first, second = (operand(vector, place) for vector in given)
        make = _core.coo_matrix if is_coo else _core.csr_matrix
        self._vectors, self.shape = make(data, first, second, is_coo, *shape), tuple(shape)
        if is_coo != self._NUMBER:
            convert = _core.tocoo if self._NUMBER else _core.tocsr
            self._vectors = convert(*self._vectors, is_coo, *shape)

    _vectors: tuple[Array, Array, Array]
    shape: tuple[int, ...]

    @property
    def _parts(self) -> tuple[Array, Array, Array, int, int, int]:
        return (*self._vectors, self._NUMBER, self.shape[0], self.shape[1])

    @property
    def data(self) -> Array:
        return self._vectors[0]

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.data.dtype

    @property
    def nnz(self) -> int:
        return self.data.size

    def transpose(self) -> Self:
        """In this matrix's own format."""
        out = object.__new__(type(self))
        out._vectors, out.shape = _core.sparse_transpose(*self._parts), self.shape[::-1]
        return out

    T = property(transpose)

    def tocsr(self) -> csr_array:
        return csr_array(self)

    def tocoo(self) -> coo_array:
        return coo_array(self)

    def toarray(self) -> Array:
        return _core.toarray(*self._parts)

    def __matmul__(self, x: Any) -> Array:
        if isinstance(x, _Matrix):
            return NotImplemented
        return _core.sparse_matmul(*self._parts, operand(x, self.data.device))

    dot = __matmul__

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.dtype} {self.shape}, with {self.nnz} entries>"


class csr_array(_Matrix):
    format, _NUMBER = "csr", 0

    @property
    def indices(self) -> Array:
        return self._vectors[1]

    @property
    def indptr(self) -> Array:
        return self._vectors[2]


class coo_array(_Matrix):
    format, _NUMBER = "coo", 1

    @property
    def row(self) -> Array:
        return self._vectors[1]

    @property
    def col(self) -> Array:
        return self._vectors[2]


csr_matrix, coo_matrix = csr_array, coo_array
