"""Indexing, sorting, products, transforms and linear algebra agree with NumPy, on any view."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from test_numpy import agree, outcome

import strided as xp

SHAPES = hnp.array_shapes(min_dims=1, max_dims=4, min_side=1, max_side=4)
VIEWS = [
    lambda x: x,
    lambda x: x[..., ::-1].copy()[..., ::-1],
    lambda x: x.T.copy().T,
    lambda x: x.repeat(2, -1)[..., 1::2],
]


def numbers(shape, dtype=float, seed=0):
    draw = np.random.default_rng(seed).integers
    values = draw(-9, 9, shape) + (1j * draw(-9, 9, shape) if np.dtype(dtype).kind == "c" else 0)
    return np.asarray(values).astype(dtype)


@st.composite
def keys(draw, shape):
    """Any mixture of NumPy's kinds of index, which may not suit the shape."""
    key, axis = [], 0
    random = np.random.default_rng(draw(st.integers(0, 99)))
    for kind in draw(st.lists(st.sampled_from("aaammsinet"), min_size=1, max_size=4)):
        length = shape[min(axis, len(shape) - 1)]
        if kind == "a":
            size = draw(st.sampled_from([(), (1,), (3,), (3,), (2, 1), (2, 3)]))
            key.append(np.asarray(random.integers(-length, length, size)))
        elif kind == "m":
            key.append(
                np.asarray(random.random(shape[axis : axis + draw(st.integers(1, 2))]) < 0.6)
            )
            axis += key[-1].ndim - 1
        else:
            others = {"s": draw(st.slices(length)), "i": -1, "n": None, "e": ..., "t": True}
            key.append(others[kind])
        axis += kind not in "net"
    return tuple(key)


@given(st.data(), SHAPES, st.sampled_from(VIEWS), st.sampled_from(["get", "set", "fill", "add"]))
def test_keys_with_arrays(data, shape, view, use):
    host, key = numbers(shape), data.draw(keys(shape))
    selected = outcome(lambda m, x: x[key], np, [host])
    # NumPy does not always look at the indices of an empty result.
    assume(isinstance(selected, type) or selected.size)
    values = numbers(() if isinstance(selected, type) else selected.shape, seed=1)

    def run(m, x, v):
        x = view(x)
        if use == "get":
            return x[key] * 2
        if use == "add":
            m.add.at(x, key, v)
        else:
            x[key] = v if use == "set" else 7
        return x

    agree(run, host, values)
    # A bad index that nothing has read.
    outcome(lambda m: m.sync(), xp, [])


STEPS = [
    "x = y[i]",
    "x = y[i] * 2 + z",
    "x = (y + z)[j[i]][::-1]",
    "x = m.roll(y[i], 1, 0) - y[j]",
    "x = z - y[:, j].sum(0)",
    "x = y[i[:, None], j]",
    "x[...] = y[i]",
    "x[1:] += y[i][:-1]",
    "x[i] = y",
    "x[:, j[:3]] = y[:3].T",
    "x[y > z] = 5",
    "m.add.at(x, (i, j), y[0])",
    "x = m.sort(y, 0)",
    "i = (y[0] + j) % 5 - 2",
    "j[...] = i[j]",
    "i[1:] = j[:-1]",
]


@pytest.mark.parametrize("seed", range(4))
def test_gathers_and_scatters_keep_program_order(seed):
    """Each program runs three times, so that it takes a kept plan."""
    random = np.random.default_rng(seed)
    for _ in range(60):
        lines = [
            step.translate(str.maketrans("xyz", "".join(random.choice(list("ABC"), 3))))
            for step in random.choice(STEPS, 6)
        ]

        def run(m, *arrays, lines=lines):
            names = dict(zip("ABCij", arrays, strict=True), m=m)
            exec("\n".join(lines), names)
            return [names[name] for name in "ABCij"]

        for data in range(3):
            indices = np.random.default_rng(data).integers(-5, 5, (2, 5))
            agree(run, *numbers((3, 5, 5), int, data), *indices)


