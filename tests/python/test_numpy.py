"""The same code on strided and on NumPy gives the same result, or the same kind of exception."""

import operator
import warnings

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import strided as xp

DTYPES = st.sampled_from(
    ["bool", "int8", "uint8", "int32", "int64", "uint64", "float32", "float64"]
)
SHAPES = hnp.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=4)
NUMBERS = st.sampled_from(
    [True, 0, 3, -2, 300, 2**63, 2**70, 0.5, np.float32(2), np.float64(3), np.int8(5)]
)
OPERATORS = "add sub mul truediv floordiv mod and or xor".split()
ERRORS = (
    np.exceptions.AxisError,
    np.linalg.LinAlgError,
    OverflowError,
    IndexError,
    TypeError,
    ValueError,
)


@st.composite
def arrays(draw, shape=SHAPES):
    shape = draw(shape)
    values = np.random.default_rng(draw(st.integers(0, 9))).integers(-9, 9, shape)
    return np.asarray(values).astype(draw(DTYPES))


def outcome(function, module, hosts):
    try:
        with warnings.catch_warnings(action="ignore"):
            result = function(module, *(module.array(host) for host in hosts))
        several = isinstance(result, (list, tuple))
        return [np.asarray(part) for part in result] if several else np.asarray(result)
    except ERRORS as error:
        return next(kind for kind in ERRORS if isinstance(error, kind))


def expect_same(got, want, rtol):
    if isinstance(want, type) or isinstance(got, type):
        assert got is want
    elif isinstance(want, list):
        for ours, theirs in zip(got, want, strict=True):
            expect_same(ours, theirs, rtol)
    elif rtol and want.dtype.kind in "fc":
        np.testing.assert_allclose(got, want, rtol=rtol, atol=rtol, strict=True)
    else:
        np.testing.assert_array_equal(got, want, strict=True)


def agree(function, *hosts, rtol=0):
    expect_same(outcome(function, xp, hosts), outcome(function, np, hosts), rtol)


@given(arrays(), arrays(), st.sampled_from([*OPERATORS, "lt", "eq"]))
def test_operators_broadcast_and_promote(a, b, name):
    apply = getattr(operator, f"__{name}__")
    # Where both the types and the shapes are wrong, either error will do.
    assume(not isinstance(outcome(lambda m: apply(a.ravel()[:0], b.ravel()[:0]), np, []), type))
    agree(lambda m, x, y: apply(x, y), a, b)
    agree(lambda m, x: apply(x, b), a)
    agree(lambda m, y: apply(a, y), b)


@given(arrays(), NUMBERS, st.sampled_from([*OPERATORS, "lt", "ge", "ne"]))
def test_python_numbers_are_weak_and_numpy_scalars_are_not(a, number, name):
    apply = getattr(operator, f"__{name}__")
    assume(a.dtype != bool or number < 2**63)
    agree(lambda m, x: apply(x, number), a)
    agree(lambda m, x: apply(number, x), a)


@given(st.data(), arrays(), st.sampled_from(OPERATORS))
def test_in_place_operators_write_through_views(data, a, name):
    key = data.draw(hnp.basic_indices(a.shape, allow_newaxis=True))
    value = data.draw(arrays(st.just(a[key].shape[1:])) | st.sampled_from([2, 0.5, True]))

    def run(m, x):
        x[key] = getattr(operator, f"__i{name}__")(x[key], value)
        return x

    assume(a[key].ndim)
    agree(run, a)


@given(st.data(), arrays())
def test_indexing_reads_and_writes(data, a):
    keys = hnp.basic_indices(a.shape, allow_newaxis=True) | st.sampled_from(
        [9, (0,) * 4, (..., ...), np.int8(-1)]
    )
    first, second = data.draw(keys), data.draw(keys)

    def assign(m, x):
        x[first] = x[second]
        return x

    agree(lambda m, x: x[first][second] if x[first].ndim else x[first], a)
    assume(not isinstance(target := outcome(lambda m: a[first], np, []), type) and target.ndim)
    agree(assign, a)


@given(
    arrays(),
    st.sampled_from("sum prod min max mean var std any all argmin argmax".split()),
    st.sampled_from([None, 0, -1, 2, 5]),
    st.booleans(),
)
def test_reductions(a, name, axis, keepdims):
    assume(a.ndim and not (name == "prod" and a.dtype.kind == "f"))
    agree(lambda m, x: getattr(x, name)(axis, keepdims=keepdims), a, rtol=1e-5)
    agree(lambda m, x: getattr(np, name)(x, axis=axis, keepdims=keepdims), a, rtol=1e-5)


