"""The manual's examples run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(not (ROOT / "docs").exists(), reason="a bundle has no manual")
def test_the_examples_print_their_results():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
    environment = os.environ | {"STRIDE_URL": "private:"}
    output = subprocess.check_output([sys.executable, "-c", "".join(blocks)], env=environment)
    edge, product = output.decode().splitlines()

    u = np.zeros((512, 512), np.float32)
    u[0] = 100
    for _ in range(1000):
        u[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    a = np.arange(4.0)
    matrix = np.diag(a + 4) + np.diag(a[1:], -1) + np.diag(a[:-1], 1)
    solution = np.linalg.solve(matrix, 2 * a[::-1] + 0.5)
    assert np.float32(edge) == u[1, 256]
    np.testing.assert_allclose(
        np.fromstring(product[1:-1], sep=" "), solution[[0, 3]] * [1, 2], atol=1e-7
    )