# a is (4, 6), s is (3, 5, 5), z is that and complex, v is (9,), and i holds 7 integers from 0 to 3.
EXACT = """
m.take(a, i, 1); m.take(a, [[7, -30]], mode="wrap"); a.take([99], 0, mode="clip"); a[[]]
m.take_along_axis(a, i[None], 1); m.take_along_axis(a[:1], i[:, None], 1); a[i, i]; a[a > 0]
m.put_along_axis(a, i[:4, None], -1.5, 1) or a; a.T.put(i, [5, 6]) or a; a[v[:4].argmax()]
m.maximum.at(v, i, v[2:]) or v; np.minimum.at(a, (i, i), 0) or a; m.compress(v[:3] > 0, a, 1)
m.nonzero(s > 3); m.where(a > 0); m.argwhere(a < 0); m.flatnonzero(z); m.extract(a > 2, a)
m.sort(a, 0); m.sort(s, None); m.argsort(a, 0, stable=True); m.sort(z, 1); a.sort() or a
m.lexsort((a[0], a[1] // 9)); m.searchsorted(m.sort(v), a, "right"); m.isin(a, v); m.sort(a[:0])
m.unique(a, True, True, True); m.unique(z); m.unique_counts(i); m.unique(a[:0], True, True, True)
m.unique(m.where(a > 0, a, m.nan), return_counts=True); m.bincount(i, v[:7], 6); m.bincount(i[:0])
m.histogram(a); m.histogram(v, [-3, 0, 1, 8], weights=v); m.histogram(i, 4, (1, 3), True)
m.repeat(a, 2); m.repeat(a, i[:4], 0); m.repeat(a, [3], 1); m.tile(a, (2, 1, 3)); m.tile(v, 0)
m.repeat(v[:7], i); m.repeat(v[:7], 0 * i); m.repeat(v[:0], i[:0])
m.diff(s, 2, 1); m.diff(a > 0); m.diff(a, 1, 0, 0, a); m.diff(v, 20); m.tril(s, -1); m.triu(v, 2)
m.meshgrid(v, i, a[0]); m.meshgrid(v, i, indexing="ij", sparse=True); m.stack([a, a], -1)
m.pad(a, ((1, 2), (0, 3)), constant_values=((1, 2), (3, 4))); m.pad(s, 1)
m.pad(a[:1], 2, "reflect")
[m.pad(a, (n, 2), mode) for n in (1, 17) for mode in ("edge", "wrap", "reflect", "symmetric")]
m.hstack([v, v]); m.vstack([a, a[0]]); m.column_stack([a, v[:4]]); m.diag(v, -2); m.diag(a, 3)
m.trace(s, 1, 2, 1); m.diagonal(a, 7); m.outer(a, v); m.cross(a[:, :3], v[:3]); m.vdot(z, z)
a @ a.T; s @ v[:5]; v[:5] @ s; v @ v; s[:, None] @ z; i[:4] @ a; a[:, :0] @ a[:0]; np.matmul(s, s)
(a > 0) @ (a.T > 3); a.astype("f2") @ a.T.astype("f2"); s.astype("i1") @ (9 * s).astype("i1")
m.tensordot(s, z, ([0, 2], [0, 1])); m.tensordot(a, v, 0); m.vecdot(z, s[0]); m.dot(s, s)
[m.convolve(v[:n], a[0], mode) for n in (9, 3) for mode in ("full", "same", "valid")]
[m.correlate(z[0, 0, :n], z[1, 1, :4], mode) for n in (5, 2) for mode in ("full", "same", "valid")]
m.fft.fftshift(s); m.fft.ifftshift(s, 1); m.fft.fftfreq(6, 0.3); m.fft.rfftfreq(7); a[[4]]; a[[0.5]]
a[i, i[:2]]; m.sort(a, 2); m.repeat(a, -1); a @ a; m.bincount(-i); m.pad(a, -1); m.linalg.inv(a)
m.linalg.inv(0 * s); m.linalg.cholesky(-s @ s.mT); m.linalg.svdvals(a * m.nan)
"""
ROUNDED = """
m.fft.fft(a, 9); m.fft.ifft(z, 3, 0, "ortho"); m.fft.rfft(s, axis=1); m.fft.irfft(z)
m.fft.fft(a, 1); m.fft.hfft(z, 7, 1, "forward"); m.fft.ihfft(a); m.fft.fft2(z)
m.fft.ifftn(z[None] * z[:, None]); m.fft.rfftn(s, (4, 7), (2, 0)); m.fft.irfftn(z, (4, 5), (0, 1))
np.fft.rfft2(a.astype("f4")); m.fft.fft(i); m.linalg.solve(s, v[:5]); m.linalg.solve(z[0], s)
m.linalg.inv(z); m.linalg.det(s); m.linalg.slogdet(z); m.linalg.det(s[:, :0, :0])
m.linalg.cholesky(z @ z.mT.conj(), upper=True); m.linalg.eigvalsh(z, "U"); abs(m.linalg.eigh(s)[1])
m.sort(abs(m.linalg.eigvals(s))); [abs(x) for x in m.linalg.qr(a)]
[abs(x) for x in m.linalg.svd(a, False)]; m.linalg.svd(a[:0]); m.linalg.qr(a[:, :0], "complete")
m.linalg.pinv(z[:, :3]); m.linalg.matrix_rank(a.T @ a)
m.linalg.matrix_rank(s, rtol=v[:3] ** 2 / 99); [m.linalg.matrix_power(s, n) for n in (0, 1, 6, -3)]
m.linalg.norm(s); np.linalg.norm(s, 1, (2, 0), True)
[m.linalg.matrix_norm(z, ord=n, keepdims=True) for n in ("fro", "nuc", 1, -1, 2, -2, m.inf)]
[m.linalg.vector_norm(z + 0.5, axis=(0, 2), ord=n) for n in (0, 1, 2, 3.5, -1, m.inf, -m.inf)]
"""