CALLS = [
    "m.reshape(x, (3, -1))",
    "x.reshape(4, 6, order='F')",
    "x.reshape(5, 5)",
    "m.reshape(x.T, -1, copy=False)",
    "x.T.flatten()",
    "x.ravel('F')",
    "x.transpose(1, 0, 2).mT",
    "m.moveaxis(x, (0, 1), (-1, 0))",
    "x.swapaxes(0, -1)",
    "x.swapaxes(0, 3)",
    "m.flip(x, (0, 2))",
    "m.expand_dims(x, (0, -1)).squeeze(0)",
    "m.squeeze(x, 1)",
    "m.broadcast_to(x[0], (2, 3, 4))",
    "m.broadcast_arrays(x, x[0, 0])[1]",
    "m.roll(x, (1, -2), (0, 2))",
    "m.roll(x, 5)",
    "m.concatenate([x, x * 0.5], axis=None)",
    "np.concatenate([x, np.ones((1, 3, 4))])",
    "np.stack([x, -x], -1)",
    "m.unstack(x, axis=1)[2]",
    "np.lib.stride_tricks.sliding_window_view(x, (2, 3), (1, 2))",
    "m.array([[x[0, 0, 1], 2.5], x[1, 1, :2]])",
    "m.asarray(np.asfortranarray(np.asarray(x)).astype('>f4')).astype('f4')",
    "x.astype(m.uint8)",
    "x.astype(bool)",
    "m.zeros((2, 0), int)",
    "m.zeros(-1)",
    "m.ones_like(x, float)",
    "np.zeros_like(x, shape=(2,))",
    "m.full((2, 4), x[0, 0])",
    "m.full(3, True)",
    "m.arange(2, 11, 3)",
    "m.arange(0.0, 1, 0.3, np.float32)",
    "m.linspace(0, 1, 4, False)",
    "m.eye(3, 4, 1, int)",
    "m.where(x > 5, x, 0.5)",
    "m.where(x > 5, 1, 2.0)",
    "m.maximum(2, 3.5)",
    "m.add([1, 2], 3)",
    "m.add(x, 1, dtype='f4')",
    "m.multiply(x, 2, x)",
    "np.negative(x, out=x)",
    "m.divide(x, 2, out=x)",
    "m.add(x[None], 1, out=x)",
    "x.clip(3, 7.5)",
    "np.clip(x, None, 5)",
    "m.clip(x.astype('i1'), -500, None)",
    "m.round(x / 7, 2)",
    "x.round(-1)",
    "np.rint(x / 4)",
    "np.rint(x)",
    "np.power(x, 2)",
    "(x * 1j + 2).conj().imag",
    "divmod(x, 5)[1]",
    "-(x > 1)",
    "x + 'text'",
    "x.sum((0, 2), 'i1')",
    "x.sum(0, out=m.zeros((3, 4)))",
    "x.var(ddof=1)",
    "m.count_nonzero(x, axis=1)",
    "x.cumsum()",
    "x.cumsum(1, 'i2')",
    "m.cumulative_sum(x, axis=2, include_initial=True)",
    "np.maximum.accumulate(x[:, ::-1], axis=1)",
    "np.add.reduce(x)",
    "m.isclose(x, x + 1e-7)",
    "np.allclose(x, 1)",
    "m.array_equal(x, np.asarray(x))",
    "m.result_type(x, m.float32) == m.float64",
    "[len(x), x.nbytes, *x.T.strides, x.item(5), x.item(1, 2, 3), 7 in x]",
    "[int(row.sum()) for row in x]",
    "bool(x)",
    "f'{x[1, 2, 3] / 7:.2f}'",
    "list(range(x[0, 0, 2]))",
]


@pytest.mark.parametrize("code", CALLS)
def test_calls(code):
    agree(
        lambda m, x: eval(code, {"m": m, "x": x, "np": np}),
        np.arange(24, dtype="i4").reshape(2, 3, 4),
        rtol=1e-12,
    )


PROGRAMS = {
    "an element is a copy": "t = x[0]; x[0] = x[1]; x[1] = t",
    "a scalar is rebound": "s = x.sum(); t = s; s += 0.5; x = m.array([s, t])",
    "an array of rank 0 is not": "s = m.zeros(()); t = s; s += 2; x = t",
    "an ellipsis gives a view": "x[2, ...][...] = 9",
    "a copy is in C order": "x = x.reshape(2, 3).T.copy(); x.reshape(-1)[1] = 9",
    "ravel copies a stepped view": "x[::2].ravel()[0] = 9; x[1:].ravel()[0] = 8",
    "a mask takes a number": "x[x > 2] = 1.7; x.reshape(2, 3)[np.array([True, False])] = 4",
    "a refusal harms nothing": "try: x[:] = [1, 2]\nexcept ValueError: pass",
    "nor does an overflow": "try: x[0] = 2**40\nexcept OverflowError: pass",
    "a broadcast is read-only": "m.broadcast_to(x, (1, 6))[0, 0] = 1",
    "overlap is safe": "x[1:] += x[:-1]",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_programs(name):
    def run(m, x):
        names = {"m": m, "x": x, "np": np}
        exec(PROGRAMS[name], names)
        return names["x"]

    agree(run, np.arange(6, dtype="i4"))


@pytest.mark.parametrize("shape", [(), (0, 2), (5,), (2000,), (40, 3, 50)])
def test_text_is_numpys_and_reads_only_what_it_shows(shape):
    host = np.arange(np.prod(shape), dtype="f4").reshape(shape)
    x = xp.asarray(host)
    before = x.device.counters()["bytes_read"]
    assert repr(x) == repr(host).replace("array", "Array")
    assert str(x) == str(host)
    assert x.device.counters()["bytes_read"] - before < 2000
