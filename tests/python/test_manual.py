"""The manual's examples run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(not (ROOT / "docs").exists(), reason="a bundle has no manual")

# What a fragment of C may take for granted.
FRAGMENT = """{
    stride_session *s = stride_connect(NULL);
    int steps = 2, rows = 4, columns = 4, n = 16;
    double dt = 0.1;
    stride_array x = stride_ones(s, STRIDE_F32, STRIDE_SHAPE(4, 4)), a = stride_copy(x), c = a;
    stride_array b = stride_add(a, 3), d = b, m = b, day = b, data = stride_at(a, "0");
    stride_array indptr = stride_arange(s, STRIDE_I32, 0, 5, 1), indices = stride_at(indptr, ":4");
    stride_save(x, "grid.npy");
    {%s}
    if (stride_sync(s))
        return puts(stride_error(s)), 1;
    stride_close(s);
}"""


def blocks(language, *patterns):
    pages = (page.read_text() for pattern in patterns for page in sorted(ROOT.glob(pattern)))
    return [code for text in pages for code in re.findall(rf"```{language}\n(.*?)```", text, re.S)]


def run(command, folder):
    environment = os.environ | {"STRIDE_URL": "private:", "STATE_DIRECTORY": str(folder)}
    environment["PYTHONPATH"] = str(BUILD / "python")
    return subprocess.check_output(command, env=environment, cwd=folder, text=True).splitlines()


def run_c(source, folder):
    flags = [f"-I{ROOT}/client/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lstride"]
    (folder / "example.c").write_text(source)
    run([os.environ.get("CC", "cc"), "-std=gnu23", "example.c", *flags], folder)
    return run(["./a.out"], folder)


def heat():
    u = np.zeros((512, 512), np.float32)
    u[0] = 100
    for _ in range(1000):
        u[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    return u[1, 256]


def test_the_readmes_two_programs_agree_with_numpy(tmp_path):
    (in_c,), (in_python,) = blocks("c", "README.md"), blocks("python", "README.md")
    printed = run_c(in_c, tmp_path) + run([sys.executable, "-c", in_python], tmp_path)
    assert list(map(float, printed)) == pytest.approx([heat()] * 2, abs=0.01)


def test_the_fragments_of_c_run_without_an_error(tmp_path):
    fragments = "".join(FRAGMENT % code for code in blocks("c", "docs/*.md"))
    source = f'#include <stdio.h>\n#include <stride.h>\nint main() {{{fragments} puts("done");}}'
    assert run_c(source, tmp_path) == ["done"]


def test_the_python_examples_print_what_their_comments_say(tmp_path):
    source = "import strided as xp\n" + "".join(blocks("python", "docs/*.md"))
    promised = re.findall(r"^print\(.*\)  # (.*)$", source, re.M)
    assert promised and run([sys.executable, "-c", source], tmp_path) == promised
