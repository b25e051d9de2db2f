"""The array. Its operators and indexing are in C."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy as np
import numpy.typing as npt

from . import (
    _arranging,
    _core,
    _dispatch,
    _elementwise,
    _indexing,
    _products,
    _reductions,
    _shapes,
    _sorting,
)
from ._creation import asarray, asnumpy, coerce
from ._devices import DeviceLike
from ._dtypes import DTYPES, DTypeLike
from ._errors import make_error
from ._indexing import get_item, set_item

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


def _one_or_many(given: tuple[Any, ...]) -> Any:
    """x.reshape(2, 3) is x.reshape((2, 3))."""
    return given[0] if len(given) == 1 else given


class Array(_core.Array):
    """A view of memory on a device. It is freed when the last view of it goes."""

    __slots__ = ("__weakref__",)
    __module__ = "strided"

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def T(self) -> Array:
        return _shapes.permute_dims(self)

    @property
    def mT(self) -> Array:
        return _core.matrix_transpose(self)

    @property
    def real(self) -> Array:
        return _elementwise.real(self)

    @property
    def imag(self) -> Array:
        return _elementwise.imag(self)

    sum = _reductions.sum
    prod = _reductions.prod
    min = _reductions.min
    max = _reductions.max
    mean = _reductions.mean
    var = _reductions.var
    std = _reductions.std
    any = _reductions.any
    all = _reductions.all
    argmin = _reductions.argmin
    argmax = _reductions.argmax
    cumsum = _reductions.cumsum
    cumprod = _reductions.cumprod
    clip = _elementwise.clip
    round = _elementwise.round
    ravel = _shapes.ravel
    squeeze = _shapes.squeeze
    swapaxes = _shapes.swapaxes
    take = _indexing.take
    put = _indexing.put
    nonzero = _indexing.nonzero
    argsort = _sorting.argsort
    searchsorted = _sorting.searchsorted
    repeat = _arranging.repeat
    diagonal = _arranging.diagonal
    trace = _products.trace
    dot = _products.dot

    def sort(self, axis: int = -1, kind: str | None = None, *, stable: bool | None = True) -> None:
        self[...] = _core.sort(self, axis, False)

    def _other(self, other: Any) -> Any:
        return other if isinstance(other, _core.Array) else coerce(other, self.device)

    def __matmul__(self, other: Any) -> Array:
        right = self._other(other)
        return NotImplemented if right is NotImplemented else _core.matmul(self, right)

    def __rmatmul__(self, other: Any) -> Array:
        left = self._other(other)
        return NotImplemented if left is NotImplemented else _core.matmul(left, self)

    def __imatmul__(self, other: Any) -> Array:
        product = self @ other
        if product.shape != self.shape:
            raise ValueError(f"a product of shape {product.shape} cannot replace {self.shape}")
        return _core.store(self, product)

    def conj(self) -> Array:
        return _elementwise.conj(self)

    conjugate = conj

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> Array:
        return _shapes.astype(self, dtype, copy=copy)

    def reshape(self, *shape: Any, order: str = "C", copy: bool | None = None) -> Array:
        return _shapes.reshape(self, _one_or_many(shape), order, copy=copy)

    def transpose(self, *axes: Any) -> Array:
        return _shapes.permute_dims(self, _one_or_many(axes) if axes else None)

    def copy(self, order: str = "C") -> Array:
        return _shapes.copy(self, order)

    def flatten(self, order: str = "C") -> Array:
        return self.copy(order).ravel(order)

    def fill(self, value: Any) -> None:
        self[...] = value

    def to_device(self, device: DeviceLike, /, *, stream: Any = None) -> Array:
        """Through the host."""
        if stream is not None:
            raise ValueError("strided has no streams")
        return asarray(self, device=device)

    def item(self, *index: Any) -> Any:
        if index:
            key = _one_or_many(index)
            return (self if isinstance(key, tuple) else self.reshape(-1))[key].item()
        if self.size != 1:
            raise ValueError("can only convert an array of size 1 to a Python scalar")
        return asnumpy(self).item()

    def tolist(self) -> Any:
        return asnumpy(self).tolist()

    def _scalar(self) -> Any:
        if self.ndim:
            raise TypeError("only 0-dimensional arrays can be converted to Python scalars")
        return self.item()

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError("the truth value of an array without exactly one element is ambiguous")
        return bool(self.item())

    def __int__(self) -> int:
        return int(self._scalar())

    def __float__(self) -> float:
        return float(self._scalar())

    def __complex__(self) -> complex:
        return complex(self._scalar())

    def __index__(self) -> int:
        if self.dtype.kind not in "iu":
            raise TypeError("only integer scalar arrays can be converted to a scalar index")
        return operator.index(self._scalar())

    def __round__(self, ndigits: int | None = None) -> Any:
        return round(self._scalar()) if ndigits is None else _elementwise.round(self, ndigits)

    def __divmod__(self, other: Any) -> tuple[Array, Array]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Array, Array]:
        return other // self, other % self

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("len() of unsized object")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return (self[i] for i in range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return bool(_elementwise.equal(self, value).any())

    def _shown(self) -> npt.NDArray[Any]:
        """On the host. Of a long array only the ends are read, which are all that NumPy prints."""
        options = np.get_printoptions()
        edge, ends = options["edgeitems"], self
        if self.size <= options["threshold"]:
            return asnumpy(self)
        for axis, length in enumerate(self.shape):
            if length > 2 * edge + 1:
                turned = ends.swapaxes(0, axis)
                ends = _shapes.concat([turned[: edge + 1], turned[length - edge :]]).swapaxes(
                    0, axis
                )
        return asnumpy(ends)

    def _text(self, show: Callable[[npt.NDArray[Any]], str]) -> str:
        shown = self._shown()
        with np.printoptions(threshold=0) if shown.shape != self.shape else np.printoptions():
            return show(shown).replace(f"shape={shown.shape}", f"shape={self.shape}")

    def __repr__(self) -> str:
        return self._text(repr).replace("array(", "Array(", 1)

    def __str__(self) -> str:
        return self._text(str)

    def __format__(self, spec: str) -> str:
        return format(self._scalar(), spec) if spec else str(self)

    def __copy__(self) -> Array:
        return self.copy("K")

    def __deepcopy__(self, memo: Any) -> Array:
        return self.copy("K")

    def __reduce__(self) -> tuple[Any, ...]:
        return asarray, (asnumpy(self),)

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> npt.NDArray[Any]:
        if copy is False:
            raise ValueError("an array on a device cannot reach the host without a copy")
        return np.asarray(asnumpy(self), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **kwargs: Any) -> Any:
        return _dispatch.ufunc(ufunc, method, inputs, kwargs)

    def __array_function__(self, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return _dispatch.function(func, types, args, kwargs)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version not in (None, *API_VERSIONS):
            raise ValueError(f"strided has no version {api_version!r} of the array API standard")
        return sys.modules[__package__ or ""]

    def __dlpack__(
        self,
        /,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """A copy on the host."""
        if copy is False:
            raise BufferError("an array on a device cannot be exported without a copy")
        return asnumpy(self).__dlpack__(stream=stream, max_version=max_version, dl_device=dl_device)

    def __dlpack_device__(self) -> tuple[int, int]:
        return np.empty(0).__dlpack_device__()


_core.configure(Array, DTYPES, make_error, coerce, get_item, set_item)
