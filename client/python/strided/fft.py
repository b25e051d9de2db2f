"""Fourier transforms."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from . import _core
from ._array import Array
from ._creation import operand
from ._devices import DeviceLike, resolve
from ._dtypes import DTypeLike, number_of
from ._shapes import Axes

# fmt: off
__all__ = [
    "fft", "fft2", "fftfreq", "fftn", "fftshift", "hfft", "ifft", "ifft2", "ifftn", "ifftshift",
    "ihfft", "irfft", "irfft2", "irfftn", "rfft", "rfft2", "rfftfreq", "rfftn",
]
# fmt: on

# As stride_norm numbers them.
_NORMS = {None: 0, "backward": 0, "ortho": 1, "forward": 2}
_List = Sequence[int] | None


class _OverOne(Protocol):
    def __call__(
        self, x: Any, /, n: int | None = None, axis: int = -1, norm: str | None = "backward"
    ) -> Array: ...


class _OverMany(Protocol):
    def __call__(
        self, x: Any, /, s: _List = None, axes: _List = ..., norm: str | None = "backward"
    ) -> Array: ...


def _norm(norm: str | None) -> int:
    if norm not in _NORMS:
        raise ValueError(f"the norm must be 'backward', 'ortho' or 'forward', not {norm!r}")
    return _NORMS[norm]


def _named(function: Callable[..., Array], name: str) -> Callable[..., Array]:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"NumPy's {name}."
    return function


def _over_one(name: str) -> _OverOne:
    call: Callable[..., Array] = getattr(_core, name)

    def function(
        x: Any, /, n: int | None = None, axis: int = -1, norm: str | None = "backward"
    ) -> Array:
        if n is not None and n < 1:
            raise ValueError(f"a transform cannot have {n} points")
        return call(operand(x), -1 if n is None else n, axis, _norm(norm))

    return _named(function, name)


def _over_many(name: str, usual: _List = None) -> _OverMany:
    call: Callable[..., Array] = getattr(_core, name[:-1] + "n")

    def function(
        x: Any, /, s: _List = None, axes: _List = usual, norm: str | None = "backward"
    ) -> Array:
        whole = operand(x)
        if s is not None and -1 in s:
            given = zip(s, range(-len(s), 0) if axes is None else axes, strict=True)
            s = [whole.shape[axis] if n == -1 else n for n, axis in given]
        return call(whole, s, axes, _norm(norm))

    return _named(function, name)


fft, ifft, rfft, irfft = map(_over_one, ("fft", "ifft", "rfft", "irfft"))
hfft, ihfft = map(_over_one, ("hfft", "ihfft"))
fftn, ifftn, rfftn, irfftn = map(_over_many, ("fftn", "ifftn", "rfftn", "irfftn"))
fft2, ifft2, rfft2, irfft2 = (
    _over_many(name, (-2, -1)) for name in ("fft2", "ifft2", "rfft2", "irfft2")
)


def fftfreq(
    n: int, /, d: float = 1.0, *, dtype: DTypeLike = None, device: DeviceLike = None
) -> Array:
    return _core.fftfreq(resolve(device), number_of(dtype), n, d)


def rfftfreq(
    n: int, /, d: float = 1.0, *, dtype: DTypeLike = None, device: DeviceLike = None
) -> Array:
    return _core.rfftfreq(resolve(device), number_of(dtype), n, d)


def fftshift(x: Any, /, axes: Axes = None) -> Array:
    return _core.fftshift(operand(x), axes)


def ifftshift(x: Any, /, axes: Axes = None) -> Array:
    return _core.ifftshift(operand(x), axes)
