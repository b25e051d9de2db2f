"""Linear algebra."""

from typing import Any

from numpy.linalg import LinAlgError

from . import _core
from ._array import Array
from ._creation import common_device, operand
from ._shapes import matrix_transpose

__all__ = ["LinAlgError", "matrix_transpose", "solve_tridiagonal"]


def solve_tridiagonal(a: Any, b: Any, c: Any, d: Any, /, axis: int = -1) -> Array:
    """Solves a[i] x[i-1] + b[i] x[i] + c[i] x[i+1] = d[i] along an axis, with partial pivoting.

    The shapes are equal. The first of a and the last of c are ignored.
    """
    device = common_device([a, b, c, d])
    a, b, c, d = (operand(x, device) for x in (a, b, c, d))
    return _core.solve_tridiagonal(a, b, c, d, axis)
