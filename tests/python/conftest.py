"""The default device is the interpreter, which compiles little. `real` is a private daemon."""

import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import strided as xp

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("STRIDE_TEST_EXAMPLES", 150)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

BUILD = Path(xp.__file__).parents[2]


@contextlib.contextmanager
def start_daemon():
    with tempfile.TemporaryDirectory() as folder:
        url = f"unix:{folder}/socket"
        command = [BUILD / "tests/interpreter", "--listen", url]
        environment = os.environ | {"STATE_DIRECTORY": folder}
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE) as daemon:
            assert any(b"ready" in line for line in daemon.stderr)
            try:
                yield url
            finally:
                daemon.terminate()
            assert b"worker" not in daemon.stderr.read()


@pytest.fixture(scope="session", autouse=True)
def url():
    with start_daemon() as address:
        xp.connect(address, "opencl:0")
        yield address


@pytest.fixture
def second_url():
    with start_daemon() as address:
        yield address


@pytest.fixture(scope="session")
def real():
    return xp.Device("private:")


@pytest.fixture
def real_by_default(real, monkeypatch):
    monkeypatch.setattr(xp._devices._state, "default", real)
