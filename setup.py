"""Has make build the extension and the daemon, and puts both in the package."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildWithMake(build_ext):
    def build_extension(self, ext: Extension) -> None:
        subprocess.run(
            ["make", f"-j{os.cpu_count()}", f"PYTHON={sys.executable}", "python"], check=True
        )
        package = Path(self.get_ext_fullpath(ext.name)).parent
        package.mkdir(parents=True, exist_ok=True)
        for name in ("_core.abi3.so", "strided"):
            shutil.copy(Path("build/python/strided", name), package)


setup(
    version=re.findall(r'STRIDED_RELEASE "(.*)"', Path("proto/address.h").read_text())[0],
    packages=["strided"],
    package_dir={"": "client/python"},
    ext_modules=[Extension("strided._core", [], py_limited_api=True)],
    cmdclass={"build_ext": BuildWithMake},
    options={
        "bdist_wheel": {"py_limited_api": "cp311"},
        "build": {"build_base": "build/setuptools"},
    },
)
