"""Products of matrices, tensors and vectors, and convolutions."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import _core
from ._arranging import diagonal
from ._creation import gather_operands
from ._dtypes import DTypeLike
from ._reductions import deliver

if TYPE_CHECKING:
    from ._array import Array

# In the order of stride_convolution.
_MODES = ("full", "same", "valid")


def matmul(x1: Any, x2: Any, /, out: Array | None = None) -> Array:
    a, b = gather_operands([x1, x2])
    return deliver(_core.matmul(a, b), None, out)


def tensordot(x1: Any, x2: Any, /, axes: int | Sequence[Any] = 2) -> Array:
    a, b = gather_operands([x1, x2])
    if isinstance(axes, Sequence):
        first, second = axes
        return _core.tensordot(a, b, first, second)
    count = operator.index(axes)
    return _core.tensordot(a, b, range(-count, 0), range(count))


def vecdot(x1: Any, x2: Any, /, *, axis: int = -1) -> Array:
    a, b = gather_operands([x1, x2])
    return _core.vecdot(a, b, axis)


def dot(a: Any, b: Any, out: Array | None = None) -> Array:
    x, y = gather_operands([a, b])
    if not x.ndim or not y.ndim:
        return deliver(x * y, None, out)
    return deliver(matmul(x, y) if y.ndim < 3 else tensordot(x, y, (-1, -2)), None, out)


def vdot(a: Any, b: Any, /) -> Array:
    return vecdot(*(x.reshape(-1) for x in gather_operands([a, b])))


def outer(a: Any, b: Any) -> Array:
    x, y = gather_operands([a, b])
    return _core.outer(x.reshape(-1), y.reshape(-1))


def cross(x1: Any, x2: Any, /, *, axis: int = -1) -> Array:
    a, b = gather_operands([x1, x2])
    return _core.cross(a, b, axis)


def trace(
    a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike = None
) -> Array:
    return diagonal(a, offset, axis1, axis2).sum(-1, dtype)


def _convolve(x: Array, kernel: Array, mode: str) -> Array:
    if mode not in _MODES:
        raise ValueError(f"the mode must be 'full', 'same' or 'valid', not {mode!r}")
    return _core.convolve(x, kernel, _MODES.index(mode))


def _vectors(a: Any, v: Any) -> list[Array]:
    given = gather_operands([a, v])
    if any(x.ndim > 1 for x in given):
        raise ValueError("both operands must be vectors; convolve2d takes matrices")
    return [x.reshape(x.size) for x in given]


def convolve(a: Any, v: Any, mode: str = "full") -> Array:
    longer, shorter = sorted(_vectors(a, v), key=len, reverse=True)
    return _convolve(longer, shorter, mode)


def correlate(a: Any, v: Any, mode: str = "valid") -> Array:
    x, kernel = _vectors(a, v)
    kernel = kernel.conj() if kernel.dtype.kind == "c" else kernel
    if x.size >= kernel.size:
        return _convolve(x, kernel[::-1], mode)
    return _convolve(kernel, x[::-1], mode)[::-1]


def convolve2d(in1: Any, in2: Any, mode: str = "full") -> Array:
    """As in scipy.signal, with zeros beyond the edges."""
    x, kernel = gather_operands([in1, in2])
    if x.ndim != 2:
        raise ValueError("both operands must be matrices")
    return _convolve(x, kernel, mode)
