"""The peers' side of procedures.c. A case takes the side, and returns a function to time."""

import functools
import importlib

import numpy as np

OCEAN_SYSTEMS = 64800
OCEAN_DEPTH = 120
DENSE_COLUMNS = 16


def ocean(side):
    systems = OCEAN_SYSTEMS if side > 1000 else side
    a, b, c, d = np.random.default_rng(0).uniform(-1, 1, (4, systems, OCEAN_DEPTH))
    a[:, 0] = c[:, -1] = 0
    return a, b, c, d


def scattered(count, factor, bound):
    return (np.arange(count) * factor // 128 % bound).astype(np.int32)


def stencil(side):
    n = side * side
    return (np.arange(n)[:, None] + [-side, -1, 0, 1, side]) % n, np.arange(n + 1) * 5


def skewed(side):
    n = side * side // 32
    rows = np.arange(n + 1)
    return scattered(16 * n, 2654435761, n), rows * 8 + np.minimum(rows, 8) * n


def sprinkled(side):
    each = side // 50
    return np.arange(side)[:, None] % 50 + np.arange(each) * 50, np.arange(side + 1) * each


def sparse_cases(module, upload):
    """For SciPy's sparse module, or CuPy's."""

    def csr(indices, indptr):
        parts = np.ones(indices.size), indices.ravel().astype(np.int32), indptr.astype(np.int32)
        return module.csr_matrix(tuple(map(upload, parts)), shape=(indptr.size - 1,) * 2)

    def product(parts, *width):
        matrix = csr(*parts)
        return functools.partial(matrix.__matmul__, upload(np.ones((matrix.shape[1], *width))))

    def tocsr(side):
        n = side * side // 32
        where = tuple(upload(scattered(4 * n, factor, n)) for factor in (2654435761, 40503001))
        matrix = module.coo_matrix((upload(np.ones(4 * n)), where), shape=(n, n))
        return lambda: matrix.tocsr().data

    return {
        "csr_vector": lambda side: product(stencil(side // 3)),
        "csr_skewed": lambda side: product(skewed(side)),
        "csr_matrix": lambda side: product(stencil(side // 8), DENSE_COLUMNS),
        "toarray": lambda side: csr(*sprinkled(side)).toarray,
        "tocsr": tocsr,
    }


def scipy_cases():
    def solve(side):
        """As one long system, which saves a call for each."""
        a, b, c, d = (part.ravel() for part in ocean(side))
        dgtsv = importlib.import_module("scipy.linalg.lapack").dgtsv
        return functools.partial(dgtsv, a[1:], b, c[:-1], d)

    sparse = sparse_cases(importlib.import_module("scipy.sparse"), np.array)
    return sparse | {"tridiagonal": solve, "tridiagonal_T": solve}


def cupy_cases(cp):
    def solve(side):
        """cuSPARSE's batched solver, which does not pivot, and overwrites d."""
        library = importlib.import_module("cupy_backends.cuda.libs.cusparse")
        handle = cp.cuda.device.get_cusparse_handle()
        parts = [cp.array(part) for part in ocean(side)]
        arguments = OCEAN_DEPTH, *(part.data.ptr for part in parts), len(parts[0]), OCEAN_DEPTH
        room = cp.empty(library.dgtsv2StridedBatch_bufferSizeExt(handle, *arguments), cp.uint8)

        def run():
            library.dgtsv2StridedBatch(handle, *arguments, room.data.ptr)
            return parts[3]

        return run

    sparse = sparse_cases(importlib.import_module("cupyx.scipy.sparse"), cp.array)
    return sparse | {"tridiagonal": solve}


def jax_cases(jax):
    def solve(side):
        a, b, c, d = map(jax.numpy.array, ocean(side))
        return functools.partial(jax.jit(jax.lax.linalg.tridiagonal_solve), a, b, c, d[..., None])

    return {"tridiagonal": solve}
