"""The manual's examples run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(not (ROOT / "docs").exists(), reason="a bundle has no manual")
def test_the_examples_print_their_results():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
    environment = os.environ | {"STRIDE_URL": "private:"}
    output = subprocess.check_output([sys.executable, "-c", "".join(blocks)], env=environment)
    assert re.fullmatch(rb"96\.4\d+\n\[1\.625 +-0\.\d+\]\n", output)
