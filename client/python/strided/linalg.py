"""Linear algebra, on the last two axes. A matrix that is unfit raises when a result is read."""

from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError

from . import _arranging, _core, _products
from ._array import Array
from ._creation import gather_operands, operand
from ._dtypes import DTypeLike
from ._products import cross, matmul, tensordot, vecdot
from ._shapes import Axes, expand_dims, matrix_transpose, moveaxis

# fmt: off
__all__ = [
    "LinAlgError", "cholesky", "cross", "det", "diagonal", "eig", "eigh", "eigvals", "eigvalsh",
    "inv", "matmul", "matrix_norm", "matrix_power", "matrix_rank", "matrix_transpose", "norm",
    "outer", "pinv", "qr", "slogdet", "solve", "solve_tridiagonal", "svd", "svdvals", "tensordot",
    "trace", "vecdot", "vector_norm",
]
# fmt: on

# As STRIDE_FROBENIUS and STRIDE_NUCLEAR.
_NAMED_ORDERS: dict[Any, float] = {None: 0, "fro": 0, "nuc": 0.5}


class EigResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def solve(x1: Any, x2: Any, /) -> Array:
    a, b = gather_operands([x1, x2])
    return _core.solve(a, b)


def solve_tridiagonal(a: Any, b: Any, c: Any, d: Any, /, axis: int = -1) -> Array:
    """Solves a[i] x[i-1] + b[i] x[i] + c[i] x[i+1] = d[i] along an axis, with partial pivoting.

    The shapes are equal. The first of a and the last of c are ignored.
    """
    a, b, c, d = gather_operands([a, b, c, d])
    return _core.solve_tridiagonal(a, b, c, d, axis)


def inv(x: Any, /) -> Array:
    return _core.inv(operand(x))


def det(x: Any, /) -> Array:
    return _core.det(operand(x))


def slogdet(x: Any, /) -> SlogdetResult:
    return SlogdetResult(*_core.slogdet(operand(x)))


def cholesky(x: Any, /, *, upper: bool = False) -> Array:
    return _core.cholesky(operand(x), upper)


def qr(x: Any, /, mode: str = "reduced") -> Any:
    if mode not in ("reduced", "complete", "r"):
        raise ValueError(f"the mode must be 'reduced', 'complete' or 'r', not {mode!r}")
    factors = QRResult(*_core.qr(operand(x), mode == "complete"))
    return factors.R if mode == "r" else factors


def _lower(x: Any, triangle: str) -> Array:
    if triangle.upper() not in ("L", "U"):
        raise ValueError(f"UPLO must be 'L' or 'U', not {triangle!r}")
    return operand(x) if triangle.upper() == "L" else operand(x).mT.conj()


def eigh(x: Any, /, UPLO: str = "L") -> EigResult:
    return EigResult(*_core.eigh(_lower(x, UPLO)))


def eigvalsh(x: Any, /, UPLO: str = "L") -> Array:
    return _core.eigvalsh(_lower(x, UPLO))


def eig(x: Any, /) -> EigResult:
    """The results are complex, even where they could be real."""
    return EigResult(*_core.eig(operand(x)))


def eigvals(x: Any, /) -> Array:
    return _core.eigvals(operand(x))


def svd(x: Any, /, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    return SVDResult(*_core.svd(operand(x), full_matrices)) if compute_uv else svdvals(x)


def svdvals(x: Any, /) -> Array:
    return _core.svdvals(operand(x))


def pinv(x: Any, /, rcond: Any = None, *, rtol: Any = None) -> Array:
    return _core.pinv(operand(x), next(t for t in (rcond, rtol, -1) if t is not None))


def matrix_rank(x: Any, /, tol: Any = None, *, rtol: Any = None) -> Array:
    whole = operand(x)
    if whole.ndim < 2:
        return whole.any().astype(np.intp)
    if tol is not None:
        return (svdvals(whole) > operand(tol, whole.device)[..., None]).sum(-1)
    return _core.matrix_rank(whole, -1 if rtol is None else rtol)


def matrix_power(x: Any, n: int, /) -> Array:
    return _core.matrix_power(operand(x), n)


def matrix_norm(x: Any, /, *, keepdims: bool = False, ord: float | str | None = "fro") -> Array:
    if ord not in (*_NAMED_ORDERS, 1, -1, 2, -2, np.inf, -np.inf):
        raise ValueError(f"a matrix has no norm of order {ord!r}")
    return _core.matrix_norm(operand(x), _NAMED_ORDERS.get(ord, ord), keepdims)  # type: ignore[arg-type]


def vector_norm(x: Any, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2) -> Array:
    return _core.vector_norm(operand(x), ord, axis, keepdims)


def norm(x: Any, ord: Any = None, axis: Axes = None, keepdims: bool = False) -> Array:
    whole = operand(x)
    axes = np.atleast_1d(range(whole.ndim) if axis is None else axis).tolist()
    if ord is None or len(axes) == 1:
        return vector_norm(whole, axis=axis, keepdims=keepdims, ord=2 if ord is None else ord)
    if len(axes) != 2:
        raise ValueError("a norm of this order is over one axis or two")
    result = matrix_norm(moveaxis(whole, axes, (-2, -1)), ord=ord)
    return expand_dims(result, axes) if keepdims else result


def diagonal(x: Any, /, *, offset: int = 0) -> Array:
    return _arranging.diagonal(x, offset, -2, -1)


def trace(x: Any, /, *, offset: int = 0, dtype: DTypeLike = None) -> Array:
    return _products.trace(x, offset, -2, -1, dtype)


def outer(x1: Any, x2: Any, /) -> Array:
    a, b = gather_operands([x1, x2])
    return _core.outer(a, b)