def calls(text):
    return [code.strip() for code in text.replace("\n", ";").split(";") if code]


@pytest.mark.parametrize("code", calls(EXACT) + calls(ROUNDED))
def test_calls(code):
    hosts = [numbers((4, 6)), numbers((3, 5, 5)), numbers((3, 5, 5), complex, 1), numbers(9)]
    hosts.append(np.array([2, 0, 3, 3, 1, 0, 2]))
    for view in VIEWS:

        def run(m, *given, view=view):
            arrays = dict(zip("aszvi", map(view, given), strict=True))
            return eval(code, {"m": m, "np": np} | arrays)

        agree(run, *hosts, rtol=1e-9 * (code in calls(ROUNDED)) * (1e4 if "f4" in code else 1))


@pytest.mark.parametrize(("side", "dtype"), [(1, "f8"), (2, "c8"), (5, "f8"), (8, "c16")])
def test_many_small_matrices(side, dtype):
    """They have kernels of their own. Most of these are singular, or have equal eigenvalues."""
    rtol = 2000 * np.finfo(dtype).eps
    x = numbers((3, 20, side, side), dtype)
    regular = (x + 20 * side * np.eye(side, dtype=dtype))[..., ::-1, :]
    agree(lambda m, a: (m.linalg.inv(a), m.linalg.det(a)), regular, rtol=rtol)
    agree(lambda m, a, b: m.linalg.solve(a, b[0, :, :, :2]), regular, x, rtol=rtol)
    agree(lambda m, a: (a[..., :2] @ a[0, :, ::-1][:, :2], a @ a[..., :1]), x)
    x[0, :, :, 1:] = 0
    x[1, :10] = np.eye(side)
    for scale in (1, np.finfo(dtype).max / 4096, np.finfo(dtype).tiny):
        hermitian = (x @ x.mT.conj()) * scale
        values, vectors = map(np.asarray, xp.linalg.eigh(xp.asarray(np.tril(hermitian))))
        want = np.linalg.eigvalsh(x @ x.mT.conj())
        np.testing.assert_allclose(values / scale, want, 0, rtol * want.max())
        assert abs(vectors.mT.conj() @ vectors - np.eye(side)).max() < rtol
        rebuilt = vectors * (values / scale)[..., None, :] @ vectors.mT.conj()
        assert abs(rebuilt - x @ x.mT.conj()).max() <= rtol * want.max()


@pytest.mark.parametrize(
    ("shape", "dtype"), [((1, 1), "c16"), ((3, 3), "f4"), ((7, 4), "c8"), ((2, 8), "f8")]
)
def test_many_small_bases(shape, dtype):
    """Among the matrices are zeros, repeated columns, and columns of very unequal size."""
    info, least = np.finfo(dtype), min(shape)
    x = numbers((60, *shape), dtype) + np.random.default_rng(0).random((60, *shape), info.dtype)
    for mode in ("reduced", "complete"):
        for got, want in zip(xp.linalg.qr(x, mode), np.linalg.qr(x, mode), strict=True):
            np.testing.assert_allclose(np.asarray(got), want, 0, 5000 * info.eps, strict=True)
    x[:2], x[2:20, :, 1:] = 0, x[2:20, :, :1]
    x[20:40] *= np.geomspace(1, info.tiny, shape[1])
    x[40:50] *= np.geomspace(info.eps, 1, shape[0])[:, None]
    tolerance = 300 * info.eps
    for scale, full in [(1, True), (info.max / 256, False), (info.tiny * 2**24, True)]:
        u, s, vh = map(np.asarray, xp.linalg.svd(x * scale, full))
        assert xp.linalg.svdvals(x * scale).tolist() == s.tolist()
        np.testing.assert_allclose(s / scale, np.linalg.svdvals(x), 0, tolerance)
        q, r = map(np.asarray, xp.linalg.qr(x * scale))
        for basis in (u, vh.mT, q):
            assert abs(basis.mT.conj() @ basis - np.eye(basis.shape[-1])).max() < tolerance
        for product in (u[..., :least] * (s / scale)[:, None] @ vh[:, :least], q @ (r / scale)):
            assert abs(product - x).max() < tolerance


