"""Devices, lifetimes, threads, signals, forks, and the ways to and from the host."""

import copy
import multiprocessing
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import strided as xp


def test_reference_counts_mark_temporaries(url):
    device = xp.Device(url, "opencl:0")
    a = xp.asarray(np.arange(1000.0), device=device)
    b = xp.sqrt(a * a + 1.0) / (2 - a[::-1] * a[-1])
    del a
    totals = device.counters()
    assert (totals["jobs"], totals["stored_temporaries"], totals["bytes_read"]) == (1, 0, 0)
    used = totals["memory_used"]
    del b
    assert device.counters()["memory_used"] < used


def test_nothing_falls_back_to_the_host():
    x = xp.ones(3)
    for call in (np.median, np.linalg.cond, np.cbrt, lambda x: np.add(x, 1, out=np.ones(3))):
        with pytest.raises(TypeError):
            call(x)
    with pytest.raises(TypeError):
        x + np.ma.array([1, 2, 3], mask=[0, 1, 0])
    with pytest.raises(ValueError, match="without a copy"):
        np.asarray(x, copy=False)
    with pytest.raises(ValueError, match="read-only"):
        (x * 1j).real[0] = 1


def test_arrays_pickle_copy_and_cross_dlpack(tmp_path):
    host = np.arange(6, dtype="i2").reshape(2, 3)[:, ::-1]
    x = xp.from_dlpack(host)
    xp.save(tmp_path / "x", x)
    twins = [pickle.loads(pickle.dumps(x)), copy.deepcopy(x), xp.load(tmp_path / "x.npy")]
    for twin in twins:
        assert isinstance(twin, xp.Array) and not xp.may_share_memory(twin, x)
    for twin in [*twins, np.from_dlpack(x), np.load(tmp_path / "x.npy")]:
        np.testing.assert_array_equal(np.asarray(twin), host, strict=True)
    with pytest.raises(FileNotFoundError):
        xp.load(tmp_path / "absent.npy")


def test_devices_keep_their_arrays_apart(second_url):
    other = xp.Device(second_url, "opencl:0")
    x = xp.arange(3)
    moved = x.to_device(other)
    assert moved.device is other and xp.zeros_like(moved).device is other
    assert xp.asarray(x, device="opencl:0") is x
    assert other in x.__array_namespace__().__array_namespace_info__().devices()
    assert (moved + np.ones(3)).tolist() == [1, 2, 3]
    with pytest.raises(ValueError, match="different devices"):
        x + moved
    with pytest.raises(xp.DeviceError, match="cuda:7"):
        xp.ones(1, device="cuda:7")


def test_a_daemon_that_has_gone_is_an_exception():
    from conftest import start_daemon

    with start_daemon() as address:
        x = xp.ones(3, device=xp.Device(address, "opencl:0"))
    for _ in range(2):
        with pytest.raises(ConnectionError):
            x.tolist()
    with pytest.raises(ConnectionError, match="cannot reach"):
        xp.Device(address)


def test_kept_arrays(url):
    xp.keep(xp.arange(4)[::-1], "numbers")
    x = xp.attach("numbers", device=xp.Device(url, "opencl:0"))
    with pytest.raises(ValueError, match="read-only"):
        x[1:] += 1
    assert x.tolist() == [3, 2, 1, 0] and xp.kept() == ["numbers"]
    xp.forget("numbers")
    with pytest.raises(ValueError, match="no array is kept"):
        xp.attach("numbers")


def test_a_failure_on_the_device_arrives_with_the_read():
    result = xp.arange(3) ** xp.asarray([1, -1, 2]) + 1
    with pytest.raises(ValueError, match="negative power"):
        result.tolist()
    with pytest.raises(MemoryError):
        float(xp.cumsum(xp.ones(2**33))[-1])


def test_threads_share_a_device():
    def add_up(number):
        total = xp.zeros(3, int)
        for _ in range(300):
            total = total + number
            assert total.tolist()[0] % number == 0
        return int(total[0])

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(add_up, range(1, 7))) == [300 * n for n in range(1, 7)]


def slow_step(x):
    x[...] = x[::-1] + 1
    xp.flush(x.device)


@pytest.mark.parametrize("wait", ["read", "sync", "send"])
def test_ctrl_c_ends_a_wait_and_loses_nothing(url, wait):
    device = xp.Device(url, "opencl:0")
    x, small = xp.zeros(2**18, int, device=device), xp.zeros(2, int, device=device)
    big = xp.asarray(np.arange(2**21), device=device)
    for _ in range(300):
        slow_step(x)
    # The timer's thread runs only if the wait releases the GIL.
    main = threading.get_ident()
    # A shell starts background jobs with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, signal.pthread_kill, (main, signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        while wait == "send":
            small + 1
        np.asarray(big) if wait == "read" else xp.sync(device)
    xp.cancel(device)
    with pytest.raises(xp.CancelledError):
        x.tolist()
    np.testing.assert_array_equal(np.asarray(big), np.arange(2**21))
    xp.sync(device)


def use_in_child(x):
    with pytest.raises(ConnectionError, match="fork"):
        x + 1
    assert (xp.arange(3) * 2).tolist() == [0, 2, 4]


def test_a_forked_child_gets_its_own_session():
    x = xp.arange(3)
    child = multiprocessing.get_context("fork").Process(target=use_in_child, args=(x,))
    child.start()
    child.join()
    assert child.exitcode == 0 and x.tolist() == [0, 1, 2]
