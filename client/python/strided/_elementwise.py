"""The element-wise functions, under the standard's names and NumPy's."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING, Any, Protocol, overload

import numpy as np

from . import _core
from ._creation import asarray, common_device, operand
from ._dtypes import DTypeLike

if TYPE_CHECKING:
    from ._array import Array


class Unary(Protocol):
    def __call__(
        self, x: Any, /, out: Array | None = None, *, dtype: DTypeLike = None
    ) -> Array: ...


class Binary(Protocol):
    def __call__(
        self, x1: Any, x2: Any, /, out: Array | None = None, *, dtype: DTypeLike = None
    ) -> Array: ...


def _apply(name: str, operands: list[Any], out: Array | None, dtype: DTypeLike = None) -> Array:
    """The general way. If no operand is on a device, the one that decides the type goes there."""
    device = common_device([*operands, out])
    numbers = [type(x) in (bool, int, float, complex) for x in operands]
    if dtype is None and all(numbers):
        dtype = np.result_type(*operands)
    operands = [
        x if number and dtype is None else asarray(operand(x, device), dtype)
        for x, number in zip(operands, numbers, strict=True)
    ]
    result = _core.elementwise[name](*operands)
    return result if out is None else _core.store(out, result)


def _named(function: Any, name: str) -> Any:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"NumPy's {name}, element by element."
    return function


def _unary(name: str) -> Unary:
    call = _core.elementwise[name]

    def function(x: Any, /, out: Array | None = None, *, dtype: DTypeLike = None) -> Array:
        if out is None and dtype is None and (result := call(x)) is not NotImplemented:
            return result
        return _apply(name, [x], out, dtype)

    named: Unary = _named(function, name)
    return named


def _binary(name: str) -> Binary:
    call = _core.elementwise[name]

    def function(
        x1: Any, x2: Any, /, out: Array | None = None, *, dtype: DTypeLike = None
    ) -> Array:
        if out is None and dtype is None and (result := call(x1, x2)) is not NotImplemented:
            return result
        return _apply(name, [x1, x2], out, dtype)

    named: Binary = _named(function, name)
    return named


@overload
def where(condition: Any, /) -> tuple[Array, ...]: ...
@overload
def where(condition: Any, x1: Any, x2: Any, /) -> Array: ...
def where(condition: Any, x1: Any = None, x2: Any = None, /) -> Array | tuple[Array, ...]:
    if x1 is None and x2 is None:
        return _core.nonzero(operand(condition))
    result = _core.elementwise["where"](condition, x1, x2)
    if result is not NotImplemented:
        return result
    return _apply("where", [operand(condition, common_device([x1, x2])), x1, x2], None)


def clip(x: Any, /, min: Any = None, max: Any = None, out: Array | None = None) -> Array:
    x = operand(x, common_device([min, max, out]))
    if min is not None and max is not None:
        return _apply("clip", [x, min, max], out)
    if x.dtype.kind in "iu":
        # A Python integer beyond the type is no bound at all.
        limits = np.iinfo(x.dtype)
        min = None if type(min) is int and min <= limits.min else min
        max = None if type(max) is int and max >= limits.max else max
    if min is None and max is None:
        return _apply("maximum", [x, x], out)
    return _apply("minimum", [x, max], out) if min is None else _apply("maximum", [x, min], out)


def real(x: Any, /) -> Array:
    """A complex array's part is a copy, so it is read-only: a write would be lost."""
    whole = operand(x)
    return _core.elementwise["real"](whole)._freeze() if whole.dtype.kind == "c" else whole


def imag(x: Any, /) -> Array:
    return _core.elementwise["imag"](operand(x))._freeze()


def round(x: Any, /, decimals: int = 0, out: Array | None = None) -> Array:
    x = operand(x)
    exact = x.dtype.kind in "iu"
    if not decimals or (exact and decimals > 0):
        return _apply("round", [x], out)
    scale = 10.0 ** builtins.abs(decimals)
    if x.dtype.kind == "c":
        result = round(x.real, decimals) + 1j * round(x.imag, decimals)
    else:
        result = round(x * scale) / scale if decimals > 0 else round(x / scale) * scale
    result = asarray(result, x.dtype)
    return result if out is None else _core.store(out, result)


def rint(x: Any, /, out: Array | None = None) -> Array:
    x = operand(x)
    return round(asarray(x, np.result_type(x.dtype, np.float16)), 0, out)


def isclose(
    a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Array:
    device = common_device([a, b])
    a, b = operand(a, device), operand(b, device) * 1.0
    close = (abs(a - b) <= atol + rtol * abs(b)) & isfinite(b) | equal(a, b)
    return close | isnan(a) & isnan(b) if equal_nan else close


abs = _unary("abs")
acos = _unary("acos")
acosh = _unary("acosh")
asin = _unary("asin")
asinh = _unary("asinh")
atan = _unary("atan")
atanh = _unary("atanh")
bitwise_invert = _unary("bitwise_invert")
ceil = _unary("ceil")
conj = _unary("conj")
cos = _unary("cos")
cosh = _unary("cosh")
exp = _unary("exp")
expm1 = _unary("expm1")
floor = _unary("floor")
isfinite = _unary("isfinite")
isinf = _unary("isinf")
isnan = _unary("isnan")
log = _unary("log")
log10 = _unary("log10")
log1p = _unary("log1p")
log2 = _unary("log2")
logical_not = _unary("logical_not")
negative = _unary("negative")
positive = _unary("positive")
reciprocal = _unary("reciprocal")
sign = _unary("sign")
signbit = _unary("signbit")
sin = _unary("sin")
sinh = _unary("sinh")
sqrt = _unary("sqrt")
square = _unary("square")
tan = _unary("tan")
tanh = _unary("tanh")
trunc = _unary("trunc")

add = _binary("add")
atan2 = _binary("atan2")
bitwise_and = _binary("bitwise_and")
bitwise_left_shift = _binary("bitwise_left_shift")
bitwise_or = _binary("bitwise_or")
bitwise_right_shift = _binary("bitwise_right_shift")
bitwise_xor = _binary("bitwise_xor")
copysign = _binary("copysign")
divide = _binary("divide")
equal = _binary("equal")
floor_divide = _binary("floor_divide")
greater = _binary("greater")
greater_equal = _binary("greater_equal")
hypot = _binary("hypot")
less = _binary("less")
less_equal = _binary("less_equal")
logaddexp = _binary("logaddexp")
logical_and = _binary("logical_and")
logical_or = _binary("logical_or")
logical_xor = _binary("logical_xor")
maximum = _binary("maximum")
minimum = _binary("minimum")
multiply = _binary("multiply")
nextafter = _binary("nextafter")
not_equal = _binary("not_equal")
pow = _binary("pow")
remainder = _binary("remainder")
subtract = _binary("subtract")

absolute = abs
arccos = acos
arccosh = acosh
arcsin = asin
arcsinh = asinh
arctan = atan
arctan2 = atan2
arctanh = atanh
conjugate = conj
invert = bitwise_invert
bitwise_not = bitwise_invert
left_shift = bitwise_left_shift
right_shift = bitwise_right_shift
mod = remainder
power = pow
true_divide = divide
around = round
