"""Random numbers from Philox. A seed gives other numbers than it does in NumPy."""

from __future__ import annotations

import math
import operator
import os
import secrets
from typing import Any

import numpy as np

from . import _core
from ._array import Array
from ._creation import Shape, arange, operand
from ._devices import DeviceLike, resolve
from ._dtypes import DTypeLike, number_of
from ._elementwise import add, log1p, multiply
from ._indexing import take
from ._shapes import ndim, shape
from ._sorting import argsort, searchsorted

# fmt: off
__all__ = [
    "Generator", "choice", "default_rng", "exponential", "normal", "permutation", "rand", "randint",
    "randn", "random", "seed", "shuffle", "standard_normal", "uniform",
]
# fmt: on

Size = Shape | None


def _size(size: Size, *parameters: Any) -> Shape:
    shapes = [shape(parameter) for parameter in parameters]
    if size is None:
        return np.broadcast_shapes(*shapes)
    if np.broadcast_shapes(size, *shapes) != np.broadcast_shapes(size):
        raise ValueError(f"the parameters do not broadcast to the size {size}")
    return size


def _check_scale(scale: Any) -> None:
    if isinstance(scale, (int, float)) and scale < 0:
        raise ValueError("the scale is negative")


class Generator:
    """A stream of numbers, named by a seed from 0 to 2**64 - 1. None takes one from the system."""

    def __init__(self, seed: int | None = None, *, device: DeviceLike = None) -> None:
        self._state = np.zeros(2, np.uint64)  # a stride_generator
        self._device = device
        self.seed(seed)

    def seed(self, seed: int | None = None) -> None:
        number = secrets.randbits(64) if seed is None else operator.index(seed)
        if not 0 <= number < 2**64:
            raise ValueError("the seed must be from 0 to 2**64 - 1")
        self._state[:] = np.array([number, 0], np.uint64)

    def random(self, size: Size = None, dtype: DTypeLike = None) -> Array:
        device = resolve(self._device)
        return _core.random_uniform(device, self._state, number_of(dtype), _size(size))

    def standard_normal(self, size: Size = None, dtype: DTypeLike = None) -> Array:
        device = resolve(self._device)
        return _core.random_normal(device, self._state, number_of(dtype), _size(size))

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: Size = None,
        dtype: DTypeLike = np.int64,
        endpoint: bool = False,
    ) -> Array:
        first, last = map(operator.index, (0, low) if high is None else (low, high))
        device = resolve(self._device)
        return _core.random_integers(
            device, self._state, number_of(dtype), _size(size), first, last - (not endpoint)
        )

    def uniform(
        self, low: Any = 0.0, high: Any = 1.0, size: Size = None, dtype: DTypeLike = None
    ) -> Array:
        fractions = self.random(_size(size, low, high), dtype)
        low, high = (np.asarray(x) if isinstance(x, (list, tuple)) else x for x in (low, high))
        return add(fractions * (high - low), low)

    def normal(
        self, loc: Any = 0.0, scale: Any = 1.0, size: Size = None, dtype: DTypeLike = None
    ) -> Array:
        _check_scale(scale)
        return add(self.standard_normal(_size(size, loc, scale), dtype) * scale, loc)

    def exponential(self, scale: Any = 1.0, size: Size = None, dtype: DTypeLike = None) -> Array:
        _check_scale(scale)
        return multiply(-log1p(-self.random(_size(size, scale), dtype)), scale)

    def _population(self, x: Any) -> Array:
        if ndim(x):
            return operand(x, self._device)
        return arange(operator.index(x), device=self._device)

    def permutation(self, x: Any, axis: int = 0) -> Array:
        values = self._population(x)
        keys = self.integers(0, 2**64, len(values.swapaxes(0, axis)), np.uint64)
        return take(values, argsort(keys), axis)

    def shuffle(self, x: Array, axis: int = 0) -> None:
        x[...] = self.permutation(x, axis)

    def choice(self, a: Any, size: Size = None, replace: bool = True, p: Any = None) -> Array:
        length = len(a) if ndim(a) else operator.index(a)
        wanted = np.broadcast_shapes(_size(size))
        if not replace and math.prod(wanted) > length:
            raise ValueError("cannot take more than there are without replacement")
        if p is not None:
            chosen = self._weighted(operand(p, self._device), length, wanted, replace)
        elif replace:
            chosen = self.integers(length, size=wanted)
        else:
            chosen = self.permutation(length)[: math.prod(wanted)].reshape(wanted)
        return take(self._population(a), chosen, 0) if ndim(a) else chosen

    def _weighted(self, p: Array, length: int, wanted: tuple[int, ...], replace: bool) -> Array:
        slack = np.finfo(np.promote_types(p.dtype, np.float16)).eps ** 0.5
        ends = p.astype(np.float64).cumsum()
        if p.shape != (length,) or not ((p >= 0).all() & (abs(ends[-1] - 1) <= slack)):
            raise ValueError("p must have a probability for each choice, and sum to 1")
        if replace:
            return searchsorted(ends / ends[-1], self.random(wanted), "right")
        if int((p > 0).sum()) < math.prod(wanted):
            raise ValueError("too few choices have a probability above 0")
        # The first to arrive, if each arrives at a rate of its probability.
        return argsort(self.exponential(size=length) / p)[: math.prod(wanted)].reshape(wanted)


def default_rng(seed: int | Generator | None = None, *, device: DeviceLike = None) -> Generator:
    return seed if isinstance(seed, Generator) else Generator(seed, device=device)


_shared = Generator()
os.register_at_fork(after_in_child=_shared.seed)
seed, random, standard_normal = _shared.seed, _shared.random, _shared.standard_normal
randint, uniform, normal = _shared.integers, _shared.uniform, _shared.normal
exponential, choice = _shared.exponential, _shared.choice
permutation, shuffle = _shared.permutation, _shared.shuffle


def rand(*shape: int) -> Array:
    return random(shape)


def randn(*shape: int) -> Array:
    return standard_normal(shape)
