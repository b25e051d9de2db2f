"""dask.array with strided chunks, on two workers that each have their own daemon."""

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster

import strided as xp


def smooth(block):
    assert isinstance(block, xp.Array)
    return (xp.roll(block, 1, 0) + xp.roll(block, -1, 1)) * 0.5


def use_daemon(address):
    xp.connect(address, "opencl:0")


def operations():
    return xp.zeros(1).device.counters()["operations"]


def test_a_halo_exchange_and_a_reduction(url, second_url, tmp_path):
    host = np.random.default_rng(0).random((40, 30))
    want = (np.roll(host, 1, 0) + np.roll(host, -1, 1)) * 0.5
    options = {"threads_per_worker": 2, "dashboard_address": None, "local_directory": tmp_path}
    with (
        LocalCluster(n_workers=2, host="127.0.0.1", **options) as cluster,
        Client(cluster) as client,
    ):
        for worker, address in zip(client.nthreads(), (url, second_url), strict=True):
            client.run(use_daemon, address, workers=[worker])
        x = da.from_array(host, chunks=(10, 15)).map_blocks(xp.asarray)
        y = x.map_overlap(smooth, depth=1, boundary="periodic")
        got, means, total = da.compute(y, y.mean(axis=0), (y * y).sum())
        assert min(client.run(operations).values()) > 10
    assert isinstance(got, xp.Array)
    np.testing.assert_array_equal(np.asarray(got), want)
    np.testing.assert_allclose(np.asarray(means), want.mean(axis=0))
    np.testing.assert_allclose(float(total), (want * want).sum())