@pytest.mark.parametrize("dtypes", ["i1 i8", "i8 u2", "u8 i1", "? i4", "i4 f4"])
def test_isin_of_many_values(dtypes):
    values, known = (numbers((150, 150 >> 7 * i), t, i) for i, t in enumerate(dtypes.split()))
    agree(lambda m, x, y: (m.isin(x.T, y[:5]), m.isin(x, y[-2:], invert=True)), values, known)
    ends = np.array([-(2**63), 2**63 - 1, 0]).repeat(9000)
    agree(lambda m, x: [m.isin(x, y) for y in (x[:1], x[9000:9001], x[::9000], x[0])], ends)


def test_descending_is_stable_with_nan_last():
    x = xp.asarray([1, np.nan, 3, -0.0, 3, 0])
    assert xp.argsort(x, descending=True).tolist() == [2, 4, 0, 3, 5, 1]
    assert xp.sort_by_key(x, xp.arange(6) * 2, descending=True).tolist() == [4, 8, 0, 6, 10, 2]


@pytest.mark.parametrize("shapes", [((7, 40), (3, 4)), ((2, 3), (5, 6))])
def test_convolve2d_sums_shifted_copies(shapes):
    x, kernel = (numbers(shape) for shape in shapes)
    (m, n), (p, q) = shapes
    full = np.zeros((m + p - 1, n + q - 1))
    for i, j in np.ndindex(p, q):
        full[i : i + m, j : j + n] += kernel[i, j] * x
    parts = {
        "full": full,
        "same": full[(p - 1) // 2 :, (q - 1) // 2 :][:m, :n],
        "valid": full[min(m, p) - 1 : max(m, p), min(n, q) - 1 : max(n, q)],
    }
    for mode, want in parts.items():
        np.testing.assert_array_equal(np.asarray(xp.convolve2d(x, kernel, mode)), want)


def test_a_seed_names_one_stream_however_it_is_drawn():
    whole = xp.random.default_rng(5).normal(1, 2, 6).tolist()
    xp.random.seed(5)
    assert (xp.random.randn(2, 2) * 2 + 1).ravel().tolist() == whole[:4]
    assert xp.random.normal([1, 1], 2).tolist() == whole[4:]
    assert xp.random.default_rng(6).normal(1, 2, 6).tolist() != whole


def test_choices_follow_their_rules():
    random = xp.random.default_rng(0)
    order = random.permutation(50).tolist()
    assert sorted(order) == list(range(50)) != order
    counts = xp.bincount(random.choice(3, 3000, p=[0.1, 0, 0.9])).tolist()
    assert abs(counts[0] - 300) < 60 and not counts[1]
    assert sorted(random.choice([7, 8, 9], 2, False, [0.5, 0, 0.5]).tolist()) == [7, 9]
    assert set(random.integers(-1, 1, 99, endpoint=True).tolist()) == {-1, 0, 1}
    with pytest.raises(ValueError, match="sum to 1"):
        random.choice(2, p=[0.5, 0.6])


@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "u4", "i8", "f4", "f8"])
def test_division_is_exact_beside_every_multiple(dtype, real_by_default):
    """The kernels multiply by a reciprocal, which would show first there."""
    random, size = np.random.default_rng(0), np.dtype(dtype).itemsize
    bits = np.frombuffer(random.bytes(2 * 100000 * size), f"i{size}").reshape(2, -1)
    b, times = (bits >> random.integers(0, 8 * size, bits.shape)).astype(dtype)
    if dtype[0] == "f":
        b /= 7
    with np.errstate(all="ignore"):
        a = b * times
        a += random.integers(-1, 2, a.shape).astype(dtype)
    agree(lambda m, x, y: (x // y, x % y), a, b)
